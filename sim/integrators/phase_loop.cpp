#include "sim/integrators/phase_loop.hpp"

#include <algorithm>

#include "sim/phase_table.hpp"

namespace mote {
namespace {

/// One for the forces and one for the move.
constexpr int32_t tickets_per_phase = 2;

}  // namespace

void PhaseLoop::queue(Gate gate, const Batch& batch) {
  for (int32_t phase = 0; phase < batch.phases; ++phase, gate = gate.later(tickets_per_phase)) {
    const bool opens = !batch.is_last || phase < batch.phases - 1;
    queue_phase({{.gate = gate,
                  .phase = phase,
                  .site_buffer = (batch.site_buffer + phase) % 2,
                  .tallies = batch.tallies && !opens},
                 gate.later(1),
                 !batch.is_first || phase > 0,
                 opens});
  }
}

// The length of a batch decides how often the host waits and how many launches fall through a closed
// gate. It has no say in when lists are rebuilt, so it may follow the clock.
int64_t PhaseLoop::batch_length() const {
  if (!engine_.can_record_forces()) return 1;
  if (engine_.lists() == nullptr) return longest_batch_;
  const int64_t expected = std::max(rebuild_interval_ - since_rebuild_, since_rebuild_ - rebuild_interval_);
  // Among many replicas, one or another halts nearly every step.
  const int64_t spare = engine_.runs_past_halts() || rebuild_interval_ == 1 ? 0 : 2;
  return std::clamp<int64_t>(expected + spare, 1, longest_batch_);
}

void PhaseLoop::pace(int64_t phases_done, bool stale, std::chrono::duration<double> elapsed) {
  constexpr std::chrono::milliseconds responsive(250);
  since_rebuild_ += phases_done;
  if (stale) rebuild_interval_ = std::exchange(since_rebuild_, 0);
  if (elapsed < responsive)
    longest_batch_ = std::min<int64_t>(std::max(longest_batch_, 2 * phases_done), max_batch_phases);
  if (elapsed > 4 * responsive) longest_batch_ = std::max<int64_t>(phases_done / 2, 1);
}

bool PhaseLoop::advance(int64_t first_step, int64_t steps, bool tallies,
                        const std::function<bool(int64_t)>& reached) {
  NeighborLists* lists = engine_.lists();
  int64_t phases = steps > 0 ? steps + 1 : 0;
  for (int64_t phase = 0; phase < phases;) {
    const auto started = std::chrono::steady_clock::now();
    const auto length = static_cast<int32_t>(std::min(phases - phase, batch_length()));
    plan(first_step + phase, length);
    const Gate gate = engine_.begin_batch(first_step + phase, length, dt_);
    const bool closes = phase + length == phases;
    const Batch batch{length,
                      phase == 0,
                      closes,
                      closes && tallies,
                      lists != nullptr ? lists->site_buffer() : 0,
                      engine_.particles().array_set()};
    if (engine_.can_record_forces()) {
      replays_.run(batch, [&] { queue(gate, batch); });
    } else {
      queue(gate, batch);
    }
    const Control control = engine_.end_batch();
    if (control.halted_for(Halt::overflow)) {
      // No phase ran, and the repair will change what the recordings hold.
      replays_.clear();
      continue;
    }
    const int64_t done =
        control.reasons == 0 ? length : (control.halt_ticket - gate.ticket) / tickets_per_phase + 1;
    phase += done;
    const bool at_goal = control.halted_for(Halt::goal);
    const bool closed = phase == phases || at_goal;
    const bool blew_up = control.halted_for(Halt::blow_up);
    if (blew_up) engine_.note_blow_up(first_step + phase - 1, closed ? 0 : dt_);
    if (lists != nullptr) lists->note_moves(closed ? done - 1 : done);
    pace(done, control.halted_for(Halt::stale_lists), std::chrono::steady_clock::now() - started);
    const bool goes_on = !reached || reached(first_step + phase - 1);
    if (at_goal) return true;
    if ((!goes_on || blew_up) && phase + 1 < phases) {
      phases = phase + 1;
      tallies = true;
    }
  }
  return false;
}

}  // namespace mote
