#include "sim/builders/reordering.hpp"

#include <numeric>
#include <unordered_map>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// Keys that must stay in one slice, with all those between them.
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

std::vector<KeySpan> spans_of_molecules(Ranks& ranks, std::span<const int64_t> keys,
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
  seen = deal_rows(ranks, seen.size(), [&](size_t k) { return ranks.share().rank_of(seen[k].id); })(seen);
  std::vector<KeySpan> spans;
  for (const Molecule& molecule : joined(seen.size(), [&](size_t k) { return seen[k]; })) {
    if (molecule.size <= ties.largest_molecule) spans.push_back(molecule.span);
  }
  return spans;
}

/// Even cuts, each moved up to where it parts nothing.
Cuts clean_cuts(Ranks& ranks, const std::vector<int64_t>& keys, const Topology& topology,
                const Reordering::Ties& ties) {
  Cuts cuts = Cuts::even(ranks, keys);
  std::vector<KeySpan> spans = spans_of_molecules(ranks, keys, ties);
  for (const Links* links : topology.kinds()) {
    for (size_t link = 0; link < links->size(); ++link) {
      const auto [low, high] =
          std::ranges::minmax(std::span(links->keys).subspan(link * links->arity, links->arity));
      spans.push_back({low, high});
    }
    spans = without_overlaps(std::move(spans));
  }
  // Once neighbouring spans are on one rank they merge, and a cut passes a long chain in one go.
  spans = without_overlaps(
      deal_rows(ranks, spans.size(), [&](size_t k) { return cuts.rank_of(spans[k].low); })(spans));
  for (std::vector<uint64_t> before; before != cuts.starts;) {
    before = cuts.starts;
    for (uint64_t& start : cuts.starts) {
      const auto after = std::ranges::lower_bound(spans, static_cast<int64_t>(start), {}, &KeySpan::low);
      if (after != spans.begin()) start = std::max(start, static_cast<uint64_t>(std::prev(after)->high) + 1);
    }
    cuts.starts = Slice{&ranks}.folded(cuts.starts, [](uint64_t a, uint64_t b) { return std::max(a, b); });
  }
  return cuts;
}

void find_members(Links& links, std::span<const int64_t> sorted_keys) {
  links.members.reserve(links.keys.size());
  for (const int64_t key : std::exchange(links.keys, {})) {
    const auto found = std::ranges::lower_bound(sorted_keys, key);
    if (found == sorted_keys.end() || *found != key)
      throw InputError("a link names the particle " + std::to_string(key) + ", which is not there");
    links.members.push_back(static_cast<int32_t>(found - sorted_keys.begin()));
  }
}

}  // namespace

Reordering::Reordering(Ranks* ranks, std::vector<int64_t> keys, Topology& topology, const Ties& ties) {
  for (Links* links : topology.kinds()) {
    if (ranks == nullptr && std::ranges::is_sorted(keys)) break;
    for (const int32_t member : std::exchange(links->members, {})) links->keys.push_back(keys[member]);
  }
  if (ranks != nullptr) {
    const Cuts cuts = clean_cuts(*ranks, keys, topology, ties);
    for (Links* links : topology.kinds()) {
      const Deal deal = deal_rows(
          *ranks, links->size(), [&](size_t link) { return cuts.rank_of(links->keys[link * links->arity]); });
      links->type = deal(std::move(links->type));
      links->keys = deal(std::move(links->keys), links->arity);
    }
    deal_.emplace(deal_rows(*ranks, keys.size(), [&](size_t i) { return cuts.rank_of(keys[i]); }));
    keys = (*deal_)(std::move(keys));
  }
  slice_ = Slice::of(ranks, keys.size());
  if (!std::ranges::is_sorted(keys)) {
    order_.resize(keys.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](int32_t i) { return keys[i]; });
    std::ranges::sort(keys);
  }
  for (Links* links : topology.kinds()) find_members(*links, keys);
}

void put_in_order(Structure& part, Ranks* ranks) {
  const Reordering reordering(ranks, part.row.empty() ? part.id : std::exchange(part.row, {}), part.topology);
  part.for_each_array(reordering);
  part.slice = reordering.slice();
  part.force = {};
  part.other_fields = {};
}

void keep_own_slice(Structure& part, Ranks* ranks) {
  if (ranks == nullptr) return;
  const auto count = static_cast<int32_t>(part.size());
  part.for_each_array([&]<class T>(std::vector<T>& values) {
    if (!values.empty())
      values = std::vector<T>(values.begin() + ranks->share().begin(count),
                              values.begin() + ranks->share().end(count));
  });
  part.slice = Slice::of(ranks, part.size());
}

void gather_whole(Structure& part) {
  const Slice slice = std::exchange(part.slice, {});
  part.for_each_array([&](auto& values) { values = slice.joined(std::move(values)); });
  for (Links* links : part.topology.kinds()) {
    for (int32_t& member : links->members) member += static_cast<int32_t>(slice.first);
    links->type = slice.joined(std::move(links->type));
    links->members = slice.joined(std::move(links->members));
  }
}

void sort_links(Topology& topology) {
  for (Links* links : topology.kinds()) {
    std::vector<size_t> order(links->size());
    std::iota(order.begin(), order.end(), 0);
    const auto first_member = [&](size_t link) { return (*links)[link][0]; };
    if (std::ranges::is_sorted(order, {}, first_member)) continue;
    std::ranges::stable_sort(order, {}, first_member);
    const Links before = *links;
    for (size_t link = 0; link < order.size(); ++link) {
      links->type[link] = before.type[order[link]];
      std::ranges::copy(before[order[link]], &links->members[link * links->arity]);
    }
  }
}

}  // namespace mote
