// A pair term's parameters for every two types, however the deck or its data file gave them.
#pragma once

#include "sim/parameters/file_pairs.hpp"

namespace mote {

struct PairTable {
  struct Pair {
    double cutoff = 0;  ///< Zero if the two do not interact.
    bool mixed = false;
    const PairTableFile::Table* table = nullptr;
    double epsilon14 = 0, sigma14 = 0;  ///< Lennard-Jones's, for the ends of CHARMM dihedrals.
  };

  int32_t types = 0;
  size_t parameters = 0;
  std::vector<Pair> pairs;   ///< types x types
  std::vector<Ramp> values;  ///< `parameters` for each.
  double cutoff = 0;         ///< The longest in use.
  /// This is the most doubtful origin among the mixed types for which the mixing rule matters.
  PairOrigin mixed_origin = PairOrigin::settled;
  Mixing mixing = Mixing::arithmetic;

  size_t index(int32_t a, int32_t b) const { return static_cast<size_t>(a) * types + b; }
  std::span<const Ramp> values_of(size_t pair) const {
    return std::span(values).subspan(pair * parameters, parameters);
  }
  /// Epsilon and sigma as a stage begins, for a style that has them.
  std::pair<double, double> first_vdw(int32_t a, int32_t b) const {
    return {values_of(index(a, b))[0].from, values_of(index(a, b))[1].from};
  }
  std::vector<double> values_at(size_t pair, double share) const;
  bool changes() const;
};

/// "forces.lj", say.
std::string key_of(const PairConfig& config);

/// Needs no device. Throws KeyError for whatever would keep the term from running on this system.
PairTable resolve_pairs(const PairConfig& config, const System& system);

inline constexpr double wca_cutoff_in_sigmas = 1.122462048309373;

/// Returns the cutoff of a Lennard-Jones table's interacting pairs, if they all have the same.
inline std::optional<double> shared_cutoff(const PairTable& table) {
  std::optional<double> shared;
  for (size_t pair = 0; pair < table.pairs.size(); ++pair) {
    const double cutoff = table.pairs[pair].cutoff;
    if (cutoff == 0 || table.values_of(pair)[0].from == 0) continue;
    if (cutoff != shared.value_or(cutoff)) return std::nullopt;
    shared = cutoff;
  }
  return shared;
}

}  // namespace mote
