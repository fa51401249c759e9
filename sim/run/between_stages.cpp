// What a StageLoop lets its caller do while it is not running.
#include "sim/run/stage_loop.hpp"

namespace mote {

void StageLoop::set_states(std::span<const State> states) {
  if (!is_between_stages_) throw std::invalid_argument("a state can be set only before a stage");
  engine_.set_states(states);
  if (lead().reports().empty()) return prepare();
  initialize();
  has_forces_ = false;
  ensure_forces(true);
  error_check();
}

void StageLoop::reopen() {
  if (!active_.empty()) return;
  active_ = {0};
  engine_.check_lone_replica_again();
  is_between_stages_ = true;
}

void StageLoop::check_stage_can_end() const {
  const ReplicaProgress& own = progress();
  if (!is_between_stages_ && !own.stage_is_over() && (own.settings().expansion || own.now().between_steps))
    throw InputError("the stage that was stopped cannot end here; first finish it, with run()");
}

void StageLoop::end_stage(RunListener* listener) {
  if (is_between_stages_) return;
  check_stage_can_end();
  lead().end_early(listener != nullptr);
  if (listener != nullptr) run(*listener, RunExtent::one_stage);
  reopen();
  is_between_stages_ = true;
}

Measurement StageLoop::measure(bool evaluates_again) {
  has_forces_ &= !evaluates_again;
  ensure_forces(true);
  return engine_.measure(0);
}

}  // namespace mote
