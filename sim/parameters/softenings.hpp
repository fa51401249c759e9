#pragma once

#include "kernels/gravity/softening.hpp"
#include "sim/base/vectors.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// `reach` is eps, or the spline's radius.
inline Softening<double> softening_of(double reach, bool is_spline) {
  return {is_spline ? 0 : reach, is_spline ? reach : 0};
}

/// Each type's softening. A pair has the larger of its two, which keeps its forces equal and opposite.
struct Softenings {
  static constexpr double spline_radius_in_eps = 2.8;

  Softenings(const std::optional<GravityConfig>& gravity, const System& system);

  /// eps, or the spline's radius.
  double reach(int32_t type) const { return (is_spline ? spline_radius_in_eps : 1) * eps[type]; }
  std::vector<double> reaches() const {
    return mapped(indices_below(eps.size()), [&](int32_t type) { return reach(type); });
  }

  bool is_spline = false;
  std::vector<double> eps;       ///< By type.
  std::vector<double> distinct;  ///< Of the types that have particles, in rising order.
};

}  // namespace mote
