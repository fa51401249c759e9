#include "sim/parameters/special_pairs.hpp"

#include <algorithm>

namespace mote {

std::vector<std::vector<int32_t>> bonded_neighbors(const System& system) {
  const BondedList& bonds = system.topology.bonds;
  std::vector<std::vector<int32_t>> bonded(system.size());
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (const int end : {0, 1}) bonded[bonds[bond][end]].push_back(bonds[bond][1 - end]);
  }
  return bonded;
}

void for_each_bonded_neighbor(const System& system, int deepest,
                              const std::function<void(int32_t, int32_t, int)>& visit) {
  if (system.topology.bonds.size() == 0) return;
  const std::vector<std::vector<int32_t>> bonded = bonded_neighbors(system);
  std::vector<int32_t> seen_from(system.size(), -1);
  std::vector<int32_t> reached;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    reached = {seen_from[tag] = tag};
    size_t next = 0;
    for (int apart = 1; apart <= deepest; ++apart) {
      const size_t end = reached.size();
      for (; next < end; ++next) {
        for (const int32_t other : bonded[reached[next]]) {
          if (std::exchange(seen_from[other], tag) != tag) reached.push_back(other);
        }
      }
      for (size_t k = end; k < reached.size(); ++k) visit(tag, reached[k], apart);
    }
  }
}

SpecialPairs::SpecialPairs(const System& system, Vec3d factors_by_bonds_apart) {
  int deepest = 3;
  while (deepest > 0 && factors_by_bonds_apart[deepest - 1] == 1) --deepest;
  const auto list_for = [&](double factor) {
    if (factor == 0) return -1;
    if (std::find(factors.begin(), factors.end(), factor) == factors.end()) factors.push_back(factor);
    return static_cast<int32_t>(std::find(factors.begin(), factors.end(), factor) - factors.begin());
  };
  int32_t scaled = 0;
  for_each_bonded_neighbor(system, deepest, [&](int32_t tag, int32_t other, int apart) {
    const double factor = factors_by_bonds_apart[apart - 1];
    if (factor == 1) return;
    if (partners.empty() || partners.back().first != tag) scaled = 0;
    partners.push_back({tag, {other, list_for(factor)}});
    if (factor != 0) longest_scaled_list = std::max(longest_scaled_list, ++scaled);
  });
}

}  // namespace mote
