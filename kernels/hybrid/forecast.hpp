// A forecast follows a body's orbit about the star alone. It decides which bodies meet in a step.
#pragma once

#include "kernels/gravity/kepler.hpp"
#include "kernels/hybrid/hybrid_system.hpp"

namespace mote {

/// A body reaches over this many of its Hill radii, as in other hybrid methods.
constexpr double reach_in_hill_radii = 3;
/// It also reaches over this share of the distance by which it outruns a circular orbit in a step. Kicks
/// would miss part of a quicker passage.
constexpr double reach_in_travel = 0.7;
/// In the star's zone, a circular orbit would turn by over this many radians in a step.
constexpr double radians_in_zone = 0.5;
/// A body whose orbit dips into that zone is near the star within this many times its radius. Switching that
/// far out costs less accuracy, and leaves alone the orbits that never come so close.
constexpr double near_star_in_zones = 2;

MOTE_HOST_DEVICE double pericentre_of(double gm, Vec3d at, Vec3d velocity) {
  const double spin2 = norm2(cross(at, velocity));
  return spin2 / (gm + std::sqrt(std::fmax(gm * gm + (norm2(velocity) - 2 * gm / norm(at)) * spin2, 0.0)));
}

/// `hill` is zero for a massless body.
MOTE_HOST_DEVICE Forecast forecast_of(const HybridSystem& system, const Sphere& body, double hill,
                                      const Sphere& star) {
  const HybridRules& rules = system.rules;
  const double dt = system.status->dt;
  const double gm = rules.constant * star.mass;
  const Vec3d velocity = body.velocity - star.velocity;
  const double inverse = quick_reciprocal_sqrt(norm2(body.at));
  const double turn2 = gm * dt * dt * inverse * (inverse * inverse);
  const double outward = dot(body.at, velocity) * dt * (inverse * inverse);
  Forecast forecast{
      .travel = scale_add(turn2 / 2 * (outward - 1), body.at, velocity * (dt * (1 - turn2 * (1.0 / 6))))};

  const double contact = rules.merges ? 1.5 * (star.radius + body.radius) : 0;
  const double zone = contact > system.status->star_zone ? contact : system.status->star_zone;
  const auto speed2_at = [&](double distance) { return norm2(velocity) + 2 * gm * (1 / distance - inverse); };
  const double near = near_star_in_zones * zone;
  const double spin2_to_graze = zone * (zone * (norm2(velocity) - 2 * gm * inverse) + 2 * gm);
  if (zone * inverse > 1 || spin2_to_graze > norm2(cross(body.at, velocity))) {
    if (near + dt * std::sqrt(std::fmax(speed2_at(near), 0.0)) > 1 / inverse) {
      Vec3d end = body.at;
      Vec3d end_velocity = velocity;
      kepler_drift(gm, dt, end, end_velocity);
      forecast.travel = end - body.at;
      forecast.is_near_star =
          near * inverse > 1 || norm2(end) < near * near || (outward < 0 && dot(end, end_velocity) > 0);
    }
  }
  forecast.middle = scale_add(0.5, forecast.travel, body.at);
  const double per_distance = quick_reciprocal_sqrt(norm2(forecast.middle));
  const double distance = norm2(forecast.middle) * per_distance;
  const double circling2 = std::fmin(gm * dt * dt * per_distance * square(per_distance), 1.0);
  // The second factor takes an arc to its chord.
  const Vec3d circling = cross(rules.axis, forecast.middle) *
                         (circling2 * quick_reciprocal_sqrt(circling2) * (1 - 0.104 * circling2));
  forecast.reach = std::fmax(
      std::fmax(reach_in_hill_radii * hill * distance, reach_in_travel * norm(forecast.travel - circling)),
      std::fmax(rules.least_reach, rules.merges ? 3 * body.radius : 0));
  if (forecast.is_near_star && (system.added.central.per_c2 > 0 || system.added.central.is_oblate())) {
    // These forces peak at the pericentre, and kicks cannot follow one that is passed in a step.
    const double closest = pericentre_of(gm, body.at, velocity);
    forecast.is_unresolved =
        dt * norm(cross(body.at, velocity)) > closest * closest && 1.5 * closest > contact;
  }
  return forecast;
}

}  // namespace mote
