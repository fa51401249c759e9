// One sweep over the tile lists: all but the loops, which each device has its own.
//
// A pass has `tables`, `packed_positions`, a Sum that add() gathers from each entry of a particle's list, and
// deliver(). Where it is no mixture, or wants no energy and virial, the loop is compiled without those.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/forces/pair_result.hpp"
#include "kernels/neighbors/tiles.hpp"

namespace mote {

/// What one particle gathers from its list, in the length unit of its packed positions.
template <class Real>
struct PairSum {
  Vec3<Real> force;
  EnergyVirial<Real> energy_virial;
  /// Of the virial, summed apart so that a loop for an isotropic barostat can drop the rest.
  Real trace = 0;

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(Vec3<Real> d, PairResult<Real> pair) {
    force = scale_add(pair.force_over_r, d, force);
    if constexpr (WithEnergyVirial) {
      energy_virial.energy += pair.energy;
      trace = std::fma(norm2(d), pair.force_over_r, trace);
      energy_virial.add_virial(d, d * pair.force_over_r);
    }
  }
};

/// One entry of a particle's list. The spare ones that fill a chunk are not `listed`, and must change no bit.
template <class Real>
struct ListEntry {
  int32_t i;
  PackedPosition<Real> own, other;
  Vec3<Real> d;  ///< own - other, in the packed positions' unit
  Real unit, r2;
  bool listed;
};

/// The part of a pass that ends in forces.
template <class Real_>
struct ForcePass {
  using Real = Real_;
  using Sum = PairSum<Real>;
  static constexpr bool gives_forces = true;

  TileTables tables;
  std::span<const PackedPosition<Real>> packed_positions;
  bool is_mixture = false;
  ForceOutput<Real> output;
  bool opens_next_step = false;
  OpenStep<Real> next_step{};

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, const Sum& sum, Real unit) const {
    if constexpr (WithEnergyVirial) {
      // Each pair is seen from both ends.
      const Real half_area = unit * unit / 2;
      output.store(i, sum.force * unit,
                   {sum.energy_virial.energy / 2, sum.energy_virial.diagonal * half_area,
                    sum.energy_virial.off_diagonal * half_area},
                   sum.trace * half_area);
    } else if (const Vec3d acceleration = output.acceleration_from(i, sum.force * unit); opens_next_step) {
      next_step.apply(i, replica, acceleration);
    } else {
      if (output.stress.with_motion) output.stress.store_motion(output.particles, i, acceleration);
      output.particles.acceleration.store(i, acceleration);
    }
  }
};

template <class Coefficients_, class Real>
struct PairPass : ForcePass<Real> {
  using Coefficients = Coefficients_;
  static constexpr bool is_cheap = Coefficients::is_cheap;

  const Coefficients* coefficients = nullptr;  ///< types x types
  int32_t types = 1;
  Coefficients only_coefficients{};  ///< For what is no mixture, so that the loop reads no table.

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(PairSum<Real>& sum, const ListEntry<Real>& entry) const {
    const Coefficients& pair =
        Mixture ? coefficients[static_cast<uint32_t>(entry.own.type * types + entry.other.type)]
                : only_coefficients;
    sum.template add<WithEnergyVirial>(entry.d, pair(entry.r2, entry.listed));
  }
};

}  // namespace mote
