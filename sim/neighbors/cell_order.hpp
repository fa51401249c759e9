#pragma once

#include "kernels/integrate/verlet.hpp"
#include "kernels/neighbors/binning.hpp"
#include "kernels/neighbors/tiles.hpp"
#include "sim/domain/domain.hpp"
#include "sim/neighbors/grid_layout.hpp"

namespace mote {

/// Keeps the particles sorted by cell, and holds the packed positions that the pair kernels read.
class CellOrder {
 public:
  CellOrder(Device& device, Particles& particles, ListRange range, Precision precision,
            const GhostNeeds& needs);

  /// The domain is null unless the particles are divided among ranks.
  Domain* domain() const { return domain_.get(); }

  /// Whether the device may change the boxes, and whether to keep them from leaning far.
  void follow_boxes(bool change, bool flip) {
    boxes_change_ = change;
    flips_ = flip;
  }
  /// Marks the replicas whose boxes are not those of their lists. Returns whether there are any.
  bool mark_deformed();

  /// Marks replicas that have been given other particles.
  void mark_stale(std::span<const ReplicaSwap> swaps);

  /// The host's part of a sort: fits the grids to the boxes and to the particles along open axes, and picks
  /// the replicas to sort. Returns whether the tiles need another shape. `dt` is zero between steps.
  bool prepare(double dt);
  /// Whether that sort takes every replica, and so may fill either packed position buffer.
  bool sorts_all() const { return chosen_count_ == 0; }
  /// The device's part: wraps and sorts the stale replicas, and renews their packed positions in this buffer.
  void queue_sort(int position_buffer) const;
  StaleReplicas stale() const { return {stale_.data()}; }
  void queue_all_fresh() const { device_.for_each({}, particles_.replicas(), MarkFresh{stale_.data()}); }
  /// All that queue_sort() depends on, apart from allocations.
  using Signature = std::tuple<int, int, int, int32_t, int, double>;
  Signature sort_signature(int position_buffer) const {
    return {particles_.array_set(), previous_cell_bits_, cell_bits_,
            chosen_count_,          position_buffer,     lead_.time};
  }
  int64_t sorts_of(int32_t replica) const { return sorts_[replica]; }

  /// Keeps what the last sort left, so that a resumed run sorts next at the step that an unbroken one would.
  void persist(const ReplicaArchives& archives);

  ListRange range() const { return range_; }
  Vec3i reach() const { return reach_; }
  int cell_bits() const { return cell_bits_; }
  /// The most cells that a tile could cover along each axis.
  Vec3i largest_tile() const;

  std::span<const CellGrid> grids() const { return grids_.span(); }
  std::span<const Box> built_boxes() const { return built_boxes_.span(); }
  std::span<const uint64_t> keys() const { return sorted_keys_.span(); }
  std::span<const QuantizedPosition> reference() const { return reference_.span(); }

  /// Steps alternate between two buffers, reading one while they write the other.
  template <class Real>
  std::span<PackedPosition<Real>> packed_positions(int buffer) const {
    const size_t count = particles_.held();
    return {reinterpret_cast<PackedPosition<Real>*>(packed_positions_.data()) + buffer * count, count};
  }

  template <class Real>
  DisplacementTest<Real> watch(int buffer) const {
    return {grids(), reference(), packed_positions<Real>(buffer), stale_.span()};
  }

 private:
  void lay_out();
  void fit_grids(std::span<const uint32_t> stale);
  void choose_replicas(std::span<const uint32_t> stale);
  void sort_across_ranks(int position_buffer) const;
  void persist_keys(const ReplicaArchives& archives);

  Device& device_;
  Particles& particles_;
  ListRange range_;
  Precision precision_;
  Vec3i reach_;
  Lead lead_;
  bool has_open_axis_ = false;
  bool boxes_change_ = false, flips_ = false, boxes_changed_ = false;
  bool is_restored_ = false;      ///< Then the next sort only repeats the last.
  bool keeps_reference_ = false;  ///< In the sort across ranks that has been prepared.
  int cell_bits_ = 0;
  int previous_cell_bits_ = 0;
  int32_t chosen_count_ = 0;
  Buffer<int32_t> chosen_;
  std::vector<int64_t> sorts_;
  std::vector<Bounds> occupied_;
  std::vector<Box> host_built_boxes_;
  Buffer<Box> built_boxes_;
  std::vector<CellGrid> host_grids_;
  Buffer<CellGrid> grids_;
  Buffer<uint32_t> stale_;
  Buffer<Totals> bounds_;
  PerParticle<uint64_t> keys_{particles_}, sorted_keys_{particles_};
  PerParticle<int32_t> indices_{particles_}, sorted_indices_{particles_};
  PerParticle<QuantizedPosition> reference_{particles_};
  PerParticle<std::byte> packed_positions_;
  std::unique_ptr<Domain> domain_;
};

}  // namespace mote
