#include "sim/parameters/special_pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace mote {

ListedPairs::ListedPairs(const Topology& topology) {
  const BondedList& list = topology.named(special_pair_kind);
  std::map<std::string_view, const Coefficients::Row*> rows;
  for (const Coefficients::Row& row : list.coefficients.rows) rows[row.types.front()] = &row;
  const auto row_of_type = mapped(list.type_names, [&](const std::string& type) { return rows[type]; });
  // Of a pair that is listed twice, the later entry counts.
  for (size_t pair = list.size(); pair-- > 0;) {
    const Coefficients::Row* row = row_of_type[list.type[pair]];
    if (row == nullptr || row->values.size() != 2)
      throw KeyError(
          "system",
          fmt::format(
              "special pairs of type {} have no factors; of a run's files, only checkpoint.h5 keeps them",
              list.type_names[list.type[pair]]));
    for (const int end : {0, 1})
      entries.push_back({{list[pair][end], list[pair][1 - end]}, {row->values[0], row->values[1]}});
  }
  std::ranges::stable_sort(entries, {}, &Entry::first);
  entries.erase(std::unique(entries.begin(), entries.end(),
                            [](const Entry& a, const Entry& b) { return a.first == b.first; }),
                entries.end());
}

std::vector<std::vector<int32_t>> bonded_neighbors(const System& system) {
  const BondedList& bonds = system.topology.bonds;
  std::vector<std::vector<int32_t>> bonded(system.size());
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (const int end : {0, 1}) bonded[bonds[bond][end]].push_back(bonds[bond][1 - end]);
  }
  return bonded;
}

void for_each_special_pair(const System& system, const SpecialConfig& special, int deepest,
                           const std::function<void(int32_t, int32_t, PairFactors)>& visit) {
  const std::vector<ListedPairs::Entry> listed = ListedPairs(system.topology).entries;
  if (system.topology.bonds.size() == 0 && listed.empty()) return;
  auto next_listed = listed.begin();
  const std::vector<std::vector<int32_t>> bonded = bonded_neighbors(system);
  std::vector<int32_t> seen_from(system.size(), -1);
  std::vector<int32_t> reached;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    reached = {seen_from[tag] = tag};
    const std::span<const ListedPairs::Entry> own(
        next_listed,
        std::find_if(next_listed, listed.end(), [&](const auto& entry) { return entry.first.first != tag; }));
    size_t next = 0;
    for (int apart = 1; apart <= deepest; ++apart) {
      const size_t end = reached.size();
      for (; next < end; ++next) {
        for (const int32_t other : bonded[reached[next]]) {
          if (std::exchange(seen_from[other], tag) != tag) reached.push_back(other);
        }
      }
      for (size_t k = end; k < reached.size(); ++k) {
        if (!std::ranges::binary_search(own, std::pair(tag, reached[k]), {}, &ListedPairs::Entry::first))
          visit(tag, reached[k], {special.lj[apart - 1], special.coulomb[apart - 1]});
      }
    }
    for (const auto& [pair, factors] : own) visit(tag, pair.second, factors);
    next_listed += std::ssize(own);
  }
}

SpecialPairs::SpecialPairs(const System& system, const SpecialConfig& special) {
  int deepest = 3;
  while (deepest > 0 && special.lj[deepest - 1] == 1) --deepest;
  const auto list_for = [&](double factor) {
    if (factor == 0) return -1;
    if (std::ranges::find(factors, factor) == factors.end()) factors.push_back(factor);
    return static_cast<int32_t>(std::ranges::find(factors, factor) - factors.begin());
  };
  int32_t scaled = 0;
  for_each_special_pair(system, special, deepest, [&](int32_t tag, int32_t other, PairFactors own) {
    const double factor = own.lj;
    if (factor == 1) return;
    if (partners.empty() || partners.back().first != tag) scaled = 0;
    partners.push_back({tag, {other, list_for(factor)}});
    if (factor != 0) longest_scaled_list = std::max(longest_scaled_list, ++scaled);
  });
}

}  // namespace mote
