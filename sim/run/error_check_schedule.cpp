#include "sim/run/error_check_schedule.hpp"

#include <bit>

namespace mote {
namespace {

constexpr int64_t first_early_error_check = 16;

/// A block step is many small ones, and a minimisation soon takes away the forces that errors are judged by.
int64_t steps_between_error_checks(const Config& config, const StageConfig& stage) {
  return stage.blocks ? 16 : config.forces.gravity ? 128 : stage.minimize ? 64 : 1000;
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
      box_interval_(steps_between_box_looks(config.run[stage], interval_)) {
  if (!config.forces.gravity && starts_unsettled(config, stage)) unsettled_from_ = clock.first_step;
}

int64_t ErrorCheckSchedule::next_after(int64_t step) const {
  const int64_t regular = step + box_interval_ - step % box_interval_;
  if (!unsettled_from_) return regular;
  const auto early =
      std::max(first_early_error_check,
               static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(step - *unsettled_from_ + 1))));
  return early < interval_ ? std::min(regular, *unsettled_from_ + early) : regular;
}

bool ErrorCheckSchedule::checks_at(int64_t step) const {
  const int64_t age = unsettled_from_ ? step - *unsettled_from_ : 0;
  return step % interval_ == 0 || (age >= first_early_error_check && age < interval_ &&
                                   std::has_single_bit(static_cast<uint64_t>(age)));
}

}  // namespace mote
