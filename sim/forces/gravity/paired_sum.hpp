#pragma once

#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// The direct sum that takes each pair once, over this many bodies with one softening.
class PairedSum {
 public:
  /// With few bodies, sorting costs more than treating every chunk as near.
  static bool sorts(size_t count, bool is_spline, bool is_gpu);

  PairedSum(Device& device, size_t count, Softening<double> softening, double constant, Precision precision);

  /// Sums over the result's particles. With `sharing`, the ranks divide the work. Any `next_step` is then
  /// taken.
  void queue(AbortFlag abort_flag, const GravityResult& result, double per_mass,
             GravitySharing* sharing = nullptr, const AnyOpenStep* next_step = nullptr);

 private:
  Device& device_;
  int32_t count_;
  Softening<double> softening_;
  double constant_;
  Precision precision_;
  Buffer<Totals> bounds_{device_, 1};
  Buffer<uint64_t> keys_, sorted_keys_{device_, keys_.size()};
  Buffer<int32_t> indices_{device_, keys_.size()}, order_{device_, keys_.size()};
  Buffer<double> sorted_bodies_{device_, 4 * keys_.size()};  ///< Their x, y, z and mass, an array of each.
  size_t slots_ = divide_up<size_t>(count_, group_bodies) * group_bodies;
  Buffer<Bounds> chunk_bounds_{device_, keys_.size() > 0 ? slots_ / chunk_bodies : 0};
  Buffer<Bounds> group_bounds_{device_, chunk_bounds_.size() / chunks_per_group};
  Buffer<uint64_t> sums_{device_, slots_* gravity_sums_per_body* FixedPointSums::planes};
};

}  // namespace mote
