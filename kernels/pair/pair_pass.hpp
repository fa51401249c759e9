// A pass is one sweep over the neighbour lists. The loops belong to the back ends, and all else is here.
//
// A pass has `tables`, `packed_positions`, a Sum that add() gathers from each entry of a particle's list, and
// deliver(). Separate loops are compiled for a single type, and for steps that need no energy and virial.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/forces/pair_result.hpp"
#include "kernels/neighbors/tiles.hpp"

namespace mote {

/// One particle gathers these sums from its list, in the length unit of its packed positions.
template <class Real>
struct PairSum {
  Vec3<Real> force;
  EnergyVirial<Real> energy_virial;
  /// The virial's trace is summed apart, so that a loop for an isotropic barostat can drop the rest.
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

/// The entries that pad a list's last chunk are not `listed`, and must change no bit of a sum.
template <class Real>
struct ListEntry {
  int32_t i;
  PackedPosition<Real> own, other;
  Vec3<Real> d;  ///< own - other, in the packed positions' unit
  Real unit, r2;
  bool listed;
};

/// A pass that chooses among several potentials names each by its place. This leaves the choice to run time.
constexpr int any_place = -1;

/// This is the base of every pass that gives forces.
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
  Coefficients only_coefficients{};  ///< For a single type, so that the loop reads no table.

  template <bool Mixture>
  MOTE_HOST_DEVICE const Coefficients& coefficients_of(const ListEntry<Real>& entry) const {
    return Mixture ? coefficients[static_cast<uint32_t>(entry.own.type * types + entry.other.type)]
                   : only_coefficients;
  }

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(PairSum<Real>& sum, const ListEntry<Real>& entry) const {
    sum.template add<WithEnergyVirial>(entry.d, coefficients_of<Mixture>(entry)(entry.r2, entry.listed));
  }
};

}  // namespace mote
