// King (1966): f ~ exp(binding energy / sigma^2) - 1. The table has sigma, G and the core radius equal to 1.
#include "sim/builders/astro/isotropic_sphere.hpp"
#include "sim/builders/astro/mass_function.hpp"

namespace mote {
namespace {

/// The density, in any unit, where the potential lies `depth` below its tidal value.
double king_density(double depth) {
  if (depth <= 0) return 0;
  return std::max(0.0, std::exp(depth) * std::erf(std::sqrt(depth)) -
                           std::sqrt(4 * depth / std::numbers::pi) * (1 + 2 * depth / 3));
}

/// Poisson's equation, by classical Runge-Kutta steps in ln(r) from the uniform core to the tidal radius.
SphereTable king_table(double w0) {
  const double central_density = king_density(w0);
  // A state is (radius, enclosed mass, climb).
  const auto rate = [&](Vec3d at) {
    return Vec3d{at.x, 9 * at.x * at.x * at.x * king_density(w0 - at.z) / central_density, at.y / at.x};
  };
  SphereTable table;
  const auto record = [&](Vec3d at) {
    table.radius.push_back(at.x);
    table.enclosed.push_back(at.y);
    table.climb.push_back(at.z);
    table.distribution.push_back(std::expm1(w0 - at.z));
  };
  constexpr double step = 0.01;
  constexpr double start = 1e-4;
  Vec3d state{start, 3 * start * start * start, 1.5 * start * start};
  while (state.z < w0) {
    record(state);
    const Vec3d first = rate(state);
    const Vec3d second = rate(state + first * (step / 2));
    const Vec3d third = rate(state + second * (step / 2));
    state += (first + (second + third) * 2 + rate(state + third * step)) * (step / 6);
  }
  // The last step holds next to no mass, so the potential there is a point's.
  record({1 / (1 / state.x + (state.z - w0) / state.y), state.y, w0});
  return table;
}

/// The deck's length over the table's.
double king_length_unit(const KingConfig& king, const SphereTable& table) {
  const std::vector<double>& radius = table.radius;
  const std::vector<double>& enclosed = table.enclosed;
  if (king.tidal_radius) return *king.tidal_radius / radius.back();
  if (king.half_mass_radius) {
    const double half = enclosed.back() / 2;
    const size_t i = std::lower_bound(enclosed.begin(), enclosed.end(), half) - enclosed.begin();
    const double fraction = (half - enclosed[i - 1]) / (enclosed[i] - enclosed[i - 1]);
    return *king.half_mass_radius / std::lerp(radius[i - 1], radius[i], fraction);
  }
  // Henon's units make the virial radius, G M^2 / (2 |W|), one.
  double binding = 0;
  for (size_t i = 1; i < radius.size(); ++i) {
    binding += (square(enclosed[i]) - square(enclosed[i - 1])) / (radius[i] + radius[i - 1]);
  }
  return 2 * binding / square(enclosed.back());
}

}  // namespace

Structure build_king(const KingConfig& king, const GravitySetting& setting) {
  check_particle_count(static_cast<double>(king.count));
  Structure part;
  part.mass = draw_masses(king, setting);
  const double total_mass = scale_masses(part.mass, king.mass);
  SphereTable table = king_table(king.w0);
  const double length_unit = king_length_unit(king, table);
  const double speed_unit = std::sqrt(setting.constant * total_mass / (table.enclosed.back() * length_unit));
  const SphereSampler sampler(std::move(table), 1, setting.random);

  part.position.resize(king.count);
  part.velocity.resize(king.count);
#pragma omp parallel for if (king.count > 10000)
  for (int64_t i = 0; i < king.count; ++i) {
    const RelativeState body = sampler(static_cast<uint32_t>(i));
    part.position[i] = body.position * length_unit;
    part.velocity[i] = body.velocity * speed_unit;
  }
  remove_mean(part.position, part.mass);
  remove_mean(part.velocity, part.mass);
  return part;
}

}  // namespace mote
