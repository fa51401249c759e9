#include "sim/integrators/common/step_queue.hpp"

#include <algorithm>

#include "sim/state/step_table.hpp"

namespace mote {
namespace {

/// A step has one launch index for the forces and one for the move.
constexpr int32_t launches_per_step = 2;

}  // namespace

void StepQueue::queue(AbortFlag abort_flag, const Batch& batch) {
  for (int32_t queued_step = 0; queued_step < batch.queued_steps;
       ++queued_step, abort_flag = abort_flag.later(launches_per_step)) {
    const bool opens = !batch.is_last || queued_step < batch.queued_steps - 1;
    queue_step({{.abort_flag = abort_flag,
                 .queued_step = queued_step,
                 .position_buffer = (batch.position_buffer + queued_step) % 2,
                 .energy_virials = batch.energy_virials && !opens},
                abort_flag.later(1),
                !batch.is_first || queued_step > 0,
                opens,
                (batch.phase + queued_step) % cycle_.period});
    engine_.queue_shared_halt();
  }
}

// The length of a batch decides how often the host waits and how many launches fall through a closed
// abort flag. It has no say in when lists are rebuilt, so it may follow the clock.
int64_t StepQueue::batch_length(int64_t step) const {
  if (!engine_.can_queue_steps()) return 1;
  // Batches that end on round steps recur, and so need few launch graphs.
  constexpr int64_t round_steps = 50;
  if (engine_.triad_lists() != nullptr)
    return std::min(longest_batch_, round_steps - (step - cycle_.first_step) % round_steps);
  if (engine_.lists() == nullptr) return longest_batch_;
  const int64_t expected = std::max(rebuild_interval_ - since_rebuild_, since_rebuild_ - rebuild_interval_);
  // Among many replicas, one or another halts nearly every step.
  const int64_t spare = engine_.runs_past_halts() || rebuild_interval_ == 1 ? 0 : 2;
  return std::clamp<int64_t>(expected + spare, 1, longest_batch_);
}

void StepQueue::pace(int64_t steps_done, bool stale, std::chrono::duration<double> elapsed) {
  constexpr std::chrono::milliseconds responsive(250);
  // Every rank must queue equally many steps.
  if (engine_.ranks() != nullptr && engine_.can_queue_steps())
    elapsed = std::chrono::duration<double>(IdRange{engine_.ranks()}.allreduce_max(elapsed.count()));
  since_rebuild_ += steps_done;
  if (stale) rebuild_interval_ = std::exchange(since_rebuild_, 0);
  if (elapsed < responsive)
    longest_batch_ = std::min<int64_t>(std::max(longest_batch_, 2 * steps_done), max_queued_steps);
  if (elapsed > 4 * responsive) longest_batch_ = std::max<int64_t>(steps_done / 2, 1);
}

bool StepQueue::advance(int64_t first_step, int64_t steps, bool energy_virials,
                        const std::function<bool(int64_t)>& reached) {
  NeighborLists* lists = engine_.lists();
  int64_t queued_steps = steps > 0 ? steps + 1 : 0;
  for (int64_t queued_step = 0; queued_step < queued_steps;) {
    const auto started = std::chrono::steady_clock::now();
    const auto length =
        static_cast<int32_t>(std::min(queued_steps - queued_step, batch_length(first_step + queued_step)));
    plan(first_step + queued_step, length);
    const AbortFlag abort_flag = engine_.begin_batch(first_step + queued_step, length, dt_);
    const bool closes = queued_step + length == queued_steps;
    const Batch batch{length,
                      queued_step == 0,
                      closes,
                      closes && energy_virials,
                      lists != nullptr ? lists->position_buffer() : 0,
                      engine_.particles().array_set(),
                      static_cast<int32_t>((first_step + queued_step - cycle_.first_step) % cycle_.period)};
    if (engine_.can_record_forces()) {
      replays_.run(batch, [&] { queue(abort_flag, batch); });
    } else {
      queue(abort_flag, batch);
    }
    const Control control = engine_.end_batch();
    if (control.halted_for(Halt::overflow)) {
      // The step that found no room has not moved, and the repair will change what the launch graphs hold.
      queued_step += std::max(control.halt_index + 1 - abort_flag.launch_index, 0) / launches_per_step;
      engine_.device().void_launch_graphs();
      continue;
    }
    const int64_t done = control.reasons == 0
                             ? length
                             : (control.halt_index - abort_flag.launch_index) / launches_per_step + 1;
    queued_step += done;
    const bool at_goal = control.halted_for(Halt::goal);
    const bool closed = queued_step == queued_steps || at_goal;
    const bool blew_up = control.halted_for(Halt::blow_up);
    if (blew_up) engine_.note_blow_up(divided_step_.value_or(first_step + queued_step - 1), closed ? 0 : dt_);
    if (lists != nullptr) lists->note_moves(closed ? done - 1 : done);
    pace(done, control.halted_for(Halt::stale_lists), std::chrono::steady_clock::now() - started);
    const bool goes_on = !reached || reached(first_step + queued_step - 1);
    if (at_goal) return true;
    if ((!goes_on || blew_up) && queued_step + 1 < queued_steps) {
      queued_steps = queued_step + 1;
      energy_virials = true;
    }
  }
  return false;
}

void StepQueue::advance_in_substeps(int64_t step, int32_t count) {
  // Noise is keyed by the step, so substeps have numbers that no whole step can have.
  constexpr int64_t first_substep = int64_t{1} << 55;
  divided_step_ = step + 1;
  advance(first_substep + step * most_substeps, count, true);
  divided_step_.reset();
}

}  // namespace mote
