#include "io/formats/checkpoint/stored_system.hpp"
#include "io/formats/read_structure.hpp"
#include "io/formats/state_writer.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/forces/unused_input.hpp"
#include "tests/support/assembly.hpp"

namespace mote::test {
namespace {

/// Four charges in a row, of which only the first two are bonded.
Structure four_charges() {
  Structure part{.box = Box{.size = {20, 20, 20}},
                 .labels = {{.number = 1}},
                 .position = {{5, 5, 5}, {6.1, 5, 5}, {7.3, 5, 5}, {8.6, 5, 5}},
                 .label = {0, 0, 0, 0},
                 .charge = {1, -1, 2, -2}};
  part.topology.bonds = {2, {"1"}, {0}, {0, 1}};
  BondedList& listed = entry_for(part.topology.others, special_pair_kind);
  listed = {2, {"excluded", "scaled"}, {1, 0, 1}, {0, 1, 1, 2, 3, 0}};
  listed.coefficients.rows = {{{"excluded"}, "", {0, 0}}, {{"scaled"}, "", {0.5, 0.8}}};
  return part;
}

Structure with_five_body_kind(Structure part) {
  part.position.push_back({9, 6, 5});
  part.label.push_back(0);
  part.charge.push_back(0);
  BondedList& maps =
      part.topology.others
          .emplace(part.topology.others.begin(), "cmap", BondedList{5, {"a"}, {0}, {0, 1, 2, 3, 4}})
          ->second;
  maps.coefficients.rows = {{{"a"}, "grid", std::vector<double>(576, 0.1)}};
  part.names.atom = {packed_name("N"), packed_name("CA"), packed_name("C"), packed_name("O"),
                     packed_name("EIGHT_CH")};
  part.names.chain.assign(5, packed_name("A"));
  return part;
}

}  // namespace

DEVICE_TEST("a listed pair has its own factors, whatever bonds lie between its atoms") {
  const Deck deck = parse_deck(
      "units: lj\nsystem: {file: a.data}\nforces: {lj: {cutoff: 5, epsilon: 1, sigma: 1}, coulomb: {method: "
      "direct}}");
  const System system = assembled("{file: a.data}\nbox: {periodic: []}", {{"a", four_charges()}}).system;
  const std::map<std::pair<int, int>, std::pair<double, double>> factors = {
      {{0, 1}, {0.5, 0.8}}, {{1, 2}, {0, 0}}, {{0, 3}, {0.5, 0.8}}};
  double vdw = 0;
  double coulomb = 0;
  for (int a = 0; a < 4; ++a) {
    for (int b = a + 1; b < 4; ++b) {
      const auto [on_vdw, on_charges] = factors.contains({a, b}) ? factors.at({a, b}) : std::pair(1.0, 1.0);
      const double r = norm(system.state.position[a] - system.state.position[b]);
      vdw += on_vdw * 4 * (std::pow(r, -12) - std::pow(r, -6));
      coulomb += on_charges * system.charge[a] * system.charge[b] / r;
    }
  }
  Simulation simulation(device, deck.config(), system, {Precision::full});
  simulation.prepare();
  const Named<double> energies = simulation.engine().measure(0).forces.energies;
  CHECK_THAT(named(energies, "vdw"), WithinRel(vdw, 1e-12));
  CHECK_THAT(named(energies, "coulomb"), WithinRel(coulomb, 1e-12));
}

TEST_CASE("further bonded kinds and atom names are joined, replicated and stored") {
  const System system =
      assembled("[{file: a.data}, {file: b.data, replicate: [2, 1, 1], position: [0, 5, 0]}]",
                {{"a", four_charges()}, {"b", with_five_body_kind(four_charges())}})
          .system;
  CHECK(system.topology.named(special_pair_kind).size() == 9);
  CHECK(system.topology.named("cmap").members == std::vector{4, 5, 6, 7, 8, 9, 10, 11, 12, 13});
  CHECK(AtomNames::text(system.names.atom, 0, "none") == "none");
  CHECK(AtomNames::text(system.names.atom, 13, "none") == "EIGHT_CH");

  const Deck deck = parse_deck(
      "units: lj\nsystem: {file: a.data}\nforces: {lj: {cutoff: 2, epsilon: 1, sigma: 1}, ignore: [bonds, "
      "charges]}\nrun: {steps: 1, dt: 0.001}");
  std::vector<std::string> warnings;
  CHECK_THROWS_WITH(check_input_is_used(deck.config(), system, warnings), contains("2 cmaps exert no force"));
  CHECK_THROWS_WITH(check_format_fits(writable_format("end.data"), system, {}),
                    contains("no place for the special_pairs"));

  const std::unique_ptr<Device> cpu = make_cpu_device();
  Simulation simulation(*cpu, deck.config(), system);
  RunListener nobody;
  simulation.run(nobody);
  Archive checkpoint;
  checkpoint.put("identity/deck", deck.resolved());
  save_labels(checkpoint, system);
  simulation.persist(checkpoint);
  const Structure restored = structure_in(std::move(checkpoint).reopened());
  CHECK(restored.topology == system.topology);
  CHECK(restored.names.atom == system.names.atom);
  CHECK(restored.names.chain == system.names.chain);

  const ScratchFile file("end.h5md");
  write_state(file.path, {system, UnitSystem::lj, deck.resolved()}, system.state);
  CHECK(read_structure(file.path).topology.named("cmap").members == system.topology.named("cmap").members);
}

TEST_CASE("a bonded style may take a table after its named parameters") {
  const BondedStyles styles{"cmap", {{"grid", {"scale"}, true}}, {{"scale", "A factor."}}};
  BondedList list{5, {"a"}, {0}, {0, 1, 2, 3, 4}};
  list.coefficients.rows = {{{"a"}, "grid", {2, 0.1, 0.2, 0.3}}};
  const BondedType type = resolve_interactions({}, styles, list).at(0);
  CHECK(type["scale"].from == 2);
  CHECK(type.table == std::vector{0.1, 0.2, 0.3});
  CHECK_THROWS_WITH(resolve_interactions({{"grid", {{"scale", Ramp(1)}}}}, styles, list),
                    contains("needs a table"));
}

TEST_CASE("listed pairs settle the 1-4 pairs of only those dihedrals whose ends they are") {
  const Deck deck = parse_deck(
      "units: lj\nsystem: {file: a.data}\nforces: {lj: {cutoff: 5, epsilon: 1, sigma: 1}, dihedrals: {style: "
      "periodic, k: 1, n: 1, d: 0}}");
  System system = assembled("{file: a.data}", {{"a", four_charges()}}).system;
  std::vector<std::string> warnings;
  system.topology.dihedrals = {4, {"1"}, {0}, {0, 1, 2, 3}};
  CHECK_NOTHROW(check_forces(deck.config().forces, system, deck.units(), warnings));
  system.topology.dihedrals = {4, {"1"}, {0, 0}, {0, 1, 2, 3, 1, 0, 2, 3}};
  CHECK_THROWS_WITH(check_forces(deck.config().forces, system, deck.units(), warnings),
                    contains("do not supply the 1-4 pairs"));
}

TEST_CASE("every format can be read") {
  for (const FileFormat& format : file_formats())
    CHECK(format.text_frames.has_value() != (format.read != nullptr));
}

}  // namespace mote::test
