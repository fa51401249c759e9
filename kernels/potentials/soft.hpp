#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = a (1 + cos(pi r / range)), which lets particles overlap.
template <class Real>
struct Soft {
  Real a, range;

  static PairStyleInfo info() {
    return {.key = "soft",
            .title = "Soft",
            .help = "a (1 + cos(pi r / cutoff)), for pushing overlapping particles apart.",
            .parameters = {{"a", "Half the barrier.", 1}},
            .lammps_names = {"soft"},
            .is_soft = true};
  }

  static Soft with(std::span<const double> values, double cutoff) {
    return {static_cast<Real>(values[0]), static_cast<Real>(cutoff)};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real r = std::sqrt(r2);
    const Real wave = static_cast<Real>(half_turn) * reciprocal(range);
    const Vec3<Real> turned = on_unit_circle(r * reciprocal(range));
    return {a * (1 + turned.x), r > 0 ? a * wave * turned.y * reciprocal(r) : 0};
  }
};

}  // namespace mote
