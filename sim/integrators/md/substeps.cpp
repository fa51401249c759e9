#include "sim/integrators/md/substeps.hpp"

#include <fmt/format.h>

#include "kernels/ensembles/stage_operations.hpp"
#include "sim/integrators/common/step_queue.hpp"

namespace mote {

int64_t Substeps::choose(int64_t step, const StageClock& clock) {
  // Steps that stay within the limit for so long need no check in between, for which the host would wait.
  constexpr int64_t interval = 8;
  const int64_t into_interval = (step - clock.first_step) % interval;
  if (!is_calm_ || into_interval == 0) {
    engine_.particles().reduce({}, FindFastest{engine_.particles().view(), engine_.motion().rules()},
                               largest_.span());
    const Totals largest = largest_.download(0);
    const auto distance_in = [&](double dt) {
      return dt * (std::sqrt(largest[0]) + dt / 2 * std::sqrt(largest[1]));
    };
    is_calm_ =
        distance_in(clock.dt) + (interval - 1) * square(clock.dt) * std::sqrt(largest[1]) <= max_distance_;
    for (count_ = 1; !(distance_in(clock.dt / count_) <= max_distance_); count_ *= 2) {
      if (count_ < StepQueue::most_substeps) continue;
      throw RunError(
          fmt::format("at step {}, a particle would move {:.3g} even in 1/{} of a step; shorten dt, or raise "
                      "adaptive.max_distance",
                      step, distance_in(clock.dt / count_), count_));
    }
  }
  return step + (is_calm_ ? interval - into_interval : 1);
}

}  // namespace mote
