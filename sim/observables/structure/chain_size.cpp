#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "kernels/observe/chains.hpp"
#include "sim/base/vectors.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

/// Molecules laid out in slots, so that each particle comes after one that it is bonded to.
struct ChainLayout {
  std::vector<ChainSpan> chains;
  std::vector<int32_t> tags, parents;
};

class MoleculeWalker {
 public:
  explicit MoleculeWalker(const System& system) : starts_(system.size() + 1), placed_(system.size()) {
    for (size_t index = 0; index < system.topology.bonds.size(); ++index) {
      const std::span<const int32_t> bond = system.topology.bonds[index];
      if (system.molecule[bond[0]] != system.molecule[bond[1]]) continue;
      partners_.insert(partners_.end(), {{bond[0], bond[1]}, {bond[1], bond[0]}});
    }
    std::ranges::sort(partners_);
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
  /// The walk is breadth first, so its last particle is the farthest from the root.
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

/// Lays out every molecule of two or more particles that has one of these members. Where its bonds make a
/// tree, its ends are those of its longest path.
ChainLayout lay_out_chains(const System& system, std::span<const int32_t> members) {
  ChainLayout layout;
  if (system.molecule.empty()) return layout;
  std::unordered_set<int64_t> wanted;
  for (const int32_t tag : members) wanted.insert(system.molecule[tag]);
  wanted.erase(0);
  auto tags =
      indices_where(system.size(), [&](int32_t tag) { return wanted.contains(system.molecule[tag]); });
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

class ChainSize final : public SeriesObservable {
 public:
  ChainSize(const ChainLayout& layout, Replica replica)
      : replica_(replica),
        selection_(replica, layout.tags),
        chains_(replica.device(), layout.chains),
        parents_(replica.device(), layout.parents),
        beads_(replica.device(), layout.tags.size()) {}

 private:
  Named<double> measure(const SampleContext& /*sampling*/) override {
    Device& device = replica_.device();
    const auto chains = static_cast<int32_t>(chains_.size());
    device.for_each({}, replica_.count(), GatherBeads{replica_.view(), selection_.members(), beads_.span()});
    device.for_each({}, chains, JoinChains{replica_.box(), chains_.span(), parents_.span(), beads_.span()});
    const Totals sums = observed_totals(replica_, chains, SumChainSizes{chains_.span(), beads_.span()});
    const double gyration2 = sums[0] / static_cast<double>(replica_.id_range().allreduce_sum(chains));
    const double end_to_end2 = sums[2] > 0 ? sums[1] / sums[2] : Estimate{}.mean;
    return {{"gyration_radius", std::sqrt(gyration2)},
            {"end_to_end", std::sqrt(end_to_end2)},
            {"gyration_radius_squared", gyration2},
            {"end_to_end_squared", end_to_end2}};
  }

  Replica replica_;
  Selection selection_;
  Buffer<ChainSpan> chains_;
  Buffer<int32_t> parents_;
  Buffer<ChainBead> beads_;
};

std::unique_ptr<Observable> make_chain_size(const ObservableConfig& settings, const Config& /*config*/,
                                            const Replica& replica) {
  const System& system = replica.system();
  return std::make_unique<ChainSize>(lay_out_chains(system, members_of(system, settings.group)), replica);
}

void check_chains(const ObservableCheck& check) {
  const ChainLayout layout = lay_out_chains(check.system, members_of(check.system, check.settings.group));
  check.refuse_if(check.is_so_everywhere(layout.chains.empty()), check.settings.group ? "group" : "kind",
                  "chain_size needs a molecule of two or more particles, and there is none");
}

double chain_size_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/,
                        const System& system) {
  return static_cast<double>(sizeof(ChainBead) + 2 * sizeof(int32_t)) * system.size();
}

}  // namespace

void add_chain_size(ObservableKinds& kinds) {
  kinds.push_back({.name = "chain_size",
                   .output = ObservableOutput::series,
                   .keys = "group",
                   .needs_molecules = true,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = check_chains,
                   .device_bytes = chain_size_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_chain_size});
}

}  // namespace mote
