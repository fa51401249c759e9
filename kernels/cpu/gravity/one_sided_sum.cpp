#include "kernels/gravity/one_sided_sum.hpp"

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

constexpr int width = 4;

/// Targets lie along the lanes, and each sums its sources in order, so the other lanes change none of its
/// bits.
template <bool WithJerk, bool IsSpline>
void sum_group(const OneSidedSum& query, int32_t group) {
  const int32_t used = std::min(width, *query.target_count - group * width);
  Vec3Lanes<double, width> at;
  Vec3Lanes<double, width> velocity;
  Vec3Lanes<double, width> acceleration;
  Vec3Lanes<double, width> jerk;
  Lanes<double, width> softening{};
  Lanes<double, width> potential{};
  Lanes<double, width> radius2{};
  Lanes<double, width> twice_horizon{};
  Lanes<int64_t, width> own{};
  for (int lane = 0; lane < width; ++lane) {
    own[lane] = query.targets[group * width + std::min(lane, used - 1)];
    at.store(lane, query.bodies[own[lane]].at);
    velocity.store(lane, query.bodies[own[lane]].velocity);
    softening[lane] = query.bodies[own[lane]].softening;
    if (!WithJerk || lane >= used) continue;
    radius2[lane] = query.searches[own[lane]].radius2;
    twice_horizon[lane] = query.searches[own[lane]].twice_horizon;
  }
  for (int64_t j = 0; j < query.sources; ++j) {
    const MovingBody other = query.bodies[j];
    Lanes<int64_t, width> is_near{};
#pragma GCC unroll 1
    for (int lane = 0; lane < width; ++lane) {
      GravityAtBody sum{acceleration.load(lane), jerk.load(lane), potential[lane]};
      const MovingBody target{at.load(lane), 0, velocity.load(lane), softening[lane]};
      if constexpr (WithJerk) {
        is_near[lane] =
            add_pull_and_search<IsSpline>(target, other, radius2[lane], twice_horizon[lane], sum) ? 1 : 0;
      } else {
        add_pull<false, IsSpline>(target, other, own[lane] != j, sum);
      }
      acceleration.store(lane, sum.acceleration);
      jerk.store(lane, sum.jerk);
      potential[lane] = sum.potential;
    }
    if ((is_near[0] | is_near[1] | is_near[2] | is_near[3]) == 0) continue;
    for (int lane = 0; lane < width; ++lane) {
      if (is_near[lane] != 0) query.add_neighbor(static_cast<int32_t>(own[lane]), static_cast<int32_t>(j));
    }
  }
  for (int lane = 0; lane < used; ++lane)
    query.partial_sums[group * width + lane] = {acceleration.load(lane), jerk.load(lane), potential[lane]};
}

template <bool WithJerk, bool IsSpline>
void sum_one_sided(int threads, const OneSidedSum& query) {
  constexpr int32_t pairs_per_task = 1 << 13;
  for_each_index(threads, divide_up(*query.target_count, width),
                 1 + pairs_per_task / (width * query.sources + 1),
                 [&](int32_t group) { sum_group<WithJerk, IsSpline>(query, group); });
}

}  // namespace

void one_sided_sum(int threads, const OneSidedSum& query) {
  const auto run = query.searches != nullptr
                       ? (query.is_spline ? sum_one_sided<true, true> : sum_one_sided<true, false>)
                       : (query.is_spline ? sum_one_sided<false, true> : sum_one_sided<false, false>);
  run(threads, query);
}

}  // namespace mote::cpu
