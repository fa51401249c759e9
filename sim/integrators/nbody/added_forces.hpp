#pragma once

#include "kernels/orbits/single_thread.hpp"
#include "sim/forces/external/friction_term.hpp"
#include "sim/forces/gravity/central_terms.hpp"
#include "sim/integrators/common/integrator.hpp"

namespace mote {

/// Relativity, oblateness, migration and friction, for the methods that step on the host.
class AddedForces {
 public:
  using Coordinates = SingleThread::Coordinates;

  /// `tags` gives the body in each place of the coordinates.
  AddedForces(const StageContext& context, std::vector<int32_t> tags);

  /// The velocities and the time are by the run's clock.
  void add(const Coordinates& position, const Coordinates& velocity, double time, Coordinates& acceleration);

 private:
  std::vector<int32_t> tags_;
  double direction_, per_c2_;
  std::vector<RelativisticBody> bodies_;  ///< By tag.
  std::vector<int32_t> sources_;
  std::vector<MigrationRates> rates_;
  std::vector<CentralForces> centers_;
  std::vector<ExternalPotential> potentials_;
  FrictionTables friction_;
  std::vector<Vec3d> sums_;
};

}  // namespace mote
