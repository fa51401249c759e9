#include "sim/forces/pair/tail_correction.hpp"

#include <numbers>

namespace mote {

TailCorrection::TailCorrection(const Particles& particles, const PairConfig& config, const PairTable& table,
                               std::span<const System> replicas)
    : particles_(particles) {
  if (!config.tail) return;
  for (const System& system : replicas) tails_.push_back(tail_of(table, system));
}

TailCorrection::Tail TailCorrection::tail_of(const PairTable& table, const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  Tail tail{std::vector<double>(table.types)};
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
    }
    tail.energy += static_cast<double>(counts[a]) * tail.energy_by_type[a];
  }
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
