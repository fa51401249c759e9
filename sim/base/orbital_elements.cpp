#include "sim/base/orbital_elements.hpp"

#include <numbers>

namespace mote {

RelativeState state_of(const OrbitalElements& orbit, double mu) {
  const Vec3d node{std::cos(orbit.node), std::sin(orbit.node), 0};
  const Vec3d ahead =
      Vec3d{-node.y, node.x, 0} * std::cos(orbit.inclination) + Vec3d{0, 0, std::sin(orbit.inclination)};
  const double latitude = orbit.argument + orbit.true_anomaly;
  const Vec3d outward = node * std::cos(latitude) + ahead * std::sin(latitude);
  const Vec3d forward = ahead * std::cos(latitude) - node * std::sin(latitude);
  const double rectum = orbit.pericentre * (1 + orbit.e);
  const double closeness = 1 + orbit.e * std::cos(orbit.true_anomaly);
  return {
      outward * (rectum / closeness),
      (outward * (orbit.e * std::sin(orbit.true_anomaly)) + forward * closeness) * std::sqrt(mu / rectum)};
}

OrbitalElements elements_of(const RelativeState& state, double mu) {
  const auto [r, v] = state;
  const Vec3d spin = cross(r, v);
  const Vec3d to_pericentre = cross(v, spin) * (1 / mu) - r * (1 / norm(r));
  OrbitalElements orbit{.e = norm(to_pericentre),
                        .inclination = std::atan2(std::hypot(spin.x, spin.y), spin.z)};
  orbit.pericentre = norm2(spin) / (mu * (1 + orbit.e));
  constexpr double rounding = 1e-13;
  if (std::hypot(spin.x, spin.y) > rounding * norm(spin)) orbit.node = std::atan2(spin.x, -spin.y);
  const Vec3d node{std::cos(orbit.node), std::sin(orbit.node), 0};
  const auto from_node = [&](Vec3d to) {
    return std::atan2(dot(cross(node, to), spin), dot(node, to) * norm(spin));
  };
  if (orbit.e > rounding) orbit.argument = from_node(to_pericentre);
  orbit.true_anomaly = std::remainder(from_node(r) - orbit.argument, 2 * std::numbers::pi);
  return orbit;
}

double mean_anomaly_of(double true_anomaly, double e) {
  const double tangent = std::sqrt(std::abs(1 - e) / (1 + e)) * std::tan(true_anomaly / 2);
  const double eccentric = 2 * (e < 1 ? std::atan(tangent) : std::atanh(tangent));
  return e < 1 ? eccentric - e * std::sin(eccentric) : e * std::sinh(eccentric) - eccentric;
}

double true_anomaly_of(double mean_anomaly, double e) {
  const bool is_bound = e < 1;
  if (is_bound) mean_anomaly = std::remainder(mean_anomaly, 2 * std::numbers::pi);
  const double mean = std::abs(mean_anomaly);
  // Kepler's equation is convex here, so from above the root Newton's method falls to it and cannot fail.
  double eccentric = is_bound ? std::min(mean + e, std::numbers::pi) : std::asinh(mean / (e - 1));
  for (double last = INFINITY; eccentric > 0 && eccentric < last;) {
    last = eccentric;
    eccentric -= is_bound ? (last - e * std::sin(last) - mean) / (1 - e * std::cos(last))
                          : (e * std::sinh(last) - last - mean) / (e * std::cosh(last) - 1);
  }
  const double tangent = is_bound ? std::tan(eccentric / 2) : std::tanh(eccentric / 2);
  return std::copysign(2 * std::atan(std::sqrt((1 + e) / std::abs(1 - e)) * tangent), mean_anomaly);
}

}  // namespace mote
