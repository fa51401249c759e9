// A belt or disc of small bodies. Its primary is known only once the earlier parts are placed, so the orbits
// are made for G M = 1 about the origin, and PartPlacer scales and moves them.
#include "sim/base/orbital_elements.hpp"
#include "sim/base/rotation.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// Returns the semi-major axis within which this share of the bodies lies.
double axis_at(const BeltConfig& belt, double share) {
  const double power = 2 - belt.slope;
  const double span = std::log(belt.outer / belt.inner);
  return belt.inner *
         std::exp(power == 0 ? share * span : std::log1p(share * std::expm1(power * span)) / power);
}

/// Rayleigh's distribution, cut off at `most`.
double rayleigh(double root_mean_square, double most, uint32_t word) {
  if (root_mean_square == 0) return 0;
  return root_mean_square *
         std::sqrt(-std::log1p(uniform<double>(word) * std::expm1(-square(most / root_mean_square))));
}

}  // namespace

Structure build_belt(const BeltConfig& belt, const GravitySetting& setting) {
  check_particle_count(static_cast<double>(belt.count));
  const double mass = belt.mass / static_cast<double>(belt.count);
  Structure part;
  part.labels.push_back(parse_type_label("belt"));
  part.label.assign(belt.count, 0);
  part.mass.assign(belt.count, mass);
  if (belt.density) part.radius.assign(belt.count, std::cbrt(3 * mass / (4 * half_turn * *belt.density)));
  part.position.resize(belt.count);
  part.velocity.resize(belt.count);
#pragma omp parallel for if (belt.count > 10000)
  for (int64_t i = 0; i < belt.count; ++i) {
    const RandomWords shape = setting.random.words(RandomPurpose::radii, static_cast<uint32_t>(i));
    const RandomWords turns = setting.random.words(RandomPurpose::directions, static_cast<uint32_t>(i));
    const auto angle = [&](int k) { return 2 * half_turn * uniform<double>(turns.at(k)); };
    const double e = rayleigh(belt.e, 1, shape[1]);
    const RelativeState state =
        state_of({.pericentre = axis_at(belt, uniform<double>(shape[0])) * (1 - e),
                  .e = e,
                  .inclination = rayleigh(radians_of(belt.inclination), half_turn, shape[2]),
                  .node = angle(0),
                  .argument = angle(1),
                  .true_anomaly = true_anomaly_of(angle(2), e)},
                 1);
    part.position[i] = state.position;
    part.velocity[i] = state.velocity;
  }
  return part;
}

}  // namespace mote
