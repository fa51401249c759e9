#include "kernels/gravity/one_sided_sum.hpp"

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

/// Targets lie along the lanes, and each sums its sources in order, so the other lanes change none of its
/// bits.
template <bool WithJerk, bool IsSpline>
void sum_one_sided(int threads, const OneSidedSum& query) {
  constexpr int width = 4;
  constexpr int32_t pairs_per_task = 1 << 13;
  const int32_t count = *query.target_count;
  for_each_index(threads, divide_up(count, width), 1 + pairs_per_task / (width * query.sources + 1),
                 [&](int32_t group) {
                   Vec3Lanes<double, width> at;
                   Vec3Lanes<double, width> velocity;
                   Vec3Lanes<double, width> acceleration;
                   Vec3Lanes<double, width> jerk;
                   Lanes<double, width> softening{};
                   Lanes<double, width> potential{};
                   Lanes<int64_t, width> own{};
                   for (int lane = 0; lane < width; ++lane) {
                     own[lane] = query.targets[std::min(group * width + lane, count - 1)];
                     at.store(lane, query.bodies[own[lane]].at);
                     velocity.store(lane, query.bodies[own[lane]].velocity);
                     softening[lane] = query.bodies[own[lane]].softening;
                   }
                   for (int64_t j = 0; j < query.sources; ++j) {
                     const MovingBody other = query.bodies[j];
#pragma GCC unroll 1
                     for (int lane = 0; lane < width; ++lane) {
                       GravityAtBody sum{acceleration.load(lane), jerk.load(lane), potential[lane]};
                       add_pull<WithJerk, IsSpline>({at.load(lane), 0, velocity.load(lane), softening[lane]},
                                                    other, own[lane] != j, sum);
                       acceleration.store(lane, sum.acceleration);
                       jerk.store(lane, sum.jerk);
                       potential[lane] = sum.potential;
                     }
                   }
                   for (int lane = 0; lane < std::min(width, count - group * width); ++lane) {
                     query.partial_sums[group * width + lane] = {acceleration.load(lane), jerk.load(lane),
                                                                 potential[lane]};
                   }
                 });
}

}  // namespace

void one_sided_sum(int threads, const OneSidedSum& query) {
  const auto run = query.with_jerk
                       ? (query.is_spline ? sum_one_sided<true, true> : sum_one_sided<true, false>)
                       : (query.is_spline ? sum_one_sided<false, true> : sum_one_sided<false, false>);
  run(threads, query);
}

}  // namespace mote::cpu
