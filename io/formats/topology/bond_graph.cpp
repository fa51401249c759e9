#include "io/formats/topology/bond_graph.hpp"
#include <fmt/format.h>
#include <numeric>
#include <utility>
#include "kernels/core/errors.hpp"

namespace mote {

BondGraph::BondGraph(size_t atoms, std::span<const int32_t> ends)
    : start_(atoms + 1), neighbors_(ends.size()) {
  constexpr size_t most_bonds = 256;
  for (const int32_t atom : ends) {
    if (++start_[atom] > most_bonds)
      throw InputError(fmt::format("an atom has more than {} bonds", most_bonds));
  }
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  for (size_t k = 0; k < ends.size(); ++k) neighbors_[--start_[ends[k]]] = ends[k ^ 1];
}

void BondGraph::for_each_pair_within(int64_t bonds,
                                     const std::function<void(int32_t, int32_t, int64_t)>& visit) const {
  std::vector<int32_t> seen_from(start_.size() - 1, -1);
  std::vector<std::pair<int32_t, int64_t>> reached;
  for (int32_t atom = 0; atom < std::ssize(seen_from); ++atom) {
    reached = {{seen_from[atom] = atom, 0}};
    for (size_t next = 0; next < reached.size() && reached[next].second < bonds; ++next) {
      const auto [from, apart] = reached[next];
      for (const int32_t other : neighbors(from)) {
        if (std::exchange(seen_from[other], atom) == atom) continue;
        reached.emplace_back(other, apart + 1);
        if (other > atom) visit(atom, other, apart + 1);
      }
    }
  }
}

}  // namespace mote
