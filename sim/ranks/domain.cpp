#include "sim/ranks/domain.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernels/ops/registry.hpp"

namespace mote {

Domain::Domain(Device& device, Particles& particles, const GhostNeeds& needs)
    : device_(device),
      particles_(particles),
      ranks_(*particles.ranks()),
      ghosts_have_lists_(needs.own_lists),
      migrants_(device, ranks_),
      ghosts_(device, ranks_),
      cuts_(device, ranks_.size() - 1),
      bounds_(device),
      keys_(device),
      own_keys_(device),
      readers_(device),
      counts_(device, 1),
      offsets_(device),
      indices_(device),
      arrival_order_(device),
      exported_(device) {
  if (!needs.partners.empty()) partners_.emplace(device, particles.per_replica(), needs.partners);
}

std::vector<uint32_t> Domain::count_below(std::span<const uint64_t> keys, std::span<const uint64_t> bounds) {
  bounds_.reserve(bounds.size());
  counts_.reserve(bounds.size());
  bounds_.upload(bounds);
  device_.for_each({}, static_cast<int32_t>(bounds.size()),
                   CountKeysBelow{keys, bounds_.data(), counts_.data()});
  std::vector<uint32_t> counts(bounds.size());
  device_.download(counts.data(), counts_.data(), std::span(counts).size_bytes());
  return counts;
}

Route Domain::route_by(std::span<const uint64_t> keys, std::span<const uint64_t> cuts) {
  std::vector<uint32_t> ends = count_below(keys, cuts);
  ends.push_back(keys.size());
  Route route{std::vector<int32_t>(ends.size())};
  std::adjacent_difference(ends.begin(), ends.end(), route.leaving.begin());
  route.arriving = ranks_.trade(route.leaving);
  return route;
}

// Finds some bits of every cut at a time. They depend on the keys alone, so a resumed run has the same.
std::vector<uint64_t> Domain::find_cuts(const Sorted& sorted) {
  constexpr int digit_bits = 7;
  constexpr size_t digits = 1 << digit_bits;
  std::vector<uint64_t> cuts(ranks_.size() - 1);
  std::vector<uint64_t> bounds(cuts.size() * digits);
  for (int shift = (sorted.key_bits - 1) / digit_bits * digit_bits; shift >= 0; shift -= digit_bits) {
    for (size_t k = 0; k < bounds.size(); ++k) bounds[k] = cuts[k / digits] + (uint64_t{k % digits} << shift);
    std::vector<uint32_t> counts = count_below(sorted.keys, bounds);
    ranks_.add_up(std::as_writable_bytes(std::span(counts)), sizeof(uint32_t));
    for (size_t k = 0; k < bounds.size(); ++k) {
      const WorkShare next{static_cast<int32_t>(k / digits) + 1, ranks_.size()};
      if (int64_t{counts[k]} <= next.begin(particles_.per_replica())) cuts[k / digits] = bounds[k];
    }
  }
  return cuts;
}

void Domain::plan_ghosts(const Sorted& sorted, std::span<const uint64_t> keys) {
  const auto count = static_cast<int32_t>(keys.size());
  FindReaders search{keys,
                     sorted.grid,
                     particles_.box(0).boundary,
                     sorted.reach * (ghosts_have_lists_ ? 2 : 1) + Vec3i{1, 1, 1} * extra_reach_,
                     cuts_.span(),
                     ranks_.rank(),
                     offsets_.make_room(count + 1).data()};
  device_.for_each({}, count + 1, search);
  device_.exclusive_scan(offsets_.first(count + 1));
  const size_t copies = offsets_.download(count);
  search.readers = keys_.make_room(copies).data();
  search.particles = indices_.make_room(copies).data();
  device_.for_each({}, count, search);
  device_.sort({keys_.first(copies), indices_.first(copies), readers_.make_room(copies),
                exported_.make_room(copies),
                static_cast<int>(std::bit_width(static_cast<uint32_t>(ranks_.size())))});
  std::vector<uint64_t> later_ranks(cuts_.size());
  std::iota(later_ranks.begin(), later_ranks.end(), 1);
  halo_ = route_by(readers_.first(copies), later_ranks);
}

bool Domain::misses_partners() {
  if (!partners_) return false;
  counts_.zero();
  device_.for_each({}, particles_.count(),
                   FindMissingPartners{partners_->view(), particles_.view().tag.data(),
                                       particles_.index_of_tag(), counts_.data()});
  return ranks_.largest(counts_.download(0)) != 0;
}

void Domain::redistribute(const Sorted& sorted, const std::function<Cargo()>& cargo) {
  const std::vector<uint64_t> cuts = find_cuts(sorted);
  cuts_.upload(cuts);
  const Route route = route_by(sorted.keys, cuts);
  const int32_t words = cargo().words;
  migrants_.dispatch(route, cargo(), sorted.particles, ranks_.traffic.rebuilds);
  const uint32_t* records = migrants_.collect();

  const int32_t count = route.arrivals();
  device_.for_each({}, count,
                   UnpackRecords{Cargo().add(keys_.make_room(count).data()), records, words, nullptr, 0});
  device_.for_each({}, count, CountUp{indices_.make_room(count).data()});
  device_.sort({keys_.first(count), indices_.first(count), own_keys_.make_room(count),
                arrival_order_.make_room(count), sorted.key_bits});
  while (true) {
    plan_ghosts(sorted, own_keys_.first(count));
    particles_.make_room(count, halo_.arrivals());
    device_.for_each({}, count, UnpackRecords{cargo(), records, words, arrival_order_.data(), 0});
    ghosts_.dispatch(halo_, cargo(), exported_.data(), ranks_.traffic.rebuilds);
    ghosts_.deliver(count);
    particles_.queue_tag_search();
    if (!misses_partners()) return;
    constexpr int32_t most_extra_cells = 16;
    if (++extra_reach_ > most_extra_cells)
      throw RunError(fmt::format(
          "a bond, angle or torsion spans more than {} cells of the neighbour search, which is too "
          "long for several ranks",
          most_extra_cells));
  }
}

void Domain::refresh(const Cargo& cargo, const std::function<void()>& meanwhile) {
  ghosts_.dispatch(halo_, cargo, exported_.data(), ranks_.traffic.halos);
  if (meanwhile) meanwhile();
  ghosts_.deliver(particles_.count());
}

}  // namespace mote
