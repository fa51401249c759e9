#include "sim/builders/parts/topology_types.hpp"
#include <fmt/format.h>
#include <set>
#include "kernels/core/errors.hpp"
#include "sim/model/pair_hint.hpp"

namespace mote {

void rename_types(Structure& part, const std::string& ending) {
  for (TypeLabel& label : part.labels) label.name += ending;
  for (Coefficients::Row& row : part.pair_coefficients.rows) {
    for (std::string& type : row.types) type += ending;
  }
}

/// Returns the pairs of unlike types that a topology lists.
static std::set<std::pair<std::string, std::string>> listed_pairs_of(const Structure& part) {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const Coefficients::Row& row : part.pair_coefficients.rows) {
    if (row.types.front() != row.types.back() && PairHint(row.style).states_mixing)
      pairs.insert(std::minmax(row.types.front(), row.types.back()));
  }
  return pairs;
}

static void check_pairs_between(const Structure& part, size_t index, const Structure& other,
                                size_t other_index) {
  std::set<std::string> types;
  for (const TypeLabel& label : other.labels) types.insert(label.name);
  for (const std::string& type : part.types_with_unlisted_pairs) {
    if (!types.contains(type)) continue;
    throw KeyError("system", fmt::format("the force field of part {} has its own Lennard-Jones pairs with "
                                         "the type {}, which only part {} has; put both in one topology",
                                         index, type, other_index));
  }
  const auto others = listed_pairs_of(other);
  for (const auto& pair : listed_pairs_of(part)) {
    if (!types.contains(pair.first) || !types.contains(pair.second) || others.contains(pair)) continue;
    throw KeyError("system", fmt::format("the types {} and {} have their own Lennard-Jones pair in part {}, "
                                         "but not in part {}; give one of them separate_types: true",
                                         pair.first, pair.second, index, other_index));
  }
}

void check_pairs_survive_joining(std::span<const Structure> parts) {
  for (size_t index = 0; index < parts.size(); ++index) {
    for (size_t other = 0; other < parts.size(); ++other) {
      if (other != index) check_pairs_between(parts[index], index, parts[other], other);
    }
  }
}

}  // namespace mote
