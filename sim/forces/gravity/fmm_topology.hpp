#pragma once

#include "sim/forces/gravity/radix_levels.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

/// Sorts the bodies and lays out the cells for each evaluation. It waits for the device to count the cells.
class FmmTopology : public RadixLevels {
 public:
  FmmTopology(Device& device, const Softenings& softenings, const System& system);

  void build(const ParticleView& particles);

  /// The tree's lengths are the deck's times this power of two.
  double per_length() const { return per_length_; }
  Vec3d middle() const { return middle_; }
  std::span<fmm::Cell> cells() const { return cells_.first(first_cell(levels()) + 1); }
  const fmm::Kinds& kinds() const { return kinds_; }

 private:
  /// Returns the number of leaves, or nothing if the keys are too coarse.
  std::optional<int32_t> sort_and_mark(fmm::MakeKeys keying, bool with_fine_keys);

  Device& device_;
  int32_t count_;
  fmm::Kinds kinds_;
  std::vector<double> reaches_;  ///< Of each kind's softening.
  double per_length_ = 1;
  Vec3d middle_;
  Buffer<Totals> bounds_{device_, 1};
  Buffer<int32_t> softening_of_type_;
  Buffer<fmm::Cell> cells_{device_};
};

}  // namespace mote
