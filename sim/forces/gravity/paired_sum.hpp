#pragma once

#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"

namespace mote {

/// The direct sum that takes each pair once, over this many bodies with one softening.
class PairedSum {
 public:
  PairedSum(Device& device, size_t count, Softening<double> softening, double constant, Precision precision);

  /// Sums over the result's particles. With `sharing`, the ranks divide the work.
  void queue(AbortFlag abort_flag, const GravityResult& result, double per_mass,
             GravitySharing* sharing = nullptr);

 private:
  Device& device_;
  int32_t count_;
  Softening<double> softening_;
  double constant_;
  Precision precision_;
  Buffer<Totals> bounds_{device_, 1};
  Buffer<uint64_t> keys_, sorted_keys_{device_, keys_.size()};
  Buffer<int32_t> indices_{device_, keys_.size()}, order_{device_, keys_.size()};
  Buffer<Body> bodies_{device_, divide_up<size_t>(count_, group_bodies) * group_bodies};
  Buffer<Bounds> chunk_bounds_{device_, keys_.size() > 0 ? bodies_.size() / chunk_bodies : 0};
  Buffer<Bounds> group_bounds_{device_, chunk_bounds_.size() / chunks_per_group};
  Buffer<uint64_t> sums_{device_, bodies_.size() * gravity_sums_per_body* FixedPointSums::planes};
};

}  // namespace mote
