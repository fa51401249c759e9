#include "sim/orbital_elements.hpp"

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
  if (e < 1) mean_anomaly = std::remainder(mean_anomaly, 2 * std::numbers::pi);
  // The mean anomaly rises with the true one, so bisection cannot fail.
  double high = e < 1 ? std::numbers::pi : std::acos(-1 / e);
  double low = -high;
  for (int halving = 0; halving < 100; ++halving) {
    const double middle = (low + high) / 2;
    (mean_anomaly_of(middle, e) < mean_anomaly ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace mote
