// Comparisons with a case of reference/md.
#pragma once

#include <numeric>

#include "tests/support/support.hpp"

namespace mote::test {

/// The worst particle's force error is measured against the root-mean-square force.
inline void check_against(DeckRun& run, const Document& expected, const std::filesystem::path& forces_file,
                          double mixed_force_error = 2e-5) {
  const bool mixed = run.engine.precision() == Precision::mixed;
  const std::vector<Vec3d> forces = Table(forces_file).vectors("f");
  const double trusted =
      expected.find("cross_check") != nullptr ? 2 * number_at(expected, "cross_check.force_max_abs") : 0;
  const double typical = root_mean_square(forces);
  CHECK(max_distance(run.engine.forces(), forces) / typical <
        (mixed ? mixed_force_error : std::max(1e-9, trusted / typical)));
  const Measurement result = run.engine.measure().front();
  const double tolerance = mixed ? 1e-6 : 1e-11;
  const double potential = number_at(expected, "energy.potential");
  CHECK_THAT(result.potential(), WithinRel(potential, tolerance));
  for (const auto& [name, energy] : result.forces.energies) {
    CHECK_THAT(energy, WithinRel(number_at(expected, "energy." + name), tolerance));
  }
  const std::array<std::string, 6> names = {"xx", "yy", "zz", "xy", "xz", "yz"};
  for (size_t k = 0; k < names.size(); ++k) {
    CHECK_THAT(result.forces.virial[k], WithinAbs(number_at(expected, "virial." + names[k]),
                                                  4 * tolerance * std::abs(potential) + 100 * trusted));
  }
  const std::vector<double> energies = run.engine.particle_energies();
  CHECK_THAT(std::accumulate(energies.begin(), energies.end(), 0.0), WithinRel(result.potential(), 1e-12));
}

}  // namespace mote::test
