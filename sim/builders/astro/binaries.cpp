// Primordial binaries. A builder's stars are in random order, so neighbours in it are paired at random.
#include "sim/base/orbital_elements.hpp"
#include "sim/builders/parts/builders.hpp"

namespace mote {

void pair_into_binaries(Structure& part, const BinariesConfig& binaries, const GravitySetting& setting) {
  const auto pairs = std::min<size_t>(std::llround(binaries.fraction * static_cast<double>(part.size()) / 2),
                                      part.size() / 2);
  for (size_t pair = 0; pair < pairs; ++pair) {
    const RandomWords shape =
        setting.random.for_component(0).words(RandomPurpose::elements, static_cast<uint32_t>(pair));
    const RandomWords turns =
        setting.random.for_component(1).words(RandomPurpose::elements, static_cast<uint32_t>(pair));
    const auto angle = [&](int k) { return 2 * half_turn * uniform<double>(turns.at(k)); };
    const double axis = binaries.min * std::pow(binaries.max / binaries.min, uniform<double>(shape[0]));
    const double e = binaries.e.value_or(std::sqrt(uniform<double>(shape[1])));
    const size_t first = 2 * pair;
    const size_t second = first + 1;
    const double mass = part.mass[first] + part.mass[second];
    const RelativeState orbit = state_of({.pericentre = axis * (1 - e),
                                          .e = e,
                                          .inclination = std::acos(2 * uniform<double>(shape[2]) - 1),
                                          .node = angle(0),
                                          .argument = angle(1),
                                          .true_anomaly = true_anomaly_of(angle(2), e)},
                                         setting.constant * mass);
    // The pair's centre of mass takes the first star's place, which is as likely as any other.
    part.position[first] -= orbit.position * (part.mass[second] / mass);
    part.velocity[first] -= orbit.velocity * (part.mass[second] / mass);
    part.position[second] = part.position[first] + orbit.position;
    part.velocity[second] = part.velocity[first] + orbit.velocity;
  }
  remove_mean(part.position, part.mass);
  remove_mean(part.velocity, part.mass);
}

}  // namespace mote
