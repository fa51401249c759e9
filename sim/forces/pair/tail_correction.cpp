#include "sim/forces/pair/tail_correction.hpp"

#include <map>
#include <numbers>
#include "sim/forces/pair/vdw_switches.hpp"

namespace mote {

/// Returns the integral, out to the cutoff, of r^2 times what the switch takes from this potential.
static double switched_away(const PairConfig& config, double cutoff, LennardJones<double> plain) {
  const double from = config.switch_from.value();
  const auto lost = [&](double r) {
    const double r2 = r * r;
    return plain(r2).energy -
           (config.has_vdw_switch()
                ? vdw_switch_of<double>(config, cutoff)(plain, r2, 1 / r)
                : Smoothed<LennardJones<double>, double>{square(cutoff), 0, 0, square(from), plain}(r2, true))
               .energy;
  };
  // Simpson's rule serves above the switch's start, and below it the loss is a constant.
  constexpr int intervals = 200;
  const double step = (cutoff - from) / intervals;
  double sum = 0;
  for (int k = 0; k <= intervals; ++k)
    sum += (k % intervals == 0 ? 1 : k % 2 == 1 ? 4 : 2) * square(from + k * step) * lost(from + k * step);
  return sum * step / 3 + lost(from) * std::pow(from, 3) / 3;
}

TailCorrection::TailCorrection(const Particles& particles, const PairConfig& config, const PairTable& table,
                               std::span<const System> replicas)
    : particles_(particles) {
  if (!config.tail) return;
  for (const System& system : replicas) tails_.push_back(tail_of(config, table, system));
}

TailCorrection::Tail TailCorrection::tail_of(const PairConfig& config, const PairTable& table,
                                             const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  Tail tail{std::vector<double>(table.types)};
  // For each cutoff, these are the integrals for a unit of repulsion and of attraction.
  std::map<double, std::pair<double, double>> switched;
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b < table.types; ++b) {
      const double cutoff = table.pairs[table.index(a, b)].cutoff;
      if (cutoff == 0) continue;
      const auto [epsilon, sigma] = table.first_vdw(a, b);
      const double s3 = std::pow(sigma / cutoff, 3);
      const double s9 = s3 * s3 * s3;
      const double weight = std::numbers::pi * static_cast<double>(counts[b]) * epsilon * std::pow(sigma, 3);
      tail.energy_by_type[a] += 8.0 / 3 * weight * (s9 / 3 - s3);
      tail.virial += static_cast<double>(counts[a]) * 16 * weight * (2 * s9 / 3 - s3);
      if (!config.switch_from) continue;
      if (!switched.contains(cutoff))
        switched[cutoff] = {switched_away(config, cutoff, {1, 0}), switched_away(config, cutoff, {0, 1})};
      const auto pair = LennardJones<double>::with(epsilon, sigma);
      tail.energy_by_type[a] +=
          2 * std::numbers::pi * static_cast<double>(counts[b]) *
          (pair.repulsion * switched[cutoff].first + pair.attraction * switched[cutoff].second);
    }
    tail.energy += static_cast<double>(counts[a]) * tail.energy_by_type[a];
  }
  // A switched potential has no step, so its pressure is the slope of its energy in the volume.
  if (config.switch_from) tail.virial = 3 * tail.energy;
  return tail;
}

void TailCorrection::add_totals(std::span<ForceTotals> replicas) const {
  for (size_t replica = 0; replica < tails_.size(); ++replica) {
    replicas[replica].add("tail", {tails_[replica].energy / volume(replica)});
    replicas[replica].tail_virial += tails_[replica].virial / volume(replica);
  }
}

std::vector<double> TailCorrection::energies_by_type() const {
  std::vector<double> by_type;
  for (size_t replica = 0; replica < tails_.size(); ++replica) {
    for (const double energy : tails_[replica].energy_by_type) by_type.push_back(energy / volume(replica));
  }
  return by_type;
}

}  // namespace mote
