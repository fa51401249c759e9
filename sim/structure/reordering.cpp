#include "sim/structure/reordering.hpp"

#include <numeric>
#include <unordered_map>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// Keys that must stay in one id range, with all those between them.
struct KeySpan {
  int64_t low, high;
};

std::vector<KeySpan> without_overlaps(std::vector<KeySpan> spans) {
  std::ranges::sort(spans, {}, &KeySpan::low);
  std::vector<KeySpan> merged;
  for (const KeySpan span : spans) {
    if (merged.empty() || span.low > merged.back().high) merged.push_back(span);
    merged.back().high = std::max(merged.back().high, span.high);
  }
  return merged;
}

std::vector<KeySpan> spans_of_molecules(Communicator& ranks, std::span<const int64_t> keys,
                                        const Reordering::Ties& ties) {
  struct Molecule {
    int64_t id, size;
    KeySpan span;
  };
  const auto joined = [](size_t count, const auto& fragment_at) {
    std::unordered_map<int64_t, size_t> index_of;
    std::vector<Molecule> molecules;
    for (size_t k = 0; k < count; ++k) {
      const Molecule fragment = fragment_at(k);
      if (fragment.id == 0) continue;
      const auto [index, is_new] = index_of.try_emplace(fragment.id, molecules.size());
      Molecule& whole =
          is_new ? molecules.emplace_back(Molecule{fragment.id, 0, fragment.span}) : molecules[index->second];
      whole.size += fragment.size;
      whole.span = {std::min(whole.span.low, fragment.span.low),
                    std::max(whole.span.high, fragment.span.high)};
    }
    return molecules;
  };
  std::vector<Molecule> seen = joined(ties.molecule.size(), [&](size_t i) {
    return Molecule{ties.molecule[i], 1, {keys[i], keys[i]}};
  });
  seen =
      distribute_rows(ranks, seen.size(), [&](size_t k) { return ranks.share().rank_of(seen[k].id); })(seen);
  std::vector<KeySpan> spans;
  for (const Molecule& molecule : joined(seen.size(), [&](size_t k) { return seen[k]; })) {
    if (molecule.size <= ties.largest_molecule) spans.push_back(molecule.span);
  }
  return spans;
}

/// Even cuts, each moved up to where it parts nothing.
Cuts clean_cuts(Communicator& ranks, const std::vector<int64_t>& keys, const Topology& topology,
                const Reordering::Ties& ties) {
  Cuts cuts = Cuts::even(ranks, keys);
  std::vector<KeySpan> spans = spans_of_molecules(ranks, keys, ties);
  for (const BondedList* interactions : topology.kinds()) {
    for (size_t interaction = 0; interaction < interactions->size(); ++interaction) {
      const auto [low, high] = std::ranges::minmax(
          std::span(interactions->keys).subspan(interaction * interactions->arity, interactions->arity));
      spans.push_back({low, high});
    }
    spans = without_overlaps(std::move(spans));
  }
  // Once neighbouring spans are on one rank they merge, and a cut passes a long chain in one go.
  spans = without_overlaps(
      distribute_rows(ranks, spans.size(), [&](size_t k) { return cuts.rank_of(spans[k].low); })(spans));
  for (std::vector<uint64_t> before; before != cuts.starts;) {
    before = cuts.starts;
    for (uint64_t& start : cuts.starts) {
      const auto after = std::ranges::lower_bound(spans, static_cast<int64_t>(start), {}, &KeySpan::low);
      if (after != spans.begin()) start = std::max(start, static_cast<uint64_t>(std::prev(after)->high) + 1);
    }
    cuts.starts =
        IdRange{&ranks}.allreduce(cuts.starts, [](uint64_t a, uint64_t b) { return std::max(a, b); });
  }
  return cuts;
}

void find_members(BondedList& interactions, std::span<const int64_t> sorted_keys) {
  interactions.members.reserve(interactions.keys.size());
  for (const int64_t key : std::exchange(interactions.keys, {})) {
    const auto found = std::ranges::lower_bound(sorted_keys, key);
    if (found == sorted_keys.end() || *found != key)
      throw InputError("a bonded interaction names the particle " + std::to_string(key) +
                       ", which is not there");
    interactions.members.push_back(static_cast<int32_t>(found - sorted_keys.begin()));
  }
}

}  // namespace

Reordering::Reordering(Communicator* ranks, std::vector<int64_t> keys, Topology& topology, const Ties& ties) {
  for (BondedList* interactions : topology.kinds()) {
    if (ranks == nullptr && std::ranges::is_sorted(keys)) break;
    for (const int32_t member : std::exchange(interactions->members, {}))
      interactions->keys.push_back(keys[member]);
  }
  if (ranks != nullptr) {
    const Cuts cuts = clean_cuts(*ranks, keys, topology, ties);
    for (BondedList* interactions : topology.kinds()) {
      const AllToAllPlan all_to_all = distribute_rows(*ranks, interactions->size(), [&](size_t interaction) {
        return cuts.rank_of(interactions->keys[interaction * interactions->arity]);
      });
      interactions->type = all_to_all(std::move(interactions->type));
      interactions->keys = all_to_all(std::move(interactions->keys), interactions->arity);
    }
    all_to_all_.emplace(
        distribute_rows(*ranks, keys.size(), [&](size_t i) { return cuts.rank_of(keys[i]); }));
    keys = (*all_to_all_)(std::move(keys));
  }
  id_range_ = IdRange::of(ranks, keys.size());
  if (!std::ranges::is_sorted(keys)) {
    order_.resize(keys.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](int32_t i) { return keys[i]; });
    std::ranges::sort(keys);
  }
  for (BondedList* interactions : topology.kinds()) find_members(*interactions, keys);
}

void put_in_order(Structure& part, Communicator* ranks) {
  // A lone rank has read the whole file, as a process with no ranks does.
  const bool is_alone = ranks != nullptr && ranks->size() == 1;
  const Reordering reordering(is_alone ? nullptr : ranks,
                              part.row.empty() ? part.id : std::exchange(part.row, {}), part.topology);
  part.for_each_array(reordering);
  part.id_range = is_alone ? IdRange{ranks} : reordering.id_range();
  part.force = {};
  part.other_fields = {};
}

void keep_own_id_range(Structure& part, Communicator* ranks) {
  if (ranks == nullptr) return;
  const auto count = static_cast<int32_t>(part.size());
  part.for_each_array([&]<class T>(std::vector<T>& values) {
    if (!values.empty())
      values = std::vector<T>(values.begin() + ranks->share().begin(count),
                              values.begin() + ranks->share().end(count));
  });
  part.id_range = IdRange::of(ranks, part.size());
}

void gather_whole(Structure& part) {
  const IdRange id_range = std::exchange(part.id_range, {});
  part.for_each_array([&](auto& values) { values = id_range.allgatherv(std::move(values)); });
  for (BondedList* interactions : part.topology.kinds()) {
    for (int32_t& member : interactions->members) member += static_cast<int32_t>(id_range.first);
    interactions->type = id_range.allgatherv(std::move(interactions->type));
    interactions->members = id_range.allgatherv(std::move(interactions->members));
  }
}

void sort_interactions(Topology& topology) {
  for (BondedList* interactions : topology.kinds()) {
    std::vector<size_t> order(interactions->size());
    std::iota(order.begin(), order.end(), 0);
    const auto first_member = [&](size_t interaction) { return (*interactions)[interaction][0]; };
    if (std::ranges::is_sorted(order, {}, first_member)) continue;
    std::ranges::stable_sort(order, {}, first_member);
    const BondedList before = *interactions;
    for (size_t interaction = 0; interaction < order.size(); ++interaction) {
      interactions->type[interaction] = before.type[order[interaction]];
      std::ranges::copy(before[order[interaction]],
                        &interactions->members[interaction * interactions->arity]);
    }
  }
}

}  // namespace mote
