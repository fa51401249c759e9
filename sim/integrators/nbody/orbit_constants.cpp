#include "sim/integrators/nbody/orbit_constants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "sim/config/term_kind.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

/// A root of the sum of the Legendre polynomials P7 and P8, moved from [-1, 1] to [0, 1].
long double root_near(long double x) {
  for (int turn = 0; turn < 20; ++turn) {
    std::array<long double, radau_stages + 2> p = {1, x};
    for (int n = 1; n <= radau_stages; ++n)
      p.at(n + 1) = ((2 * n + 1) * x * p.at(n) - n * p.at(n - 1)) / (n + 1);
    x -= (p[radau_stages] + p[radau_stages + 1]) * (1 - x) /
         ((radau_stages + 1) * (p[radau_stages] - p[radau_stages + 1]));
  }
  return (x + 1) / 2;
}

/// A mass goes by its semi-major axis, and one that is only passing goes last. A massless body goes by its
/// pericentre, since its drift should be about no mass that it passes inside of.
double size_of_orbit(Vec3d at, Vec3d moving, double mu, bool has_mass) {
  const double per_axis = 2 / norm(at) - norm2(moving) / mu;
  if (has_mass) return per_axis > 0 ? 1 / per_axis : INFINITY;
  const double rectum = norm2(cross(at, moving)) / mu;
  return rectum / (1 + std::sqrt(std::fmax(1 - rectum * per_axis, 0.0)));
}

}  // namespace

Radau make_radau() {
  Radau radau;
  std::array<long double, radau_stages + 1> nodes{};
  for (int n = 1; n <= radau_stages; ++n)
    nodes.at(n) = root_near(-std::cos(2 * std::numbers::pi * n / (2 * radau_stages + 1)));
  std::array<long double, radau_stages> newton = {1};
  std::array<long double, radau_stages> power = {1};
  for (int k = 0; k < radau_stages; ++k) {
    std::copy(newton.begin(), newton.end(), radau.b_from_g.at(k).begin());
    std::copy(power.begin(), power.end(), radau.g_from_b.at(k).begin());
    for (int j = radau_stages - 1; j >= 0; --j) {
      newton.at(j) = (j > 0 ? newton.at(j - 1) : 0) - nodes.at(k + 1) * newton.at(j);
      power.at(j) = (j > 0 ? power.at(j - 1) : 0) + nodes.at(j + 1) * power.at(j);
    }
  }
  for (int n = 0; n <= radau_stages; ++n) {
    radau.h.at(n) = static_cast<double>(nodes.at(n));
    for (int k = 0; k < n; ++k) radau.gap.at(n).at(k) = static_cast<double>(nodes.at(n) - nodes.at(k));
  }
  return radau;
}

Ias15Settings ias15_settings(const StageConfig& stage) {
  return {std::pow(5040 * stage.epsilon.value(), 1.0 / 7), stage.dt.value_or(INFINITY)};
}

std::vector<int32_t> jacobi_order(std::span<const double> masses, const State& state, double constant) {
  const auto central = static_cast<int32_t>(std::ranges::max_element(masses) - masses.begin());
  std::vector<std::pair<double, int32_t>> others;
  others.reserve(masses.size());
  for (int32_t tag = 0; tag < std::ssize(masses); ++tag) {
    if (tag != central) others.emplace_back(norm2(state.position[tag] - state.position[central]), tag);
  }
  std::ranges::sort(others);
  // Each orbit is taken about all that is nearer now, or a binary's motion would distort those around it.
  double mass = masses[central];
  Vec3d center = state.position[central];
  Vec3d drift = state.velocity[central];
  for (auto& [size, tag] : others) {
    const Vec3d at = state.position[tag] - center;
    const Vec3d moving = state.velocity[tag] - drift;
    mass += masses[tag];
    size = size_of_orbit(at, moving, constant * mass, masses[tag] > 0);
    center = scale_add(masses[tag] / mass, at, center);
    drift = scale_add(masses[tag] / mass, moving, drift);
  }
  std::ranges::sort(others);
  std::vector<int32_t> order = {central};
  for (const auto& [size, tag] : others) order.push_back(tag);
  return order;
}

void keep_jacobi_order(Archive& archive, std::span<int32_t> order) {
  const std::string name = "whfast/order";
  if (!archive.restoring()) {
    if (!std::ranges::is_sorted(order)) archive.put(name, std::vector(order.begin(), order.end()));
    return;
  }
  std::iota(order.begin(), order.end(), 0);
  if (!archive.has(name)) return;
  const std::vector<int32_t>& saved = archive.array<int32_t>(name, order.size());
  std::vector<int32_t> sorted = saved;
  std::ranges::sort(sorted);
  if (!std::ranges::equal(sorted, order)) Archive::fail(name);
  std::ranges::copy(saved, order.begin());
}

std::vector<JacobiMass> jacobi_masses(const System& system, std::span<const int32_t> order, double constant) {
  std::vector<JacobiMass> masses;
  masses.reserve(order.size());
  double total = 0;
  for (const int32_t tag : order) {
    total += constant * system.mass[tag];
    masses.push_back({total, constant * system.mass[tag] / total});
  }
  return masses;
}

ResolutionRules resolution_rules(const Config& config, const StageConfig& stage, const System& system) {
  const Softenings softenings(config.forces.gravity, system);
  return {!stage.allow_unresolved.value_or(false),
          softenings.distinct.back() > 0 || kinds_in(config.forces_of(stage)).size() > 1,
          square(softenings.distinct.front()), stage.until ? stage.until->encounter.value_or(0) : 0};
}

StageAccuracy::Unresolved describe_unresolved(const StopEvent& seen, std::span<const int32_t> order,
                                              const System& system, double constant) {
  const int32_t body = order[seen.body];
  const int32_t other = order[seen.other];
  const std::array ids = {system.id[std::min(body, other)], system.id[std::max(body, other)]};
  const double radian =
      std::sqrt(std::pow(seen.value, 3) / (constant * (system.mass[body] + system.mass[other])));
  const std::string pair = fmt::format("bodies {} and {}", ids[0], ids[1]);
  std::string text =
      fmt::format("{} have a close encounter, at {:.3g}, which whfast cannot follow", pair, seen.value);
  if (seen.kind == StopEvent::Kind::moon) {
    text = fmt::format("{} orbit each other {:.3g} apart, and whfast needs a dt below {:.2g} for such a moon",
                       pair, seen.value, 0.1 * radian);
  } else if (seen.kind == StopEvent::Kind::pericentre) {
    text = fmt::format("{} pass a pericentre of {:.3g}, for which whfast needs a dt below {:.2g}", pair,
                       seen.value, 0.25 * radian);
  }
  return {ids, text};
}

std::array<std::vector<double>, 2> first_tangent(const MegnoConfig& config, const System& system,
                                                 std::span<const int32_t> order) {
  std::array<std::vector<double>, 2> parts;
  double length2 = 0;
  for (const int32_t tag : order) {
    for (int k = 0; k < 6; ++k) {
      // Sines of squares share no symmetry with any orbit.
      const double value = config.displace ? (k == 0 && system.id[tag] == config.displace ? 1 : 0)
                                           : std::sin(square(6.0 * tag + k + 1));
      length2 += square(parts.at(k / 3).emplace_back(value));
    }
  }
  for (std::vector<double>& part : parts) {
    for (double& value : part) value /= std::sqrt(length2);
  }
  return parts;
}

Named<double> megno_values(const MegnoState& state) {
  return {{"megno", state.shown.megno()}, {"log_growth", state.shown.log_growth}};
}

void keep_megno(Archive& archive, MegnoState& state) {
  for (const auto& [prefix, sums] :
       {std::pair{std::string("megno/"), &state.at_step}, {"megno/shown_", &state.shown}}) {
    archive.keep(prefix + "time", sums->time);
    archive.keep(prefix + "log_growth", sums->log_growth);
    archive.keep(prefix + "growth_integral", sums->growth_integral);
    archive.keep(prefix + "y", sums->y);
    archive.keep(prefix + "y_integral", sums->y_integral);
  }
}

void keep_crowding(Archive& archive, Crowding& crowding) {
  const std::string name = "whfast/crowding";
  if (!archive.restoring()) return archive.put(name, static_cast<int64_t>(crowding));
  const auto saved = archive.get<int64_t>(name);
  if (saved < 0 || saved > static_cast<int64_t>(Crowding::calm)) Archive::fail(name);
  crowding = static_cast<Crowding>(saved);
}

}  // namespace mote
