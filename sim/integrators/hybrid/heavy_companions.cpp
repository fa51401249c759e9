#include "sim/integrators/hybrid/heavy_companions.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/hybrid/forecast.hpp"
#include "sim/base/vectors.hpp"

namespace mote {
namespace {

struct CentralOrbit {
  int32_t body;
  double share;   ///< Of the central mass.
  double size;    ///< The semi-major axis, or the distance if it is unbound.
  double rate;    ///< The mean motion, or zero.
  double recoil;  ///< The central body's speed about their centre of mass.
};

/// Returns the rate at which the companions truly turn an orbit, by their quadrupoles.
double true_precession(const CentralOrbit& own, std::span<const CentralOrbit> companions) {
  double sum = 0;
  for (const CentralOrbit& other : companions) {
    const double ratio = own.size / other.size;
    if (other.body != own.body)
      sum += other.share * (ratio < 1 ? ratio * ratio * ratio : 1 / (ratio * ratio));
  }
  return 0.75 * own.rate * sum;
}

}  // namespace

std::optional<std::string> harm_of_companions(const System& system, const State& state, double constant,
                                              double dt, double duration) {
  constexpr double most_radians = 0.05;
  constexpr double most_share_of_true = 0.05;
  std::vector<int32_t> heaviest(system.size());
  std::iota(heaviest.begin(), heaviest.end(), 0);
  const auto kept = std::min<size_t>(heaviest.size(), 9);
  std::partial_sort(
      heaviest.begin(), heaviest.begin() + static_cast<ptrdiff_t>(kept), heaviest.end(),
      [&](int32_t i, int32_t j) { return std::pair(-system.mass[i], i) < std::pair(-system.mass[j], j); });
  heaviest.resize(kept);
  const int32_t star = heaviest.front();
  const auto orbit_of = [&](int32_t body) {
    const double gm = constant * (system.mass[star] + system.mass[body]);
    const double distance = norm(state.position[body] - state.position[star]);
    const double per_axis = 2 / distance - norm2(state.velocity[body] - state.velocity[star]) / gm;
    const double size = per_axis > 0 ? 1 / per_axis : distance;
    const double speed = std::sqrt(gm / size);
    const double share = system.mass[body] / system.mass[star];
    return CentralOrbit{body, share, size, per_axis > 0 ? speed / size : 0, speed * share / (1 + share)};
  };
  const std::vector<CentralOrbit> companions = mapped(std::span(heaviest).subspan(1), orbit_of);

  for (const CentralOrbit& own : companions) {
    if (own.share < 0.01 || own.rate * dt <= radians_in_zone || system.size() == 2) continue;
    return fmt::format(
        "body {} is a heavy companion, and goes round by {:.2g} radians in one step, so the other bodies "
        "would miss its changing pull. Take integrator: ias15, or a dt below {:.2g}",
        system.id[own.body], own.rate * dt, 0.95 * radians_in_zone / own.rate);
  }
  double worst = 1;
  std::optional<std::string> harm;
  for (int32_t body = 0; body < system.size(); ++body) {
    if (body == star) continue;
    const CentralOrbit own = orbit_of(body);
    // An orbit in the star's zone is followed exactly.
    if (own.rate * dt > radians_in_zone) continue;
    double recoil2 = 0;
    for (const CentralOrbit& other : companions) recoil2 += other.body != body ? square(other.recoil) : 0;
    const double radians = own.rate * duration * square(dt / own.size) * recoil2 / 16;
    if (radians <= most_radians) continue;
    const double excess =
        radians / std::max(most_radians, most_share_of_true * true_precession(own, companions) * duration);
    if (excess <= worst) continue;
    worst = excess;
    harm = fmt::format(
        "the central body's recoil from its companions is large, so over this stage the step would turn the "
        "orbit of body {} by {:.2g} radians. Take integrator: ias15, or a dt below {:.2g}",
        system.id[body], radians, 0.95 * dt / std::sqrt(excess));
  }
  return harm;
}

}  // namespace mote
