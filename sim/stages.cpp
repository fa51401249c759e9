#include "sim/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/force_field.hpp"
#include "sim/integrators/stage_rules.hpp"

namespace mote {
namespace {

using Clock = std::chrono::steady_clock;

/// At fixed steps, so that what an audit changes does not depend on the output. A block step is many small
/// ones.
int64_t steps_between_audits(const Config& config, size_t stage) {
  return config.run[stage].blocks ? 16 : config.forces.gravity ? 128 : 1024;
}

int64_t rebuilds_of(const Engine& engine) {
  return engine.lists() != nullptr ? engine.lists()->rebuilds() : 0;
}

/// Every row of the log has the same columns, whichever terms its stage has.
std::vector<std::string> last_columns_of(const Config& config) {
  std::vector<std::string> columns;
  const auto is_extended = [](const StageConfig& stage) { return stage.rescales() || stage.barostat; };
  if (std::any_of(config.run.begin(), config.run.end(), is_extended)) columns.emplace_back("conserved");
  const auto add = [&](const ForcesConfig& forces) {
    for (const std::string& name : energy_names(forces)) {
      if (std::find(columns.begin(), columns.end(), name) == columns.end()) columns.push_back(name);
    }
  };
  add(config.forces);
  for (const StageConfig& stage : config.run) add(config.forces_of(stage));
  return columns;
}

bool conserves_energy(const StageConfig& stage, const Engine& engine) {
  const bool is_driven = stage.deform || stage.max_move || !stage.move.empty() || !stage.push.empty();
  const bool ramps = engine.has_ramps() || (stage.thermostat && stage.thermostat->temperature.changes()) ||
                     (stage.barostat && stage.barostat->changes());
  return !is_driven && !ramps && !stage.has_thermostat(ThermostatKind::langevin) &&
         !engine.forces_config().has_friction();
}

bool frames_need_tallies(const Config& config) {
  return config.output.snapshots && config.output.snapshots->needs_tallies();
}

double seconds_since(Clock::time_point& mark) {
  const Clock::time_point earlier = std::exchange(mark, Clock::now());
  return std::chrono::duration<double>(mark - earlier).count();
}

}  // namespace

StageLoop::StageLoop(Engine& engine, const Config& config)
    : engine_(engine), config_(config), last_columns_(last_columns_of(config)), written_(observables) {
  for (const ObservableConfig& settings : config.observe) observers_.emplace_back(settings, config, engine);
}

std::pair<size_t, int64_t> StageLoop::position_in(const Archive& archive) {
  return {archive.get<size_t>("run/stage"), archive.get<int64_t>("run/step")};
}

std::pair<StageClock, Moment> StageLoop::clock_in(const Archive& archive, const Config& config) {
  const auto [stage, step] = position_in(archive);
  if (stage >= config.run.size()) Archive::fail("run/stage");
  // Before stages could end early or choose their steps, the deck alone said when each began.
  if (!archive.has("run/time"))
    return {stage_clocks(config)[stage], stage_clocks(config)[stage].moment_at(step)};
  const Moment first{archive.get<int64_t>("run/first_step"), archive.get<double>("run/first_time")};
  const StageClock clock = stage_clock(config.run[stage], first);
  return {clock, clock.is_adaptive
                     ? Moment{step, archive.get<double>("run/time"), archive.get<bool>("run/between_steps")}
                     : clock.moment_at(step)};
}

void StageLoop::persist(Archive& archive) {
  if (archive.restoring()) {
    std::tie(clock_, now_) = clock_in(archive, config_);
    reports_.resize(position_in(archive).first + 1);
  } else {
    archive.put("run/stage", static_cast<int64_t>(stage()));
    archive.put("run/step", now_.step);
    archive.put("run/time", now_.time);
    archive.put("run/between_steps", now_.between_steps);
    archive.put("run/first_step", clock_.first_step);
    archive.put("run/first_time", clock_.first_time);
  }
  for (size_t index = 0; index < reports_.size(); ++index)
    reports_[index].persist(archive, fmt::format("run/stages/{}/", index));
  for (size_t index = 0; index < observers_.size(); ++index)
    observers_[index].persist(archive, fmt::format("run/observables/{}/", index));
  archive.keep("run/checkpoint_seconds", checkpoint_seconds_);
  // A stage that is added on resuming cannot add to the log's header.
  if (!archive.restoring() || archive.has("run/last_columns")) {
    archive.keep("run/last_columns", last_columns_);
  } else {
    last_columns_ = energy_names(config_.forces);
  }
  if (archive.restoring()) take_forces_of(stage(), clock_);
  engine_.persist(archive);
  if (archive.restoring()) equip();
  integrator_->persist(archive);
  watch_->persist(archive);
}

void StageLoop::prepare() {
  if (reports_.empty() && !config_.run.empty()) take_forces_of(0, stage_clock(config_.run.front(), now_));
  ensure_forces(true);
  if (reports_.empty()) engine_.audit(now_.step);
}

bool StageLoop::run(RunListener& listener) {
  time_counted_ = Clock::now();
  rebuilds_counted_ = rebuilds_of(engine_);
  if (!reports_.empty() && !finish_stage(listener)) return false;
  while (reports_.size() < config_.run.size()) {
    begin_stage();
    if (!finish_stage(listener)) return false;
  }
  engine_.measure_force_error();
  return true;
}

void StageLoop::begin_stage() {
  const StageConfig& settings = config_.run[reports_.size()];
  StageReport& report = reports_.emplace_back();
  report.name = settings.name.value_or(std::to_string(stage()));
  clock_ = stage_clock(settings, now_);
  const std::optional<size_t> forces_before = own_forces_;
  take_forces_of(stage(), clock_);
  if (stage() > 0 && config_.run[stage() - 1].changes_box() && engine_.lists() != nullptr) {
    engine_.lists()->renew_if_deformed();
    has_forces_ = false;
  }
  if (own_forces_ != forces_before && engine_.force_audit()) {
    ensure_forces(true);
    engine_.audit(now_.step);
  }
  report.conserves_energy = conserves_energy(settings, engine_);
  equip();
  integrator_->begin();
}

void StageLoop::take_forces_of(size_t stage, const StageClock& clock) {
  const StageConfig& settings = config_.run[stage];
  const std::optional<size_t> wanted = config_.has_own_forces(settings) ? std::optional(stage) : std::nullopt;
  if (std::exchange(own_forces_, wanted) != wanted) {
    integrator_.reset();
    engine_.set_forces(config_.forces_of(settings), clock.ramps());
    has_forces_ = false;
    rebuilds_counted_ = 0;
  }
  if (NeighborLists* lists = engine_.lists()) lists->follow_boxes(settings.changes_box(), settings.shears());
}

/// With what belongs to one stage and one system.
void StageLoop::equip() {
  schedules_ = {log_schedule(config_, stage()), snapshot_schedule(config_, stage()),
                render_schedule(config_, stage())};
  for (size_t index = 0; index < observers_.size(); ++index) {
    schedules_.push_back(observers_[index].watches(stage())
                             ? config_.observe[index].every.value_or(schedules_[log])
                             : Schedule{});
  }
  degrees_of_freedom_ = degrees_of_freedom(config_.run[stage()], engine_.forces_config(), engine_.system());
  integrator_.reset();
  integrator_ = make_integrator(engine_, config_, config_.run[stage()], clock_);
  watch_.emplace(engine_, config_.run[stage()]).start_trail(now_.time);
}

bool StageLoop::run_is_over() const {
  const auto is_empty = [](const StageConfig& later) { return later.steps == 0 || later.time == 0; };
  return stage_is_over() &&
         std::all_of(config_.run.begin() + std::ssize(reports_), config_.run.end(), is_empty);
}

bool StageLoop::is_due(size_t output, Moment moment) const {
  const bool is_table = output == log || output >= observables;
  const bool is_end = clock_.is_over(moment) || !reports_.back().ended_by.empty();
  return (is_table && (clock_.is_start(moment) || is_end)) || clock_.is_due(schedules_[output], moment);
}

Moment StageLoop::next_goal() const {
  Moment goal = clock_.next_break(now_);
  goal.step = std::min({goal.step, watch_->next_due(now_.step), single_step_ ? now_.step + 1 : max_steps});
  if (engine_.force_audit())
    goal.step = std::min(goal.step, now_.step + steps_between_audits(config_, stage()) -
                                        now_.step % steps_between_audits(config_, stage()));
  for (const Schedule& schedule : schedules_) clock_.stop_for(schedule, now_, goal);
  clock_.stop_for(config_.output.checkpoint.every, now_, goal);
  return clock_.is_adaptive ? goal : clock_.moment_at(goal.step);
}

bool StageLoop::wants_tallies(Moment goal) const {
  for (size_t output = 0; output < schedules_.size(); ++output) {
    if ((output != snapshots || frames_need_tallies(config_)) && is_due(output, goal)) return true;
  }
  return single_step_;
}

bool StageLoop::finish_stage(RunListener& listener) {
  const CheckpointConfig& checkpoints = config_.output.checkpoint;
  for (report(listener); !stage_is_over(); report(listener)) {
    const Moment goal = next_goal();
    const bool tallies = integrator_->leaves_forces() && wants_tallies(goal);
    Request request = Request::none;
    const auto reached = [&](Moment moment) {
      now_ = moment;
      note_progress();
      request = std::max(request, listener.on_progress(reports_.back(), moment));
      return request == Request::none;
    };
    const Moment before = now_;
    const Moment after = integrator_->advance(before, goal, tallies, reached);
    if (after != now_) reached(after);
    has_forces_ = integrator_->leaves_forces();
    has_tallies_ = has_forces_ && (tallies || now_.step < goal.step);
    if (now_ != before) written_.assign(written_.size(), false);
    if (!now_.between_steps) settle(listener);
    const bool at_end = run_is_over();
    if (at_end ? checkpoints.at_end
               : request >= Request::checkpoint || clock_.is_due(checkpoints.every, now_)) {
      listener.on_checkpoint(*this);
      checkpoint_seconds_ += seconds_since(time_counted_);
    }
    if (request == Request::stop && !at_end) return false;
    look_due_ = single_step_ || request == Request::look;
  }
  note_progress();
  return true;
}

/// What follows from a step, apart from its output.
void StageLoop::settle(RunListener& listener) {
  const std::vector<std::pair<int32_t, int32_t>> pairs = watch_->contacts(now_.time);
  const auto find_reason = [&] {
    StageReport& report = reports_.back();
    if (report.ended_by.empty()) report.ended_by = integrator_->reason_to_end();
    if (!report.ended_by.empty()) return;
    report.ended_by = watch_->reason_to_end(now_, [&] {
      return (sample().total_energy + report.energy_lost_in_mergers) / report.first_energy - 1;
    });
  };
  find_reason();
  if (!pairs.empty()) {
    merge(pairs, listener);
    find_reason();
  }
  if (engine_.force_audit() && now_.step % steps_between_audits(config_, stage()) == 0)
    engine_.audit(now_.step);
}

void StageLoop::merge(std::span<const std::pair<int32_t, int32_t>> pairs, RunListener& listener) {
  const double energy_before = sample().total_energy;
  std::vector<Merger> mergers;
  const std::unique_ptr<const System> earlier =
      engine_.replace_system(merged(engine_.system(), engine_.state(), pairs, mergers));
  has_forces_ = false;
  reports_.back().energy_lost_in_mergers += energy_before - sample().total_energy;
  equip();
  listener.on_mergers(engine_, now_, mergers);
}

void StageLoop::ensure_forces(bool with_tallies) {
  if (has_forces_ && (has_tallies_ || !with_tallies)) return;
  engine_.evaluate(now_.step);
  has_forces_ = has_tallies_ = true;
}

Sample StageLoop::sample() {
  ensure_forces(true);
  const Integrator::Extras extras = integrator_->extras(now_.step);
  return take_sample(engine_, now_.step, now_.time,
                     {degrees_of_freedom_, extras.extended, extras.driven_kinetic, last_columns_});
}

// A moment where two stages meet is reported by both, and written once.
void StageLoop::report(RunListener& listener) {
  const auto is_to_write = [&](size_t output) {
    if (written_[output] || !is_due(output, now_)) return false;
    ensure_forces(output != snapshots || frames_need_tallies(config_));
    return static_cast<bool>(written_[output] = true);
  };
  if (is_due(log, now_)) {
    const Sample row = sample();
    reports_.back().add(row);
    if (is_to_write(log)) listener.on_sample(row);
    for (const std::string& warning : engine_.warnings()) {
      if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end())
        listener.on_warning(fmt::format("by step {}, {}", now_.step, warnings_.emplace_back(warning)));
    }
  }
  if (is_to_write(snapshots)) listener.on_snapshot(engine_, now_.step, now_.time);
  if (is_to_write(pictures)) listener.on_picture(now_.step, now_.time);
  for (size_t index = 0; index < observers_.size(); ++index) {
    if (!observers_[index].watches(stage()) || !is_due(observables + index, now_)) continue;
    ensure_forces(true);
    double lost = 0;
    for (const StageReport& stage : reports_) lost += stage.energy_lost_in_mergers;
    const Occasion occasion{stage(), clock_, schedules_[observables + index], now_, stage_is_over(), lost};
    listener.on_observation(index, now_, observers_[index].observe(occasion));
  }
  if (std::exchange(look_due_, false)) {
    const Sample seen = sample();
    note_progress();
    single_step_ = listener.on_look(seen);
    time_counted_ = Clock::now();
  }
}

void StageLoop::note_progress() {
  StageReport& report = reports_.back();
  report.steps = now_.step - clock_.first_step;
  report.seconds += seconds_since(time_counted_);
  report.list_rebuilds += rebuilds_of(engine_) - rebuilds_counted_;
  rebuilds_counted_ = rebuilds_of(engine_);
}

}  // namespace mote
