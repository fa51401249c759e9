// One sweep over the tile lists: all but the loops, which each device has its own.
//
// A pass has `tables`, `sites`, a Sum that add() gathers from each entry of a particle's list, and deliver().
// Where it is no mixture, or wants no tally, the loop is compiled without those.
#pragma once

#include "kernels/ops/force_output.hpp"
#include "kernels/ops/tiles.hpp"
#include "kernels/physics/pair_result.hpp"

namespace mote {

/// What one particle gathers from its list, in the length unit of its sites.
template <class Real>
struct PairSum {
  Vec3<Real> force;
  Tally<Real> tally;
  /// Of the virial, summed apart so that a loop for an isotropic barostat can drop the rest.
  Real trace = 0;

  template <bool Tallied>
  MOTE_HOST_DEVICE void add(Vec3<Real> d, PairResult<Real> pair) {
    force = scale_add(pair.force_over_r, d, force);
    if constexpr (Tallied) {
      tally.energy += pair.energy;
      trace = std::fma(norm2(d), pair.force_over_r, trace);
      tally.add_virial(d, d * pair.force_over_r);
    }
  }
};

/// One entry of a particle's list. The spare ones that fill a chunk are not `listed`, and must change no bit.
template <class Real>
struct ListEntry {
  int32_t i;
  Site<Real> own, other;
  Vec3<Real> d;  ///< own - other, in the sites' unit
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
  std::span<const Site<Real>> sites;
  bool is_mixture = false;
  ForceOutput<Real> output;
  bool opens_next_step = false;
  OpenStep<Real> next_step{};

  template <bool Tallied>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, const Sum& sum, Real unit) const {
    if constexpr (Tallied) {
      // Each pair is seen from both ends.
      const Real half_area = unit * unit / 2;
      output.store(i, sum.force * unit,
                   {sum.tally.energy / 2, sum.tally.diagonal * half_area, sum.tally.off_diagonal * half_area},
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

  template <bool Mixture, bool Tallied>
  MOTE_HOST_DEVICE void add(PairSum<Real>& sum, const ListEntry<Real>& entry) const {
    const Coefficients& pair =
        Mixture ? coefficients[static_cast<uint32_t>(entry.own.type * types + entry.other.type)]
                : only_coefficients;
    sum.template add<Tallied>(entry.d, pair(entry.r2, entry.listed));
  }
};

}  // namespace mote
