#pragma once

#include "kernels/core/replay_cache.hpp"
#include "sim/neighbors/tile_lists.hpp"

namespace mote {

/// The host's side of the list protocol: it learns from a halt what the lists need, and queues that first
/// in the next batch.
class NeighborLists {
 public:
  NeighborLists(Device& device, Particles& particles, ListRange range, Precision precision, ListBudget budget,
                const SpecialPairs& special, const GhostNeeds& ghosts = {})
      : order_(device, particles, range, precision, ghosts),
        tiles_(device, particles, order_, precision, budget, special),
        replays_(device) {}

  const CellOrder& order() const { return order_; }
  TileTables tables() const { return tiles_.tables(); }
  std::vector<ScaledList> scaled_lists() const { return tiles_.scaled_lists(); }
  int64_t rebuilds(int32_t replica = 0) const { return order_.sorts_of(replica); }

  /// Calls sweep(kinds) to queue a pass over the tiles. If there are ghosts, it may do so twice: for the
  /// tiles that need none, while these values of theirs are on the way, and then for the rest.
  template <class Sweep>
  void sweep_with(const FieldList& field_list, const Sweep& sweep) const {
    if (order_.domain() == nullptr) return sweep(inner_tiles);
    if (!order_.domain()->can_overlap()) {
      order_.domain()->refresh(field_list);
      return sweep(inner_tiles | border_tiles);
    }
    order_.domain()->refresh(field_list, [&] { sweep(inner_tiles); });
    sweep(border_tiles);
  }

  void follow_boxes(bool change, bool flip) { order_.follow_boxes(change, flip); }
  /// A fixed box's steps measure displacements as they are, so they need lists that were built in it.
  void renew_if_deformed() {
    if (order_.mark_deformed()) need_ = Need::sort;
  }

  void renew(std::span<const ReplicaSwap> swaps) {
    order_.mark_stale(swaps);
    need_ = Need::sort;
  }

  /// The packed position buffer that holds the present positions.
  int position_buffer() const { return position_buffer_; }
  void note_moves(int64_t moves) { position_buffer_ ^= static_cast<int>(moves % 2); }

  bool needs_repairs() const { return need_ != Need::nothing; }
  /// Queues whatever the last halt called for, under the first TileLists::launches launch indices.
  void queue_repairs(AbortFlag abort_flag, double dt) {
    if (need_ == Need::sort) {
      if (order_.prepare(dt)) {
        tiles_.discard();
        replays_.clear();
      }
      if (order_.sorts_all()) position_buffer_ = 0;
      const auto rebuild = [&] {
        order_.queue_sort(position_buffer_);
        tiles_.queue_build(abort_flag, order_.domain() != nullptr ? StaleReplicas{} : order_.stale());
      };
      if (order_.domain() != nullptr) {
        rebuild();
      } else {
        replays_.run(order_.sort_signature(position_buffer_), rebuild);
      }
    } else if (need_ == Need::room) {
      tiles_.refit();
      replays_.clear();
      tiles_.queue_build(abort_flag);
    }
    need_ = Need::nothing;
  }

  /// The lists themselves follow from the order, and are built again.
  void persist(const ReplicaArchives& archives) { order_.persist(archives); }

  void note_halt(const Control& control) {
    if (control.halted_for(Halt::stale_lists)) need_ = Need::sort;
    if (control.halted_for(Halt::overflow)) need_ = Need::room;
  }

 private:
  enum class Need { nothing, sort, room };

  CellOrder order_;
  TileLists tiles_;
  ReplayCache<CellOrder::Signature> replays_;
  Need need_ = Need::sort;
  int position_buffer_ = 0;
};

}  // namespace mote
