// What a data file's Pair Coeffs mean to one pair term.
#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Where a type's coefficients come from, which decides whether the default rule may mix them.
enum class PairOrigin { settled, unnamed_style, geometric_style };

struct FilePair {
  int32_t first = 0, second = 0;
  PairEntryConfig entry;
  PairOrigin origin = PairOrigin::settled;
  bool is_for_another_term = false;  ///< Then this one must not mix the pair either.
};

/// Visits the term's rows for the pairs of types that it wants. Throws InputError for one that is in doubt.
void for_each_file_pair(const PairConfig& config, const System& system,
                        const std::function<bool(int32_t, int32_t)>& is_wanted,
                        const std::function<void(const FilePair&)>& visit);

}  // namespace mote
