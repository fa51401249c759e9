// Sampling after Aarseth, Henon & Wielen (1974).
#include <numeric>

#include "kernels/physics/random.hpp"
#include "sim/builders/builders.hpp"

namespace mote {
namespace {

/// The outermost thousandth of the mass, beyond 38.7 scale radii, would only make stray bodies.
constexpr double sampled_mass = 0.999;

Vec3d direction(uint32_t polar, uint32_t azimuthal) {
  const double z = 2 * uniform<double>(polar) - 1;
  const double angle = 2 * std::numbers::pi * uniform<double>(azimuthal);
  const double sideways = std::sqrt(1 - z * z);
  return {sideways * std::cos(angle), sideways * std::sin(angle), z};
}

/// A speed over the escape speed, by rejection from q^2 (1 - q^2)^(7/2), whose peak is below 0.1.
double speed_fraction(PartRandom random, uint32_t body) {
  for (uint64_t attempt = 0;; ++attempt) {
    const RandomWords words =
        random_words(random.seed, RandomPurpose::speeds, attempt << 32 | random.part, body);
    const auto q = uniform<double>(words[0]);
    if (0.1 * uniform<double>(words[1]) < q * q * std::pow(1 - q * q, 3.5)) return q;
  }
}

/// dN/dm ~ m^-2.35 between 1 and `range`.
double salpeter_mass(double range, uint32_t word) {
  constexpr double power = -1.35;
  return std::pow(1 + uniform<double>(word) * (std::pow(range, power) - 1), 1 / power);
}

}  // namespace

Structure build_plummer(const PlummerConfig& plummer, double gravitational_constant, PartRandom random) {
  check_particle_count(static_cast<double>(plummer.count));
  const double total_mass = plummer.mass.value();
  const double scale = plummer.scale.value();
  const double speed_unit = std::sqrt(gravitational_constant * total_mass / scale);

  Structure part;
  part.position.resize(plummer.count);
  part.velocity.resize(plummer.count);
  part.mass.resize(plummer.count);
#pragma omp parallel for if (plummer.count > 10000)
  for (int64_t i = 0; i < plummer.count; ++i) {
    const auto body = static_cast<uint32_t>(i);
    const auto draw = [&](RandomPurpose purpose) {
      return random_words(random.seed, purpose, random.part, body);
    };
    const double enclosed = sampled_mass * uniform<double>(draw(RandomPurpose::radii)[0]);
    const double radius = 1 / std::sqrt(std::pow(enclosed, -2.0 / 3) - 1);
    const double escape_speed = std::numbers::sqrt2 * std::pow(1 + radius * radius, -0.25);
    const RandomWords angles = draw(RandomPurpose::directions);
    part.position[i] = direction(angles[0], angles[1]) * (radius * scale);
    part.velocity[i] =
        direction(angles[2], angles[3]) * (speed_fraction(random, body) * escape_speed * speed_unit);
    part.mass[i] = plummer.masses ? salpeter_mass(plummer.masses->range, draw(RandomPurpose::masses)[0]) : 1;
  }
  const double drawn_mass = std::accumulate(part.mass.begin(), part.mass.end(), 0.0);
  for (double& mass : part.mass) mass *= total_mass / drawn_mass;
  remove_mean(part.position, part.mass);
  remove_mean(part.velocity, part.mass);
  return part;
}

}  // namespace mote
