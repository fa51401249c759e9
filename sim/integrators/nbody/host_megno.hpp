#pragma once

#include "sim/integrators/nbody/host_forces.hpp"
#include "sim/integrators/nbody/orbit_constants.hpp"

namespace mote {

/// The tangent vector of a system that is stepped on the host.
struct HostMegno {
  HostMegno(const StageContext& context, HostForces& forces, std::span<const int32_t> order)
      : tangent(forces) {
    const auto [position, velocity] =
        first_tangent(context.stage.megno.value(), context.engine.system(), order);
    tangent.position = position;
    tangent.velocity = velocity;
  }

  std::vector<Integrator::Extras> extras() const { return {{.values = megno_values({tangent.sums, shown})}}; }

  void persist(Archive& archive) {
    const size_t size = tangent.position.size();
    archive.keep(tangent_names[0], tangent.position);
    archive.keep(tangent_names[1], tangent.velocity);
    if (tangent.position.size() != size || tangent.velocity.size() != size) Archive::fail(tangent_names[0]);
    MegnoState state{tangent.sums, shown};
    keep_megno(archive, state);
    tangent.sums = state.at_step;
    shown = state.shown;
  }

  Tangent<HostForces> tangent;
  MegnoSums shown;
};

}  // namespace mote
