// Sampling after Aarseth, Henon & Wielen (1974).
#include "kernels/math/random.hpp"
#include "sim/builders/astro/mass_function.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/sampling.hpp"

namespace mote {
namespace {

/// A speed over the escape speed, by rejection from q^2 (1 - q^2)^(7/2), whose peak is below 0.1.
double speed_fraction(PartRandom random, uint32_t body) {
  for (uint32_t attempt = 0;; ++attempt) {
    const RandomWords words = random.for_component(attempt).words(RandomPurpose::speeds, body);
    const auto q = uniform<double>(words[0]);
    if (0.1 * uniform<double>(words[1]) < q * q * std::pow(1 - q * q, 3.5)) return q;
  }
}

}  // namespace

Structure build_plummer(const PlummerConfig& plummer, const GravitySetting& setting) {
  check_particle_count(static_cast<double>(plummer.count));
  const PartRandom random = setting.random;
  Structure part;
  part.mass = draw_masses(plummer, setting);
  const double total_mass = scale_masses(part.mass, plummer.mass);
  const double scale = plummer.scale.value();
  const double speed_unit = std::sqrt(setting.constant * total_mass / scale);

  part.position.resize(plummer.count);
  part.velocity.resize(plummer.count);
#pragma omp parallel for if (plummer.count > 10000)
  for (int64_t i = 0; i < plummer.count; ++i) {
    const auto body = static_cast<uint32_t>(i);
    const double enclosed = sampled_mass_share * uniform<double>(random.words(RandomPurpose::radii, body)[0]);
    const double radius = 1 / std::sqrt(std::pow(enclosed, -2.0 / 3) - 1);
    const double escape_speed = std::numbers::sqrt2 * std::pow(1 + radius * radius, -0.25);
    const RandomWords angles = random.words(RandomPurpose::directions, body);
    part.position[i] = random_direction(angles[0], angles[1]) * (radius * scale);
    part.velocity[i] =
        random_direction(angles[2], angles[3]) * (speed_fraction(random, body) * escape_speed * speed_unit);
  }
  remove_mean(part.position, part.mass);
  remove_mean(part.velocity, part.mass);
  return part;
}

}  // namespace mote
