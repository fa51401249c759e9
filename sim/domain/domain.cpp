#include "sim/domain/domain.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernels/comm/halo.hpp"

namespace mote {

Domain::Domain(Device& device, Particles& particles, const GhostNeeds& needs)
    : device_(device),
      particles_(particles),
      ranks_(*particles.ranks()),
      ghosts_have_lists_(needs.own_lists),
      cuts_(device, ranks_.size() - 1) {
  // Two copies of a particle on one rank could not be told apart by their tag.
  if (ranks_.is_own_neighbor() && particles.finds_tags())
    throw InputError("MOTE_SELF_HALOS does not support bonds or charges");
  if (!needs.partners.empty()) partners_.emplace(device, particles.entries(), needs.partners);
  if (needs.held_by_all.empty()) return;
  std::vector<uint8_t> is_held_by_all(particles.entries());
  for (const int32_t tag : needs.held_by_all) is_held_by_all[tag] = 1;
  is_held_by_all_ = {device, is_held_by_all};
}

void Domain::plan_ghosts(const Sorted& sorted, std::span<const uint64_t> keys) {
  const auto count = static_cast<int32_t>(keys.size());
  FindReaders search{keys,
                     sorted.grid,
                     particles_.box(0).boundary,
                     sorted.reach * (ghosts_have_lists_ ? 2 : 1) + Vec3i{1, 1, 1} * extra_reach_,
                     cuts_.span(),
                     ranks_.rank(),
                     is_held_by_all_.span(),
                     particles_.view().entry,
                     offsets_.make_room(count + 1).data()};
  device_.for_each({}, count + 1, search);
  device_.exclusive_scan(offsets_.first(count + 1));
  const size_t copies = offsets_.download(count);
  search.readers = unsorted_readers_.make_room(copies).data();
  search.particles = unsorted_exports_.make_room(copies).data();
  device_.for_each({}, count, search);
  device_.sort({unsorted_readers_.first(copies), unsorted_exports_.first(copies), readers_.make_room(copies),
                exported_.make_room(copies),
                static_cast<int>(std::bit_width(static_cast<uint32_t>(ranks_.size())))});
  std::vector<uint64_t> later_ranks(cuts_.size());
  std::iota(later_ranks.begin(), later_ranks.end(), 1);
  halo_ = migrants_.transfer_by(readers_.first(copies), later_ranks);
  halo_.keeps_own = false;
}

bool Domain::misses_partners() {
  if (!partners_) return false;
  is_missing_.zero();
  device_.for_each({}, particles_.count(),
                   FindMissingPartners{partners_->view(), particles_.view(), particles_.index_of_tag(),
                                       is_missing_.data()});
  return ranks_.allreduce_max(is_missing_.download(0)) != 0;
}

void Domain::redistribute(const Sorted& sorted, const FieldList& extras,
                          const std::function<FieldList()>& new_extras) {
  const std::vector<uint64_t> cuts = ranks_.even_cuts(
      particles_.per_replica(), sorted.key_bits,
      [&](std::span<const uint64_t> bounds) { return migrants_.count_below(sorted.keys, bounds); });
  cuts_.upload(cuts);
  const std::span<const uint64_t> keys =
      migrants_.send(sorted.keys, sorted.particles, cuts, particles_.field_list(extras), sorted.key_bits,
                     ranks_.traffic.rebuilds);
  particles_.set_aside();
  const auto count = static_cast<int32_t>(keys.size());
  const auto unpack = [&](int32_t ghosts) {
    particles_.make_room(count, ghosts);
    const FieldList field_list = particles_.field_list(new_extras());
    migrants_.unpack(field_list);
    return field_list;
  };
  // The plan finds the atoms of large networks by their entries, so those must have arrived.
  if (is_held_by_all_.size() > 0) unpack(0);
  while (true) {
    plan_ghosts(sorted, keys);
    const FieldList field_list = unpack(halo_.arrivals());
    ghosts_.dispatch(halo_, field_list, exported_.data(), ranks_.traffic.rebuilds);
    ghosts_.deliver(count);
    particles_.queue_tag_search();
    if (!misses_partners()) return;
    constexpr int32_t most_extra_cells = 16;
    if (++extra_reach_ > most_extra_cells)
      throw RunError(
          fmt::format("a bond, angle or torsion spans more than {} cells of the neighbour search, which is "
                      "too long for several ranks",
                      most_extra_cells));
  }
}

void Domain::refresh(const FieldList& field_list, const std::function<void()>& meanwhile) {
  constexpr const char* name = "exchanging halos";
  {
    const Activity activity(device_, name);
    ghosts_.dispatch(halo_, field_list, exported_.data(), ranks_.traffic.halos);
  }
  if (meanwhile) meanwhile();
  const Activity activity(device_, name);
  ghosts_.deliver(particles_.count());
}

void Domain::return_sums(uint64_t* sums, int32_t words) {
  const Activity activity(device_, "exchanging halos");
  const TransferCounts back{halo_.arriving, halo_.leaving, false};
  auto* const of_ghosts =
      reinterpret_cast<std::byte*>(sums + static_cast<size_t>(particles_.count()) * words);
  ghosts_.dispatch(back, FieldList().add({of_ghosts, 2 * words}), nullptr, ranks_.traffic.halos);
  const auto* const records = reinterpret_cast<const uint64_t*>(ghosts_.collect());
  device_.for_each({}, back.arrivals() * words, AddGhostSums{records, exported_.data(), words, sums});
}

}  // namespace mote
