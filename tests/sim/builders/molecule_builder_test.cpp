#include <fmt/format.h>

#include <numeric>

#include "io/job/set_up.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

System molecules_of(const std::string& parts, const std::vector<std::string>& changes = {}) {
  return set_up(parse_deck(
                    fmt::format("units: real\ntypes: {{X: {{mass: 30, charge: -1}}}}\nsystem: {}\nforces: "
                                "{{coulomb: {{cutoff: 5}}}}",
                                parts),
                    changes))
      .system;
}

int64_t count_of(const System& system, const std::string& type) {
  return std::count_if(system.type.begin(), system.type.end(),
                       [&](int32_t own) { return system.type_names[own] == type; });
}

/// Between atoms of different molecules that are not hydrogens.
double closest_heavy_atoms(const System& system) {
  double closest = INFINITY;
  for (int32_t i = 0; i < system.size(); ++i) {
    for (int32_t j = 0; j < i; ++j) {
      if (system.molecule[i] == system.molecule[j] || system.mass[i] < 2 || system.mass[j] < 2) continue;
      closest = std::min(
          closest, norm(system.state.box.shortest(system.state.position[i] - system.state.position[j])));
    }
  }
  return closest;
}

}  // namespace

TEST_CASE("any number of waters fill their box at the density asked for, facing all ways") {
  Random random(GENERATE(range(0, 4)));
  const auto count = static_cast<int32_t>(random.between(200, 600));
  const System system =
      molecules_of(fmt::format("{{molecules: {{model: spce, count: {}, density: 0.997 g/cm^3}}}}", count));
  REQUIRE(system.size() == 3 * count);
  CHECK_THAT(system.state.box.volume(), WithinRel(count * 18.01528 / 0.602214076 / 0.997, 1e-12));
  CHECK(closest_heavy_atoms(system) > 2.6);
  Vec3d dipole;
  for (int32_t i = 0; i < system.size(); ++i) dipole += system.state.position[i] * system.charge[i];
  CHECK(norm(dipole) < 3 * 0.49 * std::sqrt(count));
}

TEST_CASE("a solvent leaves room for its solute, and its ions cancel the charge") {
  const std::string parts =
      "[{name: grain, lattice: {kind: sc, constant: 3, cells: [2, 2, 3]}, type: X, position: [50, 0, 0]}, "
      "{molecules: {model: tip3p, around: grain, padding: 10, salt: 0.5, neutralize: true, ions: {K: 2}}}]";
  const System system = molecules_of(parts);
  CHECK_THAT(system.state.box.size.x, WithinRel(26.0, 1e-12));
  CHECK(closest_heavy_atoms(system) >= 2.6);
  CHECK_THAT(std::accumulate(system.charge.begin(), system.charge.end(), 0.0), WithinAbs(0, 1e-9));
  CHECK(count_of(system, "Cl") == 5);
  CHECK(count_of(system, "Na") == 15);
  CHECK_THAT(static_cast<double>(count_of(system, "OW") + 22),
             WithinRel(0.03343 * (26 * 26 * 26 - 600), 0.03));
  CHECK(count_of(molecules_of(parts, {"system.1.molecules.count=300"}), "OW") == 300 - 22);

  CHECK_THROWS_WITH(molecules_of(parts, {"system.1.molecules.around=grains"}),
                    contains("no earlier part is named"));
  CHECK_THROWS_WITH(molecules_of(parts, {"system.1.molecules.ions.K=400"}), contains("room for only"));
  CHECK_THROWS_WITH(molecules_of(parts, {"system.1.molecules.density=1"}), contains("give its unit"));
}

TEST_CASE("copies of a molecule from a file keep their shape, links and coefficients") {
  const System system = molecules_of(
      fmt::format("{{molecules: {{file: '{}/inputs/ethanol.data', box: [20, 20, 24], density: 0.6 g/cm^3}}}}",
                  MOTE_SOURCE_DIR));
  REQUIRE(system.size() == 75 * 9);
  CHECK(system.molecule.back() == 75);
  CHECK(system.topology.dihedrals.size() == 75 * 12);
  CHECK(system.topology.dihedrals.coefficients.rows.at(0).style == "opls");
  const BondedList& bonds = system.topology.bonds;
  for (size_t bond = 0; bond < bonds.size(); bond += 8)
    CHECK_THAT(norm(system.state.position[bonds[bond][0]] - system.state.position[bonds[bond][1]]),
               WithinRel(1.529, 1e-12));
  CHECK(closest_heavy_atoms(system) > 2.2);
}
