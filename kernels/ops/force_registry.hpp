// The per-particle operations of the short-range terms. Listing one here compiles it for both devices.
#pragma once

#include <variant>

#include "kernels/ops/dpd_friction.hpp"
#include "kernels/ops/links.hpp"
#include "kernels/ops/outside_forces.hpp"
#include "kernels/ops/three_body.hpp"
#include "kernels/physics/stillinger_weber.hpp"
#include "kernels/physics/tersoff.hpp"

namespace mote {

template <class... Real>
using ForceOps = std::variant<NumberSites<Real>..., DifferentiateCenters<StillingerWeber, Real>...,
                              DifferentiateCenters<Tersoff, Real>..., GatherGradients<Real>...,
                              ShareOutCenters<StillingerWeber, Real>..., ShareOutCenters<Tersoff, Real>...,
                              ApplyDpdFriction<Real>..., ApplyBonds<Real>..., ApplyAngles<Real>...,
                              ApplyTorsions<Real>..., ApplyWalls<Real>..., ApplyPushes<Real>...>;

struct ForceOp : ForceOps<float, double> {
  using variant::variant;
};

}  // namespace mote
