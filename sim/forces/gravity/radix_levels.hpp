// Sorts bodies by their keys, and cuts that order into the levels of cells that kernels/fmm/tree.hpp
// describes.
#pragma once

#include "kernels/core/buffer.hpp"
#include "kernels/fmm/topology.hpp"

namespace mote {

class RadixLevels {
 public:
  struct Marks {
    int32_t leaves;
    bool has_ties;  ///< More than a leaf's bodies have one key.
  };

  /// A lone level serves up to `served` bodies, and each further one eight times as many.
  RadixLevels(Device& device, int32_t count, int64_t served, int least_levels = 1);

  // A build fills these two, and then makes the three calls that follow. The last two wait for the device.
  std::span<uint64_t> unsorted_keys() const { return keys_.span(); }
  std::span<int32_t> indices() const { return indices_.span(); }
  void sort(int key_bits = 64);
  /// Any fine keys are in the place of the unsorted ones.
  Marks mark(const fmm::Kinds& kinds, bool with_fine_keys, int parting_bits = fmm::kind_bits);
  fmm::Numbering number(int32_t leaves);

  /// Makes the sorted order that of the next sort's input, and returns it.
  std::span<const int32_t> keep_order();

  int levels() const { return levels_; }
  /// The level above the last is the root's.
  int32_t first_cell(int level) const { return level_starts_[level]; }
  int32_t cells_on(int level) const { return level_starts_[level + 1] - level_starts_[level]; }
  std::span<const uint64_t> keys() const { return sorted_keys_.span(); }
  std::span<const int32_t> order() const { return order_.span(); }
  std::span<const std::uint8_t> ranks() const { return ranks_.span(); }
  std::span<const uint32_t> leaves_before() const { return leaves_before_.span(); }

 private:
  Device& device_;
  int32_t count_;
  int levels_;
  std::vector<int32_t> level_starts_;
  Buffer<uint64_t> keys_, sorted_keys_{device_, keys_.size()};
  Buffer<int32_t> indices_{device_, keys_.size()}, order_{device_, keys_.size()};
  Buffer<int32_t> first_bodies_{device_}, starts_{device_, fmm::max_levels + 1};
  Buffer<std::uint8_t> ranks_{device_, keys_.size()};
  Buffer<uint32_t> leaves_before_{device_, keys_.size() + 2}, upper_{device_};
};

}  // namespace mote
