#include "sim/run/error_check_schedule.hpp"

#include <bit>

namespace mote {
namespace {

/// A block step is many small ones, and a minimisation soon takes away the forces that errors are judged by.
int64_t steps_between_error_checks(const Config& config, const StageConfig& stage) {
  return stage.expansion ? 8 : stage.blocks ? 16 : config.forces.gravity ? 128 : stage.minimize ? 64 : 1000;
}

/// The box strains by about half a per cent at most in this many steps.
int64_t steps_between_box_looks(const StageConfig& stage, int64_t most) {
  auto steps = static_cast<double>(most);
  if (stage.minimize && stage.minimize->box) steps = 4;
  if (stage.barostat) steps = std::min(steps, stage.barostat->damping / stage.dt.value() / 8);
  for (size_t k = 0; stage.deform && k < stage.deform->rates.size(); ++k) {
    const std::optional<StrainRateConfig>& given = stage.deform->rates.at(k);
    if (given) steps = std::min(steps, 0.005 / (given->fastest() * stage.dt.value()));
  }
  auto divisor = static_cast<int64_t>(std::max(steps, 1.0));
  while (most % divisor != 0) --divisor;
  return divisor;
}

/// Whether the structure may change quickly at first.
bool starts_unsettled(const Config& config, size_t index) {
  if (index == 0) return true;
  const StageConfig& stage = config.run[index];
  const StageConfig& before = config.run[index - 1];
  const bool changes_temperature =
      stage.thermostat && (!before.thermostat || stage.thermostat->temperature.changes() ||
                           stage.thermostat->temperature.from != before.thermostat->temperature.to);
  return changes_temperature || stage.minimize || before.minimize || stage.forces || before.forces;
}

}  // namespace

ErrorCheckSchedule::ErrorCheckSchedule(const Config& config, size_t stage, const StageClock& clock)
    : interval_(steps_between_error_checks(config, config.run[stage])),
      box_interval_(steps_between_box_looks(config.run[stage], interval_)),
      minimizes_(config.run[stage].minimize.has_value()) {
  if (!config.forces.gravity && starts_unsettled(config, stage)) unsettled_from_ = clock.first_step;
}

int64_t ErrorCheckSchedule::next_early_after(int64_t step) const {
  if (!unsettled_from_) return max_steps;
  const int64_t age = std::max<int64_t>(step - *unsettled_from_, 0);
  auto next = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(age + 1)));
  // A minimiser lengthens its steps as it starts.
  if (minimizes_ && age < 32) next = std::min(next, age + 4 - age % 4);
  return next < interval_ ? *unsettled_from_ + next : max_steps;
}

int64_t ErrorCheckSchedule::next_after(int64_t step) const {
  return std::min(step + box_interval_ - step % box_interval_, next_early_after(step));
}

bool ErrorCheckSchedule::checks_at(int64_t step) const {
  return step % interval_ == 0 || next_early_after(step - 1) == step;
}

}  // namespace mote
