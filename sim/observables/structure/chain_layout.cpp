#include "sim/observables/structure/chain_layout.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace mote {
namespace {

class MoleculeWalker {
 public:
  explicit MoleculeWalker(const System& system) : starts_(system.size() + 1), placed_(system.size()) {
    for (size_t index = 0; index < system.topology.bonds.size(); ++index) {
      const std::span<const int32_t> bond = system.topology.bonds[index];
      if (system.molecule[bond[0]] != system.molecule[bond[1]]) continue;
      partners_.insert(partners_.end(), {{bond[0], bond[1]}, {bond[1], bond[0]}});
    }
    std::sort(partners_.begin(), partners_.end());
    partners_.erase(std::unique(partners_.begin(), partners_.end()), partners_.end());
    for (const auto& [tag, partner] : partners_) ++starts_[tag + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  void add(std::span<const int32_t> molecule, ChainLayout& layout) {
    const auto first = static_cast<int32_t>(layout.tags.size());
    const auto end = static_cast<int32_t>(first + molecule.size());
    // In a tree, the farthest particle from any other is an end of a longest path.
    walk(molecule.front(), layout);
    const int32_t farthest = layout.tags.back();
    const bool is_connected = std::ssize(layout.tags) == end;
    layout.tags.resize(first);
    layout.parents.resize(first);
    size_t bond_ends = 0;
    for (const int32_t tag : molecule) {
      placed_[tag] = false;
      bond_ends += starts_[tag + 1] - starts_[tag];
    }
    walk(farthest, layout);
    for (const int32_t tag : molecule) {
      if (!placed_[tag]) walk(tag, layout);
    }
    const bool is_tree = is_connected && bond_ends == 2 * (molecule.size() - 1);
    layout.chains.push_back(is_tree ? ChainSpan{first, end, first, end - 1} : ChainSpan{first, end});
  }

 private:
  /// Breadth first.
  void walk(int32_t root, ChainLayout& layout) {
    const auto place = [&](int32_t tag, int32_t parent) {
      placed_[tag] = true;
      layout.tags.push_back(tag);
      layout.parents.push_back(parent);
    };
    place(root, -1);
    for (auto slot = static_cast<int32_t>(layout.tags.size() - 1); slot < std::ssize(layout.tags); ++slot) {
      const int32_t tag = layout.tags[slot];
      for (size_t index = starts_[tag]; index < starts_[tag + 1]; ++index) {
        if (!placed_[partners_[index].second]) place(partners_[index].second, slot);
      }
    }
  }

  std::vector<std::pair<int32_t, int32_t>> partners_;
  std::vector<size_t> starts_;
  std::vector<bool> placed_;
};

}  // namespace

ChainLayout lay_out_chains(const System& system, std::span<const int32_t> members) {
  ChainLayout layout;
  if (system.molecule.empty()) return layout;
  std::unordered_set<int64_t> wanted;
  for (const int32_t tag : members) wanted.insert(system.molecule[tag]);
  wanted.erase(0);
  std::vector<int32_t> tags;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (wanted.contains(system.molecule[tag])) tags.push_back(tag);
  }
  const auto by_molecule = [&](int32_t a, int32_t b) { return system.molecule[a] < system.molecule[b]; };
  std::stable_sort(tags.begin(), tags.end(), by_molecule);
  MoleculeWalker walker(system);
  for (auto first = tags.begin(); first != tags.end();) {
    const auto end = std::upper_bound(first, tags.end(), *first, by_molecule);
    if (end - first > 1) walker.add({first, end}, layout);
    first = end;
  }
  return layout;
}

}  // namespace mote
