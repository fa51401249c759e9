#include <fmt/format.h>

#include <numeric>

#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

struct MoleculeCase {
  std::string name, file, forces;
  std::string units = "real";

  std::string deck(double accuracy) const {
    return fmt::format(
        "units: {}\nsystem: {{file: '{}'}}\nforces: {{coulomb: {{cutoff: 10, accuracy: {}}}, {}}}\n", units,
        reference("md/" + name + "/" + file).string(), accuracy, forces);
  }
};

MoleculeCase nist_water(const std::string& which) {
  return {"nist-spce-" + which, "structure.data",
          "lj: {cutoff: 10, tail: true, partial: true, coefficients: [{types: [1, 1], epsilon: "
          "0.15539425928226844, sigma: 3.16555789}]}"};
}

MoleculeCase peptide() {
  return {"peptide-charmm", "data.peptide",
          "lj: {cutoff: 10, switch: 8}, bonds: {style: harmonic}, angles: {style: charmm}, dihedrals: "
          "{style: charmm}, impropers: {style: harmonic}"};
}

}  // namespace

DEVICE_TEST("water, ethanol, a peptide and rock salt have their reference energies, forces and virials") {
  if (!has_reference()) return;
  const MoleculeCase which = GENERATE(
      nist_water("1"), nist_water("2"), nist_water("3"), nist_water("4"), nist_water("triclinic"), peptide(),
      MoleculeCase{"ethanol-opls", "box.lammps",
                   "lj: {cutoff: 10, tail: true, mixing: geometric}, special: {lj: [0, 0, 0.5], coulomb: [0, "
                   "0, 0.5]}, "
                   "bonds: {style: harmonic}, angles: {style: harmonic}, dihedrals: {style: opls}"},
      MoleculeCase{"nacl-madelung", "structure.data", "", "metal"});
  const bool mixed = GENERATE(false, true);
  CAPTURE(which.name, mixed);
  DeckRun run(device, which.deck(mixed ? 1e-5 : 1e-7), {mixed ? Precision::mixed : Precision::full});
  const Document expected = read_yaml(reference("md/" + which.name + "/expected.yaml"));

  // LAMMPS's erfc limits the reference, whose cross-check says by how much.
  const std::vector<Vec3d> forces = Table(reference("md/" + which.name + "/forces.csv")).vectors("f");
  const double typical = std::max(root_mean_square(forces), 1.0);
  CHECK(max_distance(run.engine.forces(), forces) <
        (mixed ? 1e-4 : 2e-7) * typical + 2 * number_at(expected, "cross_check.force_max_abs"));

  const Measurement result = run.engine.measure().front();
  const double scale = std::abs(number_at(expected, "energy.potential"));
  const bool has_exact = expected.find("cross_check")->find("coulomb_energy_with_exact_erfc") != nullptr;
  CHECK(result.forces.energies.size() + 1 == expected.find("energy")->keys.size());
  for (const auto& [name, energy] : result.forces.energies) {
    CAPTURE(name);
    const bool is_coulomb = name == "coulomb";
    CHECK_THAT(energy, WithinAbs(number_at(expected, is_coulomb && has_exact
                                                         ? "cross_check.coulomb_energy_with_exact_erfc"
                                                         : "energy." + name),
                                 scale * (is_coulomb ? (mixed ? 2e-5 : 2e-7) : (mixed ? 1e-6 : 1e-11))));
  }
  const std::array<std::string, 6> names = {"xx", "yy", "zz", "xy", "xz", "yz"};
  for (size_t k = 0; k < names.size(); ++k) {
    CHECK_THAT(result.forces.virial[k], WithinAbs(number_at(expected, "virial." + names[k]),
                                                  scale * (mixed ? 1e-4 : 1e-6) +
                                                      2 * number_at(expected, "cross_check.virial_max_abs")));
  }
  const std::vector<double> energies = run.engine.particle_energies();
  CHECK_THAT(std::accumulate(energies.begin(), energies.end(), 0.0), WithinRel(result.potential(), 1e-11));
}

DEVICE_TEST("the flexible peptide ends where LAMMPS's does") {
  if (!has_reference()) return;
  const bool mixed = GENERATE(false, true);
  DeckRun run(device, peptide().deck(mixed ? 1e-5 : 1e-6) + "run: {steps: 100, dt: 0.5}",
              {mixed ? Precision::mixed : Precision::full});
  const State end = run.run();
  const Table after(reference("md/peptide-charmm/after100.csv"));
  CHECK(max_distance(end.position, after.vectors("")) < (mixed ? 1e-3 : 1e-4));
  CHECK(max_distance(end.velocity, after.vectors("v")) < (mixed ? 1e-4 : 1e-5));
}
