#pragma once

#include "kernels/fmm/topology.hpp"
#include "sim/forces/term/force_term.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

/// Sorts the bodies and lays out the cells for each evaluation. It waits for the device to count the cells.
class FmmTopology {
 public:
  FmmTopology(Device& device, const Softenings& softenings, const System& system);

  void build(const ParticleView& particles);

  /// The tree's lengths are the deck's times this power of two.
  double per_length() const { return per_length_; }
  Vec3d middle() const { return middle_; }
  int levels() const { return levels_; }
  /// The level above the last is the root's.
  int32_t first_cell(int level) const { return level_starts_[level]; }
  int32_t cells_on(int level) const { return level_starts_[level + 1] - level_starts_[level]; }
  std::span<fmm::Cell> cells() const { return cells_.first(first_cell(levels_) + 1); }
  const fmm::Kinds& kinds() const { return kinds_; }
  std::span<const uint64_t> keys() const { return sorted_keys_.span(); }
  std::span<const int32_t> order() const { return order_.span(); }
  std::span<const uint32_t> leaves_before() const { return leaves_before_.span(); }

 private:
  /// Returns the number of leaves, or nothing if the keys are too coarse.
  std::optional<int32_t> sort_and_mark(fmm::MakeKeys keying, bool with_fine_keys);

  Device& device_;
  int32_t count_;
  fmm::Kinds kinds_;
  std::vector<double> reaches_;  ///< Of each kind's softening.
  int levels_ = 1;
  double per_length_ = 1;
  Vec3d middle_;
  std::vector<int32_t> level_starts_;
  Buffer<Totals> bounds_{device_, 1};
  Buffer<uint64_t> keys_, sorted_keys_{device_, keys_.size()};
  Buffer<int32_t> softening_of_type_, indices_{device_, keys_.size()}, order_{device_, keys_.size()};
  Buffer<int32_t> first_bodies_{device_}, starts_{device_, fmm::max_levels + 1};
  Buffer<std::uint8_t> ranks_{device_, keys_.size()};
  Buffer<uint32_t> leaves_before_{device_, keys_.size() + 2}, upper_{device_};
  Buffer<fmm::Cell> cells_{device_};
};

}  // namespace mote
