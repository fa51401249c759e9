// Two-body motion is solved in universal variables (Danby 1992), which serve for any conic.
#pragma once

#include <array>
#include <numbers>

#include "kernels/math/vec3.hpp"

namespace mote {

/// G_n = s^n c_n(beta s^2), with Stumpff's functions c_n.
struct KeplerFunctions {
  double g0, g1, g2, g3;

  MOTE_HOST_DEVICE KeplerFunctions(double beta, double s) {
    double z = beta * s * s;
    int quarterings = 0;
    for (; std::abs(z) > 0.1 && quarterings < 600; ++quarterings) z /= 4;
    constexpr std::array<double, 14> inverse_factorials = {1,
                                                           1,
                                                           1.0 / 2,
                                                           1.0 / 6,
                                                           1.0 / 24,
                                                           1.0 / 120,
                                                           1.0 / 720,
                                                           1.0 / 5040,
                                                           1.0 / 40320,
                                                           1.0 / 362880,
                                                           1.0 / 3628800,
                                                           1.0 / 39916800,
                                                           1.0 / 479001600,
                                                           1.0 / 6227020800};
    double c2 = inverse_factorials[12];
    double c3 = inverse_factorials[13];
    for (int n = 10; n >= 2; n -= 2) {
      c2 = std::fma(-z, c2, inverse_factorials[n]);
      c3 = std::fma(-z, c3, inverse_factorials[n + 1]);
    }
    double c1 = std::fma(-z, c3, 1);
    double c0 = std::fma(-z, c2, 1);
    for (; quarterings > 0; --quarterings) {
      c3 = (c2 + c0 * c3) / 4;
      c2 = c1 * c1 / 2;
      c1 *= c0;
      c0 = 2 * c0 * c0 - 1;
    }
    g0 = c0;
    g1 = s * c1;
    g2 = s * s * c2;
    g3 = s * s * s * c3;
  }

  /// Moves g1 to g3 on to s + step, for a step so small that its cube is lost in rounding.
  MOTE_HOST_DEVICE void nudge(double beta, double step) {
    const double half = step / 2;
    g3 = std::fma(step, std::fma(half, g1, g2), g3);
    g2 = std::fma(step, std::fma(half, g0, g1), g2);
    g1 = std::fma(step, std::fma(-half * beta, g1, g0), g1);
  }
};

/// Moves a body forward in time about a mass whose G M is `mu`. Returns the universal anomaly through which
/// it went.
MOTE_HOST_DEVICE double kepler_drift(double mu, double dt, Vec3d& position, Vec3d& velocity) {
  const double distance = norm(position);
  const double inverse = 1 / distance;
  const double outward = dot(position, velocity);
  const double beta = 2 * mu * inverse - norm2(velocity);
  const double zeta = mu - beta * distance;
  constexpr double turn = 2 * std::numbers::pi;
  double whole_turns = 0;
  if (dt * dt * beta * beta * beta > turn * turn * mu * mu) {
    const double rest = std::fmod(dt, turn * mu / (beta * std::sqrt(beta)));
    whole_turns = (dt - rest) * beta / mu;
    dt = rest;
  }

  // Time rises with s, so Halley's method is kept inside a bracket and cannot fail.
  const double pace = dt * inverse;
  const double bend = outward * pace * inverse;
  double s = std::abs(bend) < 0.5 && std::abs(zeta) * pace * pace < distance
                 ? pace * (1 - bend / 2 + bend * bend / 2 - zeta * pace * pace * inverse * (1.0 / 6))
                 : pace;
  double low = 0;
  double high = INFINITY;
  KeplerFunctions g(beta, s);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const double late = std::fma(distance, s, std::fma(outward, g.g2, zeta * g.g3)) - dt;
    const double slope = std::fma(outward, g.g1, std::fma(zeta, g.g2, distance));
    const double step =
        late * slope / std::fma(late / 2, std::fma(outward, g.g0, zeta * g.g1), -slope * slope);
    if (std::abs(step) <= 1e-6 * s && std::abs(late) <= 2e-6 * s * slope &&
        std::abs(beta) * step * step < 1e-12) {
      g.nudge(beta, step);
      s += step;
      break;
    }
    (late < 0 ? low : high) = s;
    const bool is_inside =
        s + step > low && s + step < high && (attempt < 4 || attempt % 2 == 1 || std::isinf(high));
    s = is_inside ? s + step : std::isinf(high) ? 2 * s : (low + high) / 2;
    g = KeplerFunctions(beta, s);
  }

  // Only the changes are computed, since f and g-dot are nearly one.
  const double new_inverse = 1 / std::fma(outward, g.g1, std::fma(zeta, g.g2, distance));
  const Vec3d travel = scale_add(-mu * g.g2 * inverse, position, velocity * std::fma(-mu, g.g3, dt));
  velocity += scale_add(-mu * g.g1 * inverse * new_inverse, position, velocity * (-mu * g.g2 * new_inverse));
  position += travel;
  return whole_turns + s;
}

}  // namespace mote
