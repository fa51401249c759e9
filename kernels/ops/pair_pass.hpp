// One evaluation of a pair potential over the tile lists: all but the loops, which each device has its own.
#pragma once

#include <variant>

#include "kernels/ops/integrate.hpp"
#include "kernels/ops/tiles.hpp"
#include "kernels/physics/lennard_jones.hpp"

namespace mote {

/// What one particle gathers from its list, in the length unit of its sites.
template <class Real>
struct PairSum {
  Vec3<Real> force;
  Tally<Real> tally;
};

template <template <class> class Potential, class Real_>
struct PairPass {
  using Real = Real_;
  using Coefficients = Truncated<Potential<Real>, Real>;

  TileTables tables;
  std::span<const Site<Real>> sites;
  std::span<const Coefficients> coefficients;  ///< types x types
  int32_t types = 1;
  Coefficients only_coefficients{};  ///< With one type, the loop reads no table.

  ParticleView particles;
  double acceleration_unit = 1;    ///< Of a unit force on a unit mass.
  bool adds = false;               ///< To the accelerations of an earlier term.
  std::span<Tally<Real>> tallies;  ///< Empty unless energy and virial are wanted.
  bool opens_next_step = false;
  OpenStep<Real> next_step{};

  /// Zero beyond the cutoff, so that a list's spare entries change no bit of a sum.
  MOTE_HOST_DEVICE static PairResult<Real> interact(const Coefficients& pair, Real r2, bool listed) {
    const PairResult<Real> result = pair.potential(r2);
    const bool inside = listed & (r2 < pair.cutoff2);
    return {inside ? result.energy - pair.shift : 0, inside ? result.force_over_r : 0};
  }

  template <bool Tallied>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, const PairSum<Real>& sum, Real unit) const {
    Vec3d acceleration = (sum.force * unit).template as<double>() * (acceleration_unit / particles.mass[i]);
    if (adds) acceleration += particles.acceleration.load(i);
    if constexpr (Tallied) {
      // Each pair is seen from both ends.
      const Real half_area = unit * unit / 2;
      tallies[i] = {sum.tally.energy / 2, sum.tally.diagonal * half_area, sum.tally.off_diagonal * half_area};
    } else if (opens_next_step) {
      next_step.apply(i, replica, acceleration);
      return;
    }
    particles.acceleration.store(i, acceleration);
  }
};

template <template <class> class... Potentials>
using PairPassVariant = std::variant<PairPass<Potentials, float>..., PairPass<Potentials, double>...>;

/// The registry of pair potentials.
struct AnyPairPass : PairPassVariant<LennardJones> {
  using variant::variant;
};

}  // namespace mote
