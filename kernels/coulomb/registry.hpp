// The operations of Coulomb's law. Listing one here compiles it for both devices.
#pragma once

#include <variant>

#include "kernels/coulomb/mesh.hpp"
#include "kernels/coulomb/near_charges.hpp"
#include "kernels/coulomb/sampling.hpp"

namespace mote {

template <class... Real>
using ChargeOps =
    std::variant<ChargeSites<Real>..., CorrectCharges<Real>..., SumAllCharges<Real>..., SampleEwald,
                 PickSample, PlaceOnMesh<Real>..., SpreadCharges<Real>..., ReadMesh<Real>...,
                 SolveModes<Real>..., GatherPotential<Real>..., AddMeshForces<Real>...>;

struct ChargeOp : ChargeOps<float, double> {
  using variant::variant;
};

struct ModeSum : std::variant<SolveModes<float>, SolveModes<double>> {
  using variant::variant;
};

}  // namespace mote
