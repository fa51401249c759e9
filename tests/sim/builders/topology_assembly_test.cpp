#include <fmt/format.h>

#include <numeric>
#include <set>

#include "tests/support/assembly.hpp"

using namespace mote;
using namespace mote::test;

namespace {

using Words = std::vector<std::string>;

void add_interaction(BondedList& interactions, int32_t type, std::initializer_list<int32_t> members) {
  while (interactions.type_names.size() <= static_cast<size_t>(type))
    interactions.type_names.push_back(std::to_string(interactions.type_names.size() + 1));
  interactions.type.push_back(type);
  interactions.members.insert(interactions.members.end(), members);
}

enum class Flags { absent, right, wrong };

/// Chains of eight unit bonds, wrapped into a small tilted box, with their ids out of order.
Structure wrapped_chains(Random& random, Flags flags) {
  Structure part;
  part.box = Box{random.vector(-5, 5),
                 random.vector(3, 5),
                 0.7,
                 -0.5,
                 0.9,
                 {Boundary::periodic, Boundary::periodic, Boundary::periodic}};
  part.labels = {{1}};
  Vec3d position;
  for (int32_t i = 0; i < 36; ++i) {
    const Vec3d step = random.vector(-1, 1);
    position = i % 9 == 0 ? random.vector(-9, 9) : position + step * (1 / norm(step));
    const Vec3i image = part.box->image_of(position);
    part.position.push_back(position - part.box->shift(image));
    if (flags != Flags::absent)
      part.image.push_back(flags == Flags::right ? image : random.vector(-3, 3).as<int32_t>());
    part.label.push_back(0);
    part.id.push_back(i * 7 % 36 + 1);
    part.molecule.push_back(i / 9 + 1);
    part.charge.push_back(i % 9);
    if (i % 9 > 0) add_interaction(part.topology.bonds, 0, {i - 1, i});
    if (i % 9 > 1) add_interaction(part.topology.angles, 0, {i - 2, i - 1, i});
    if (i % 9 > 2) add_interaction(part.topology.dihedrals, 0, {i - 3, i - 2, i - 1, i});
  }
  return part;
}

/// The charges number the beads along each chain.
bool interactions_follow_chains(const System& system) {
  bool all = true;
  for (const BondedList* interactions : system.topology.kinds()) {
    for (size_t k = 0; k < interactions->members.size(); ++k) {
      if (k % interactions->arity == 0) continue;
      const int32_t from = interactions->members[k - 1];
      const int32_t to = interactions->members[k];
      all &= std::abs(norm(system.state.position[to] - system.state.position[from]) - 1) < 1e-12 &&
             system.molecule[from] == system.molecule[to] && system.charge[to] == system.charge[from] + 1;
    }
  }
  return all;
}

/// Four particles bonded in a loop round the box, along x.
Structure endless_chain() {
  Structure part;
  part.box = Box{.size = {4, 4, 4}};
  for (int32_t i = 0; i < 4; ++i) {
    part.position.push_back({i + 0.5, 1, 1});
    add_interaction(part.topology.bonds, 0, {i, (i + 1) % 4});
    add_interaction(part.topology.angles, 0, {i, (i + 1) % 4, (i + 2) % 4});
  }
  return part;
}

Structure dimers(const Words& bond_types) {
  Structure part;
  part.box = Box{.size = {9, 9, 9}};
  part.labels = {{1}};
  for (int32_t i = 0; i < std::ssize(bond_types); ++i) {
    for (const double y : {1, 2}) {
      part.position.push_back({1.0 + i, y, 1});
      part.label.push_back(0);
      part.molecule.push_back(i);
    }
    add_interaction(part.topology.bonds, i, {2 * i, 2 * i + 1});
  }
  part.topology.bonds.type_names = bond_types;
  return part;
}

}  // namespace

TEST_CASE("assembly: replicated molecules are whole, whatever their image flags") {
  const Flags flags = GENERATE(Flags::absent, Flags::right, Flags::wrong);
  Random random(3);
  for (int trial = 0; trial < 10; ++trial) {
    const Vec3i copies = random.vector(1, 3.99).as<int32_t>() + Vec3i{trial % 2, 1 - trial % 2, 0};
    const size_t times = copies.x * copies.y * copies.z;
    const System system =
        assembled(fmt::format("{{file: a.data, replicate: [{}, {}, {}]}}", copies.x, copies.y, copies.z),
                  {{"a", wrapped_chains(random, flags)}})
            .system;
    CHECK(system.topology.bonds.size() == 32 * times);
    CHECK(system.topology.dihedrals.size() == 24 * times);
    CHECK(std::set(system.molecule.begin(), system.molecule.end()).size() == 4 * times);
    CHECK(interactions_follow_chains(system));
  }
}

TEST_CASE("assembly: a chain round the box becomes one longer chain") {
  const System system = assembled("{file: a.data, replicate: [3, 2, 1]}", {{"a", endless_chain()}}).system;
  const std::vector<double> lengths = bond_lengths(system);
  REQUIRE(lengths.size() == 24);
  CHECK_THAT(lengths.front(), WithinRel(1, 1e-14));
  CHECK_THAT(lengths.back(), WithinRel(1, 1e-14));
  for (int32_t tag = 0; tag < 24; ++tag) {
    CHECK(std::count(system.topology.bonds.members.begin(), system.topology.bonds.members.end(), tag) == 2);
    const std::span<const int32_t> angle = system.topology.angles[tag];
    CHECK(norm(nearest_separation(system, angle[0], angle[2]) - Vec3d{2, 0, 0}) < 1e-12);
  }
}

TEST_CASE("assembly: a larger box leaves molecules whole, and is refused if it must tear one") {
  Random random(4);
  const Assembly roomy =
      assembled("{file: a.data}\nbox: {size: [30, 30, 30]}", {{"a", wrapped_chains(random, Flags::right)}});
  CHECK(interactions_follow_chains(roomy.system));
  CHECK(roomy.warnings.empty());
  CHECK(assembled("{file: a.data}\nbox: {size: [4, 4, 9]}", {{"a", endless_chain()}}).warnings.empty());
  CHECK_THROWS_WITH(assembled("{file: a.data}\nbox: {size: [9, 4, 4]}", {{"a", endless_chain()}}),
                    contains("would tear them"));
  CHECK_THAT(assembled("{file: a.data}\nbox: {size: [4.1, 4, 4]}", {{"a", endless_chain()}}).warnings,
             contains("system.0: 1 bonds join the part to its own periodic images"));
}

TEST_CASE("assembly: carving and subsets keep just the links that stay whole") {
  const Assembly cut = assembled("{file: a.data, remove: {slab: {axis: x, max: 1}}, split_molecules: cut}",
                                 {{"a", endless_chain()}});
  CHECK(cut.system.topology.bonds.members == std::vector{0, 1, 1, 2});
  CHECK(cut.system.topology.angles.members == std::vector{0, 1, 2});

  Random random(6);
  const System whole = assembled("{file: a.data}", {{"a", wrapped_chains(random, Flags::right)}}).system;
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<int32_t> tags;
    std::set<std::pair<int64_t, double>> beads;
    for (int32_t tag = 0; tag < whole.size(); ++tag) {
      if (random.chance(0.3)) continue;
      tags.push_back(tag);
      beads.emplace(whole.molecule[tag], whole.charge[tag]);
    }
    const System part = whole.collective_subset(tags);
    CHECK(interactions_follow_chains(part));
    CHECK(std::ssize(part.topology.bonds) == std::count_if(beads.begin(), beads.end(), [&](const auto& bead) {
            return beads.contains({bead.first, bead.second + 1});
          }));
  }
}

TEST_CASE("assembly: link types join by name or number, and molecule ids follow on") {
  const System system =
      assembled(
          "[{file: a.data}, {lattice: {kind: sc, cells: [1, 1, 1], constant: 9}}, {file: b.data}, {file: "
          "c.data}]",
          {{"a", dimers({"CC", "CH"})}, {"b", dimers({"OH", "CC"})}, {"c", dimers({"1", "2", "3"})}})
          .system;
  const BondedList& bonds = system.topology.bonds;
  CHECK(bonds.type_names == Words{"CC", "CH", "3", "OH"});
  CHECK(bonds.type == std::vector{0, 1, 3, 0, 0, 1, 2});
  CHECK(bonds.members == std::vector{0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14});
  CHECK(system.molecule == std::vector<int64_t>{0, 0, 1, 1, 0, 0, 0, 2, 2, 0, 0, 3, 3, 4, 4});
}

TEST_CASE("assembly: coefficients take the system's names, and a conflict leaves a type with none") {
  Structure first = dimers({"1", "2"});
  first.topology.bonds.coefficients.rows = {{{"1"}, "harmonic", {100, 1}}, {{"2"}, "harmonic", {50, 1}}};
  first.pair_coefficients.rows = {{{"1", "1"}, "lj/cut", {1, 1}}};
  first.charge = {1, 2, 3, 4};
  Structure second = dimers({"CC", "CH"});
  second.labels = {{1, "O"}};
  second.topology.bonds.coefficients.rows = {{{"CC"}, "", {100, 1}}, {{"2"}, "", {60, 1}}};
  second.pair_coefficients.rows = {{{"1", "O"}, "lj/cut", {0.2, 3}}};
  const std::string deck = "[{file: a.data}, {file: b.data}]\ntypes: {C: {}, O: {charge: -2}}";
  const Assembly joined = assembled(deck, {{"a", first}, {"b", second}});
  const Coefficients& bonds = joined.system.topology.bonds.coefficients;
  CHECK(bonds.rows.at(0).style == "harmonic");
  REQUIRE(bonds.rows.size() == 1);
  CHECK(bonds.rows[0].types == Words{"CC"});
  REQUIRE(bonds.disputes.size() == 1);
  CHECK_THAT(bonds.disputes[0].reason, contains("of type CH are 50 1 in system.0, but 60 1 in system.1"));
  REQUIRE(joined.system.pair_coefficients.rows.size() == 2);
  CHECK(joined.system.pair_coefficients.rows[0].types == Words{"C", "C"});
  CHECK(joined.system.pair_coefficients.rows[1].types == Words{"O", "O"});
  CHECK(joined.system.charge == std::vector<double>{1, 2, 3, 4, -2, -2, -2, -2});

  second.topology.bonds.coefficients.rows[0].style = "fene";
  CHECK_THAT(
      assembled(deck, {{"a", first}, {"b", second}}).system.topology.bonds.coefficients.disputes.at(0).reason,
      contains("but fene 100 1"));
  CHECK(assembled("{file: a.data, type: X}", {{"a", first}}).system.pair_coefficients.rows.empty());
}
