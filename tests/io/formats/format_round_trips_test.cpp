#include "io/deck/stored_deck.hpp"
#include "io/formats/common/loaded_frame.hpp"
#include "io/formats/conversion.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/formats/read_structure.hpp"
#include "io/formats/state_writer.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

Box random_file_box(Random& random) {
  Box box{random.vector(-9, 9), random.vector(5, 9)};
  if (random.chance(0.7))
    std::tie(box.xy, box.xz, box.yz) =
        std::tuple(random.between(-2, 2), random.between(-2, 2), random.between(-2, 2));
  box.boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic};
  return box;
}

System random_atoms(Random& random) {
  const std::vector<std::vector<std::string>> names = {
      {"1", "2", "3"}, {"Ni", "Cu", "H"}, {"OW", "B", "c=1"}};
  System system{.type_names = names[static_cast<size_t>(random.between(0, 3))], .has_box = true};
  system.state = {.step = 40, .time = 0.2, .box = random_file_box(random)};
  const bool has_charges = random.chance(0.5);
  const bool has_molecules = random.chance(0.5);
  for (int32_t tag = 0; tag < 12; ++tag) {
    system.id.push_back(1 + int64_t{tag} * 170'000'000);
    system.type.push_back(2 - tag % 3);
    system.mass.push_back(2.5 + system.type.back());
    system.state.position.push_back(random.vector(-40, 40));
    system.state.velocity.push_back(random.vector(-1, 1));
    if (has_charges) system.charge.push_back(random.between(-1, 1));
    if (has_molecules) system.molecule.push_back(tag / 4);
  }
  return system;
}

void add_random_interactions(Random& random, BondedList& interactions) {
  interactions.type_names =
      random.chance(0.5) ? std::vector<std::string>{"1", "2"} : std::vector<std::string>{"a-b", "c"};
  interactions.coefficients.rows = {{{interactions.type_names[1]}, "harmonic", {1.5, 2}},
                                    {{interactions.type_names[0]}, "harmonic", {3, 4e1}}};
  for (int32_t interaction = 0; interaction < 5; ++interaction) {
    interactions.type.push_back(interaction % 2);
    for (int32_t member = 0; member < interactions.arity; ++member)
      interactions.members.push_back((7 * interaction + 5 * member) % 12);
  }
}

void expect_same_box(const Box& got, const Box& expected) {
  CHECK(max_distance({got.origin, got.edge(0), got.edge(1), got.edge(2)},
                     {expected.origin, expected.edge(0), expected.edge(1), expected.edge(2)}) < 1e-13);
  CHECK(got.boundary == expected.boundary);
}

void expect_same_atoms(const System& got, const System& expected) {
  CHECK(got.id == expected.id);
  CHECK(got.type == expected.type);
  CHECK(got.type_names == expected.type_names);
  CHECK(got.mass == expected.mass);
  CHECK(got.state.velocity == expected.state.velocity);
  CHECK(max_distance(got.state.position, expected.state.position) < 1e-12);
  expect_same_box(got.state.box, expected.state.box);
}

void expect_same_interactions(const BondedList& got, const BondedList& expected) {
  CHECK(got.type_names == expected.type_names);
  CHECK(got.type == expected.type);
  CHECK(got.members == expected.members);
  CHECK(got.coefficients == expected.coefficients);
}

RunDescription in_metal_units(const System& system) {
  return {system, UnitSystem::metal, deck_of_units_alone(UnitSystem::metal)};
}

}  // namespace

TEST_CASE("round trip: a final state comes back from every format") {
  const std::string name = GENERATE("end.data", "end.xyz", "end.dump", "end.h5md", "end.hdf5");
  Random random(3);
  for (int trial = 0; trial < 25; ++trial) {
    INFO(name << ", trial " << trial);
    System system = random_atoms(random);
    const ScratchFile file(name);
    write_state(file.path, in_metal_units(system), system.state);
    const System back = LoadedFrame(read_structure(file.path)).system;
    // A dump names only elements.
    if (name == "end.dump" && system.type_names[0] == "OW") system.type_names = {"1", "2", "3"};
    expect_same_atoms(back, system);
    if (name.starts_with("end.h")) continue;
    CHECK(back.charge == system.charge);
    CHECK(back.molecule == system.molecule);
  }
}

TEST_CASE("round trip: a data file keeps links, and coefficients only when asked") {
  Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    System system = random_atoms(random);
    for (BondedList* interactions : system.topology.kinds()) {
      if (random.chance(0.5)) add_random_interactions(random, *interactions);
    }
    const bool has_cross_pairs = random.chance(0.5);
    for (size_t first = 0; first < 3; ++first) {
      for (size_t second = first; second < (has_cross_pairs ? 3 : first + 1); ++second) {
        system.pair_coefficients.rows.push_back(
            {{system.type_names[first], system.type_names[second]}, "", {1, 2}});
      }
    }
    const ScratchFile file("end.data");
    write_text_file(file.path, [&](OutputFile& out) {
      write_lammps_data(out, system, system.state, {.has_coefficients = true});
    });
    const System back = LoadedFrame(read_structure(file.path)).system;
    expect_same_atoms(back, system);
    expect_same_interactions({.coefficients = back.pair_coefficients},
                             {.coefficients = system.pair_coefficients});
    for (size_t kind = 0; kind < 4; ++kind)
      expect_same_interactions(*back.topology.kinds()[kind], *system.topology.kinds()[kind]);

    write_state(file.path, in_metal_units(system), system.state);
    const Structure plain = read_structure(file.path);
    CHECK(plain.topology.bonds.members == system.topology.bonds.members);
    CHECK(plain.topology.bonds.coefficients.rows.size() + plain.pair_coefficients.rows.size() == 0);
  }
}

TEST_CASE("round trip: each frame keeps its own box and fields through every format") {
  Random random(5);
  System system = random_atoms(random);
  system.type_names = {"Ni", "Cu", "H"};
  std::vector<State> frames(4, system.state);
  const ScratchFile first("frames.h5md");
  H5mdWriter writer(first.path, in_metal_units(system),
                    {.fields = {SnapshotField::velocity, SnapshotField::energy}});
  for (State& frame : frames) {
    frame.box = random_file_box(random);
    frame.energy.assign(system.size(), random.between(-4, 0));
    frame.fields = {{"stress_xx", std::vector(system.size(), random.between(-1, 1))}};
    writer.append(frame);
  }
  writer.close();

  const auto expect_frame = [&](const Structure& stored, const State& expected) {
    const System back = LoadedFrame(stored).system;
    system.state = expected;
    expect_same_atoms(back, system);
    CHECK_THAT(back.state.energy.at(3), WithinRel(expected.energy[3], 1e-14));
    CHECK(back.state.fields == expected.fields);
  };
  std::filesystem::path source = first.path;
  for (const char* name : {"a.xyz", "b.dump", "c.h5md"}) {
    INFO(name);
    const std::filesystem::path target = first.path.parent_path() / name;
    convert_frames(FrameSource({source}), target, {0, 4, UnitSystem::metal});
    for (int64_t index = 0; index < 4; ++index) expect_frame(read_structure(target, index), frames[index]);
    source = target;
  }
  const std::filesystem::path snapshot = first.path.parent_path() / "d.hdf5";
  convert_frames(FrameSource({source}), snapshot, {2, 1});
  expect_frame(read_structure(snapshot), frames[2]);
}

TEST_CASE("round trip: a .gro file keeps what its digits allow") {
  Random random(6);
  const UnitSystem units = GENERATE(UnitSystem::metal, UnitSystem::real);
  for (int trial = 0; trial < 10; ++trial) {
    System system = random_atoms(random);
    for (Vec3d& velocity : system.state.velocity) velocity = velocity * 0.1;
    const ScratchFile file("end.gro");
    write_state(file.path, {system, units, ""}, system.state);
    const Structure back = read_structure(file.path, std::nullopt, units);
    CHECK(max_distance(back.position, system.state.position) < 0.009);
    CHECK(max_distance(back.velocity, system.state.velocity) < (units == UnitSystem::metal ? 9e-4 : 9e-7));
    CHECK(norm(back.box->edge(2) - system.state.box.edge(2)) < 9e-5);
    CHECK_THAT(back.time.value(), WithinRel(system.state.time, 1e-12));
  }
}
