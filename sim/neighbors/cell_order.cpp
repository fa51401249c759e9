#include "sim/neighbors/cell_order.hpp"

#include <algorithm>
#include <bit>

#include "kernels/core/errors.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/base/precision.hpp"

namespace mote {
namespace {

int replica_bits(const Particles& particles) {
  return static_cast<int>(std::bit_width(static_cast<uint32_t>(particles.replicas() - 1)));
}

}  // namespace

CellOrder::CellOrder(Device& device, Particles& particles, ListRange range, Precision precision,
                     const GhostNeeds& needs)
    : device_(device),
      particles_(particles),
      range_(range),
      precision_(precision),
      chosen_(device, particles.replicas()),
      sorts_(particles.replicas()),
      occupied_(particles.replicas()),
      built_boxes_(device, particles.replicas()),
      host_grids_(particles.replicas()),
      grids_(device, particles.replicas()),
      stale_(device, std::vector<uint32_t>(particles.replicas(), 1)),
      bounds_(device, particles.replicas()),
      packed_positions_(particles, 2 * with_real(precision, [](auto real) {
                                     return sizeof(PackedPosition<decltype(real)>);
                                   })) {
  if (particles.ranks() != nullptr) domain_ = std::make_unique<Domain>(device, particles, needs);
  for (int32_t replica = 0; replica < particles.replicas(); ++replica) {
    host_built_boxes_.push_back(particles.box(replica));
    has_open_axis_ |= !particles.box(replica).fully_periodic();
  }
}

Vec3i CellOrder::largest_tile() const {
  Vec3i largest;
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool fixed = particles_.box(replica).periodic(axis);
      largest[axis] = std::max(largest[axis],
                               fixed ? std::min(host_grids_[replica].count[axis], block_edge) : block_edge);
    }
  }
  return largest;
}

void CellOrder::lay_out() {
  reach_ = {};
  for (const Box& box : host_built_boxes_) {
    const Vec3i reach = cell_reach(box, range_);
    for (int axis = 0; axis < 3; ++axis) reach_[axis] = std::max(reach_[axis], reach[axis]);
  }
  bool differs = false;
  for (size_t replica = 0; replica < host_grids_.size(); ++replica) {
    const CellGrid grid = lay_out_grid(host_built_boxes_[replica], occupied_[replica], range_, reach_);
    differs |= !(std::exchange(host_grids_[replica], grid) == grid);
    cell_bits_ = std::max(cell_bits_, key_bits(grid));
  }
  if (cell_bits_ + replica_bits(particles_) > 63)
    throw InputError("the replicas span too many cells together");
  if (differs) grids_.upload(host_grids_);
}

bool CellOrder::mark_deformed() {
  std::vector<uint32_t> stale = stale_.download();
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    const Box& built = host_built_boxes_[replica];
    const Box& box = particles_.box(replica);
    if (UpperTriangular::edges_of(built) == UpperTriangular::edges_of(box) && built.origin == box.origin)
      continue;
    stale[replica] = 1;
    boxes_changed_ = true;
  }
  stale_.upload(stale);
  return boxes_changed_;
}

void CellOrder::mark_stale(std::span<const ReplicaSwap> swaps) {
  std::vector<uint32_t> stale = stale_.download();
  for (const ReplicaSwap& swap : swaps) stale[swap.first] = stale[swap.second] = 1;
  stale_.upload(stale);
  boxes_changed_ = true;
}

/// An archive's keys name no replica.
void CellOrder::persist_keys(const ReplicaArchives& archives) {
  particles_.keep<int64_t>(archives, "cells/keys", sorted_keys_.span());
  for (const auto& [replica, archive] : archives) {
    int bits = cell_bits_;
    archive.keep("cells/key_bits", bits);
    cell_bits_ = std::max(cell_bits_, bits);
    if (archive.restoring() || replica == 0) continue;
    std::vector<int64_t> keys = archive.get<std::vector<int64_t>>("cells/keys");
    for (int64_t& key : keys) key = static_cast<int64_t>(low_bits(key, bits));
    archive.put("cells/keys", std::move(keys));
  }
}

void CellOrder::persist(const ReplicaArchives& archives) {
  for (const auto& item : archives) {
    // A run on one rank may have kept triad lists instead.
    if (!item.archive.is_kept("cells/radius", true)) return;
    double radius = range_.radius();
    item.archive.keep("cells/radius", radius);
    // Another version may use another skin. Its cells then mean nothing here, and the run sorts afresh.
    if (radius != range_.radius()) return;
  }
  persist_keys(archives);
  particles_.keep<int32_t>(archives, "cells/reference", reference_.span());
  for (const auto& [replica, archive] : archives) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name = std::string("cells/occupied/0/") + "xyz"[axis];
      archive.keep(name + "_low", occupied_[replica].low[axis]);
      archive.keep(name + "_high", occupied_[replica].high[axis]);
    }
    archive.keep("cells/boxes/0", host_built_boxes_[replica]);
  }
  if (!archives.restoring()) return;
  built_boxes_.upload(host_built_boxes_);
  lay_out();
  stale_.zero();
  is_restored_ = true;
}

void CellOrder::fit_grids(std::span<const uint32_t> stale) {
  if (boxes_change_) particles_.read_boxes();
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    if (stale[replica] == 0) continue;
    if (flips_) particles_.flip_box(replica);
    host_built_boxes_[replica] = particles_.box(replica);
  }
  if (has_open_axis_) {
    particles_.reduce({}, FindBounds{particles_.view(), true}, bounds_.span());
    const std::vector<Totals> bounds = bounds_.download();
    for (size_t replica = 0; replica < bounds.size(); ++replica) {
      if (stale[replica] != 0) occupied_[replica] = Bounds::from(bounds[replica]);
    }
  }
  lay_out();
}

/// Among many replicas a few are stale at nearly every step, and sorting only those saves most of the work.
void CellOrder::choose_replicas(std::span<const uint32_t> stale) {
  const int32_t replicas = particles_.replicas();
  // Fresh replicas are added to make a round number, so that few launch graphs serve.
  const int32_t round = divide_up(replicas, 64);
  const auto needed = static_cast<int32_t>(replicas - std::count(stale.begin(), stale.end(), 0));
  chosen_count_ = divide_up(needed, round) * round;
  if (2 * chosen_count_ > replicas || cell_bits_ != previous_cell_bits_) chosen_count_ = 0;
  if (chosen_count_ == 0) return particles_.swap_arrays();
  std::vector<int32_t> chosen;
  for (int32_t replica = 0, fresh = chosen_count_ - needed; replica < replicas; ++replica) {
    if (stale[replica] != 0 || fresh-- > 0) chosen.push_back(replica);
  }
  chosen_.upload(chosen);
}

bool CellOrder::prepare(double dt) {
  lead_ = {range_.steps_ahead * dt, 0.8 * range_.allowed_displacement()};
  previous_cell_bits_ = cell_bits_;
  const std::pair shape_before(reach_, largest_tile());
  const std::vector<uint32_t> stale =
      particles_.replicas() > 1 ? stale_.download() : std::vector<uint32_t>{1};
  const bool boxes_differ = std::exchange(boxes_changed_, false) || (boxes_change_ && !is_restored_);
  if (boxes_differ || (has_open_axis_ && !is_restored_) || cell_bits_ == 0) fit_grids(stale);
  for (size_t replica = 0; replica < stale.size(); ++replica) sorts_[replica] += stale[replica];
  if (const bool is_restored = std::exchange(is_restored_, false); domain_) {
    // The particle that moved too far may be another rank's, and this one may have none.
    stale_.upload(std::array{is_restored ? 0U : 1U});
    built_boxes_.upload(host_built_boxes_);
    keeps_reference_ = is_restored;
  } else if (is_restored) {
    chosen_count_ = 0;
    particles_.swap_arrays();
  } else {
    choose_replicas(stale);
  }
  return shape_before != std::pair(reach_, largest_tile());
}

void CellOrder::sort_across_ranks(int position_buffer) const {
  const int32_t count = particles_.count();
  device_.for_each({}, count,
                   WrapAndKey{{},
                              particles_.view(),
                              grids(),
                              stale_.span(),
                              keys(),
                              previous_cell_bits_,
                              cell_bits_,
                              keys_.span(),
                              indices_.span(),
                              built_boxes_.span(),
                              lead_});
  const std::span<uint64_t> in_order = sorted_keys_.span().first(count);
  device_.sort({keys_.span().first(count), indices_.span().first(count), in_order,
                sorted_indices_.span().first(count), cell_bits_});
  const Buffer<QuantizedPosition> kept =
      keeps_reference_ ? reference_.take() : Buffer<QuantizedPosition>(device_);
  const auto extras = [&](uint64_t* keys, QuantizedPosition* reference) {
    return keeps_reference_ ? FieldList().add(keys).add(reference) : FieldList().add(keys);
  };
  domain_->redistribute({in_order, sorted_indices_.data(), host_grids_.front(), reach_, cell_bits_},
                        extras(keys_.data(), kept.data()),
                        [&] { return extras(sorted_keys_.data(), reference_.data()); });
  with_real(precision_, [&]<class Real>(Real) {
    device_.for_each({}, particles_.held(),
                     RepackPositions<Real>{{},
                                           {},
                                           {},
                                           particles_.view(),
                                           grids(),
                                           stale_.span(),
                                           reference_.span(),
                                           packed_positions<Real>(position_buffer),
                                           lead_});
  });
}

void CellOrder::queue_sort(int position_buffer) const {
  if (domain_) return sort_across_ranks(position_buffer);
  const ChosenReplicas chosen{chosen_.first(chosen_count_), particles_.per_replica()};
  const int32_t count = sorts_all() ? particles_.count() : chosen_count_ * particles_.per_replica();
  const std::span<uint64_t> sorted_keys = sorts_all() ? sorted_keys_.span() : keys_.span().last(count);
  const std::span<int32_t> sources = sorted_indices_.span().first(count);
  device_.for_each({}, count,
                   WrapAndKey{chosen, sorts_all() ? particles_.spare_view() : particles_.view(), grids(),
                              stale_.span(), keys(), previous_cell_bits_, cell_bits_, keys_.span(),
                              indices_.span(), built_boxes_.span(), lead_});
  device_.sort({keys_.span().first(count), indices_.span().first(count), sorted_keys, sources,
                cell_bits_ + replica_bits(particles_)});
  if (sorts_all()) {
    particles_.queue_permutation(sources);
  } else {
    particles_.queue_permutation(sources, chosen);
  }
  with_real(precision_, [&]<class Real>(Real) {
    device_.for_each(
        {}, count,
        RepackPositions<Real>{chosen, sorted_keys.first(sorts_all() ? 0 : count), sorted_keys_.span(),
                              particles_.view(), grids(), stale_.span(), reference_.span(),
                              packed_positions<Real>(position_buffer), lead_});
  });
}

}  // namespace mote
