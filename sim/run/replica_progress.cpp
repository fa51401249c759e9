#include "sim/run/replica_progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/checks/combinations.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/forces/force_field.hpp"

namespace mote {
namespace {

void add_new(std::vector<std::string>& columns, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(columns, name) == 0) columns.push_back(name);
  }
}

/// Every row of the log has the same columns, whichever terms its stage has.
std::vector<std::string> last_columns_of(const Config& config) {
  std::vector<std::string> columns;
  const auto is_extended = [](const StageConfig& stage) {
    return stage.rescales() || stage.barostat || !stage.group_thermostats.empty();
  };
  if (std::any_of(config.run.begin(), config.run.end(), is_extended)) columns.emplace_back("conserved");
  const auto add_terms = [&](const ForcesConfig& forces) {
    add_new(columns, energy_names(forces));
    add_new(columns, value_names(forces));
  };
  add_terms(config.forces);
  for (const StageConfig& stage : config.run) add_terms(config.forces_of(stage));
  for (const StageConfig& stage : config.run) add_new(columns, stage.value_names());
  return columns;
}

/// This ignores the energy that `max_move` takes.
bool conserves_energy(const StageConfig& stage, const Engine& engine) {
  const bool is_driven = stage.deform || !stage.move.empty() || !stage.push.empty() || stage.heat_drive;
  const bool ramps = engine.has_ramps() || (stage.thermostat && stage.thermostat->temperature.changes()) ||
                     (stage.barostat && stage.barostat->changes());
  return !is_driven && !ramps && !stage.tempering && !stage.has_thermostat(ThermostatKind::langevin) &&
         !engine.forces_config().has_friction() &&
         EnergyReference::is_kept_by(engine.forces_config(), engine.units());
}

/// Returns the flow of time in the last of these stages.
TimeFlow time_flow_of(const Config& config, std::span<const StageReport> reports) {
  TimeFlow flow;
  for (size_t stage = 0; stage < reports.size(); ++stage) {
    const double direction = config.run[stage].direction();
    flow = {flow.offset + (flow.direction - direction) * (stage > 0 ? reports[stage - 1].end_time : 0),
            direction};
  }
  return flow;
}

/// Returns the keys of a stage that the event detector must see to.
StageConfig left_to_detector(const StageConfig& stage, bool goes_apart) {
  if (!stage.method().finds_events) return goes_apart ? StageConfig{} : stage;
  const UntilConfig until = stage.until.value_or(UntilConfig{});
  return {.until = UntilConfig{.energy_error = until.energy_error, .every = until.every}};
}

}  // namespace

SavedProgress SavedProgress::in(const Archive& archive) {
  const auto step = archive.get<int64_t>("run/step");
  return {archive.get<size_t>("run/stage"),
          step,
          step - archive.get<int64_t>("run/first_step"),
          archive.has("run/is_waiting"),
          archive.has("survivors/id") ? static_cast<int64_t>(archive.size_of<int64_t>("survivors/id")) : 0,
          archive.has("run/living") ? archive.get<int64_t>("run/living") : 0};
}

std::pair<StageClock, TimePoint> saved_clock(const Archive& archive, const Config& config) {
  const size_t stage = SavedProgress::in(archive).stage;
  const int64_t step = SavedProgress::in(archive).step;
  if (stage >= config.run.size()) Archive::fail("run/stage");
  const TimePoint first{archive.get<int64_t>("run/first_step"), archive.get<double>("run/first_time")};
  const StageClock clock = stage_clock(config.run[stage], first);
  return {clock, clock.is_adaptive ? TimePoint{step, archive.get<double>("run/time"),
                                               archive.get<bool>("run/between_steps")}
                                   : clock.time_point_at(step)};
}

ReplicaProgress::ReplicaProgress(Engine& engine, int32_t replica, const Config& config)
    : engine_(engine),
      replica_(replica),
      config_(config),
      last_columns_(last_columns_of(config)),
      now_{0, config.forces.first_time()},
      written_(observables) {
  for (const StageConfig& stage : config.run) {
    std::ranges::copy(value_names(config.forces_of(stage)), std::back_inserter(value_columns_));
    std::ranges::copy(stage.value_names(), std::back_inserter(value_columns_));
  }
  for (const ObservableConfig& settings : config.observe)
    samplers_.emplace_back(settings, config, this->replica());
  if (std::ranges::any_of(config.run, [](const StageConfig& stage) { return stage.mass_loss.has_value(); })) {
    const System& system = this->replica().system();
    for (int32_t tag = 0; tag < system.size(); ++tag) first_masses_[system.id[tag]] = system.mass[tag];
  }
  if (EnergyReference::applies_to(config)) guard_ = std::make_unique<RangeGuard>(config, this->replica());
}

TimeFlow ReplicaProgress::time_flow() const { return time_flow_of(config_, reports_); }

RunResult ReplicaProgress::result() const {
  RunResult result{now_.step, physical_now().time, replica().system().total(), checkpoint_seconds};
  int64_t step = 0;
  for (const StageReport& report : reports_) {
    step += report.steps;
    result.stage_ends.push_back(
        {step, time_flow_of(config_, std::span(reports_).first(result.stages.size() + 1))
                   .physical(report.end_time)});
    StageResult stage = StageResult::of(report, result.particles);
    for (const ObservableSampler& sampler : samplers_) {
      Named<Estimate> estimates = sampler.estimates(result.stages.size());
      if (!estimates.empty()) stage.observables.emplace_back(sampler.name(), std::move(estimates));
    }
    result.stages.push_back(std::move(stage));
  }
  return result;
}

void ReplicaProgress::persist(Archive& archive) {
  if (archive.restoring()) {
    std::tie(clock_, now_) = saved_clock(archive, config_);
    reports_.resize(SavedProgress::in(archive).stage + 1);
    is_reported_ = archive.has("run/written");
    is_under_way_ = archive.has("run/is_under_way");
    if (is_reported_) written_ = archive.array<int32_t>("run/written", observables);
  } else {
    archive.put("run/stage", static_cast<int64_t>(stage()));
    archive.put("run/step", now_.step);
    archive.put("run/time", now_.time);
    archive.put("run/between_steps", now_.between_steps);
    archive.put("run/first_step", clock_.first_step);
    archive.put("run/first_time", clock_.first_time);
    if (is_reported_) archive.put("run/written", written_);
    if (is_reported_ && stage_is_over()) archive.put("run/is_waiting", true);
    if (is_under_way_) archive.put("run/is_under_way", true);
    if (living) archive.put("run/living", *living);
  }
  if (archive.is_kept("run/masses_time", masses_time_ != 0)) archive.keep("run/masses_time", masses_time_);
  for (size_t index = 0; index < reports_.size(); ++index)
    reports_[index].persist(archive, fmt::format("run/stages/{}/", index));
  for (size_t index = 0; index < samplers_.size() && engine_.has_part_in_output(); ++index) {
    samplers_[index].persist(archive, fmt::format("run/observables/{}/", index));
    if (archive.restoring() && is_reported_ && stage_is_over() && samplers_[index].watches(stage()))
      samplers_[index].note_seen(now_);
  }
  if (guard_) guard_->persist(archive);
  if (archive.is_kept("run/escaped", !escaped_.empty())) archive.keep("run/escaped", escaped_);
  archive.keep("run/checkpoint_seconds", checkpoint_seconds);
  archive.keep("run/last_columns", last_columns_);
  // A stage that is added on resuming puts its new columns after those that the log began with.
  if (archive.restoring()) {
    if (last_columns_.empty()) last_columns_ = energy_names(config_.forces);
    add_new(last_columns_, last_columns_of(config_));
  }
  if (archive.has("run/is_waiting") && !stage_is_over())
    throw InputError(
        fmt::format("a copy has finished run.{}, so it cannot be lengthened; add a stage after it", stage()));
}

void ReplicaProgress::begin_stage() {
  StageReport& report = reports_.emplace_back();
  report.name = settings().called(stage());
  report.end_time = now_.time;
  clock_ = stage_clock(settings(), now_);
  is_reported_ = false;
  tracks_.reset();
  if (guard_) guard_->begin_stage();
  const std::optional<UntilConfig>& until = settings().until;
  if (until && until->escape && follows_escape())
    escaped_ = escaped_bodies(replica().system(), replica().state(), *until->escape, escaped_);
}

void ReplicaProgress::end_early(bool with_output) {
  if (!stage_is_over()) {
    report().ended_by = "script: it went on with another stage or state";
    is_reported_ = false;
  }
  is_reported_ |= !with_output;
}

void ReplicaProgress::initialize(bool goes_apart) {
  method_checks_energy_ = goes_apart && !settings().method().finds_events;
  schedules_ = {log_schedule(config_, stage()), snapshot_schedule(config_, stage()),
                render_schedule(config_, stage())};
  for (size_t index = 0; index < samplers_.size(); ++index) {
    const ObservableConfig& observable = config_.observe[index];
    const Schedule& usual = schedules_[observable.info().follows_snapshots ? snapshots : log];
    schedules_.push_back(samplers_[index].watches(stage()) ? observable.every.value_or(usual) : Schedule{});
  }
  const bool has_energy_error = !settings().max_move && conserves_energy(settings(), engine_);
  report().conserves_energy = has_energy_error && !settings().expansion;
  bonded_images_.emplace(engine_.forces_config(), replica().system());
  degrees_of_freedom_ = degrees_of_freedom(settings(), engine_.forces_config(), replica().system());
  drifting_mass_.reset();
  if (settings().rescales() && !settings().is_empty() &&
      is_free_to_drift(settings(), engine_.forces_config(), replica().system())) {
    drifting_mass_ = replica().id_range().allreduce_exact_sum(replica().system().mass);
  }
  events_ = std::make_unique<EventDetector>(engine_, left_to_detector(settings(), goes_apart), escaped_);
  if (guard_) guard_->initialize(std::span(reports_).first(stage()), clock_, has_energy_error);
  events_->start_trail(now_.time);
}

bool ReplicaProgress::follows_escape() const {
  return std::any_of(reports_.begin(), reports_.end() - 1,
                     [](const StageReport& earlier) { return earlier.ended_by.starts_with("escape"); });
}

bool ReplicaProgress::run_is_over() const {
  return stage_is_over() && std::all_of(config_.run.begin() + std::ssize(reports_), config_.run.end(),
                                        std::mem_fn(&StageConfig::is_empty));
}

bool ReplicaProgress::is_due(size_t output, TimePoint time_point) const {
  const bool is_table = output == log || output >= observables;
  const bool is_end = clock_.is_over(time_point) || !reports_.back().ended_by.empty() || is_out_of_range_;
  return (is_table && (clock_.is_start(time_point) || is_end)) ||
         clock_.is_due(schedules_[output], time_point);
}

int64_t ReplicaProgress::steps_between_image_checks() const {
  if (!bonded_images_->matter()) return 0;
  return bonded_images_->are_at_risk(replica().box()) ? 32 : settings().changes_box() ? 1024 : 0;
}

void ReplicaProgress::check_bonded_images() const {
  const int64_t every = steps_between_image_checks();
  if (every == 0 || now_.step % every != 0 || !bonded_images_->are_at_risk(replica().box())) return;
  engine_.gather(false);
  if (const std::optional<std::string> fault = bonded_images_->find_too_wide(replica().state()))
    throw RunError(fmt::format("at step {}, {}", now_.step, *fault));
}

TimePoint ReplicaProgress::next_goal(int64_t latest_step) const {
  TimePoint goal = clock_.next_break(now_);
  goal.step = std::min({goal.step, events_->next_due(now_.step), latest_step});
  if (guard_ && !method_checks_energy_) goal.step = std::min(goal.step, guard_->next_due(now_.step));
  if (const int64_t every = steps_between_image_checks(); every > 0)
    goal.step = std::min(goal.step, now_.step + every - now_.step % every);
  for (const Schedule& schedule : schedules_) clock_.stop_for(schedule, now_, goal);
  clock_.stop_for(config_.output.checkpoint.every, now_, goal);
  clock_.stop_for(clock_.mass_changes, now_, goal);
  return clock_.is_adaptive ? goal : clock_.time_point_at(goal.step);
}

std::optional<System> ReplicaProgress::after_mass_loss() {
  if (!settings().mass_loss || !(clock_.is_due(clock_.mass_changes, now_) || stage_is_over()))
    return std::nullopt;
  if (!tracks_) tracks_.emplace(*settings().mass_loss);
  const double now = physical_now().time;
  const double before = std::exchange(masses_time_, now);
  System lighter = replica().system();
  for (int32_t tag = 0; tag < lighter.size(); ++tag) {
    const double first = first_masses_.at(lighter.id[tag]);
    lighter.mass[tag] *= tracks_->share_left(first, now) / tracks_->share_left(first, before);
  }
  // An adaptive method has cut its steps short for this, and must start afresh in any case.
  if (lighter.mass == replica().system().mass && !clock_.is_adaptive) return std::nullopt;
  lighter.state = replica().state();
  return lighter;
}

AdvanceRequest ReplicaProgress::next_request(int64_t latest_step) const {
  return {replica_, now_, next_goal(latest_step), guard_.get(), escaped_};
}

bool ReplicaProgress::wants_energy_virials(TimePoint goal) const {
  if (guard_ && guard_->is_due(goal, reports_.back())) return true;
  const bool snapshots_need_them =
      config_.output.snapshots && config_.output.snapshots->needs_energy_virials();
  for (size_t output = 0; output < schedules_.size(); ++output) {
    if ((output != snapshots || snapshots_need_them) && is_due(output, goal)) return true;
  }
  return false;
}

bool ReplicaProgress::has_output_due() const { return wants_energy_virials(now_) || is_due(snapshots, now_); }

void ReplicaProgress::arrive(TimePoint time_point, bool is_short_of_goal) {
  if (time_point != now_) std::fill(written_.begin(), written_.end(), 0);
  is_reported_ &= time_point == now_;
  now_ = time_point;
  is_under_way_ = is_short_of_goal;
  report().steps = now_.step - clock_.first_step;
  report().end_time = now_.time;
}

void ReplicaProgress::look_for_end(const Integrator& integrator, const std::function<double()>& energy) {
  StageReport& own = report();
  integrator.note_accuracy(replica_, own.accuracy);
  const auto energy_error = [&] {
    const double total = energy();
    return guard_ ? guard_->energy_error(own).value : (total + own.lost.energy) / own.first_energy - 1;
  };
  if (own.ended_by.empty()) {
    own.ended_by = integrator.reason_to_end(replica_);
    if (own.ended_by.empty()) own.ended_by = events_->reason_to_end(now_, energy_error);
    if (!own.ended_by.empty()) is_reported_ = is_under_way_ = false;
  }
  if (guard_) guard_->excuse_unresolved(own);
}

Sample ReplicaProgress::sample(const Integrator::Extras& extras) const {
  return take_sample(replica(), now_.step, physical_now().time,
                     {degrees_of_freedom_, extras.extended, extras.driven_kinetic, last_columns_,
                      value_columns_, extras.values});
}

void ReplicaProgress::check_drift() const {
  if (!drifting_mass_) return;
  const Measurement now = replica().measure();
  const double fraction =
      replica().units().mv2_to_energy * norm2(now.momentum) / (2 * *drifting_mass_ * now.kinetic);
  if (const std::optional<std::string> drift = drift_taken_for_heat(fraction, replica().system().total())) {
    throw BlowUp(
        now_.step,
        fmt::format("{} at step {}: in run.{}, {}. Take a langevin thermostat, here or in a stage before",
                    out_of_range_prefix, now_.step, stage(), *drift));
  }
}

void ReplicaProgress::write_log_row(RunListener& listener, const Integrator::Extras& extras, bool is_new) {
  const Sample row = sample(extras);
  // A minimisation's result is where it ends, not the way there.
  if (settings().minimize) report().forget_averages();
  report().add(row);
  if (is_new) listener.on_sample(replica(), row);
  if (!stage_is_over() || !settings().max_move || settings().minimize ||
      !conserves_energy(settings(), engine_))
    return;
  const double taken = report().first_energy - report().last_energy;
  if (const double kinetic = row.columns.front().second; taken > 0.01 * kinetic) {
    // Without the figure, copies give one warning and not one each.
    listener.on_replica_warning(replica(), fmt::format("in stage {}, max_move took away {}", report().name,
                                                       engine_.particles().replicas() > 1
                                                           ? "energy"
                                                           : fmt::format("an energy of {:.4g}", taken)));
  }
}

void ReplicaProgress::write_output(RunListener& listener, const Integrator::Extras& extras) {
  const auto is_to_write = [&](size_t output) {
    return is_due(output, now_) && std::exchange(written_[output], 1) == 0;
  };
  std::string excess;
  if (guard_) {
    excess = guard_->check(physical_now(), stage_is_over(), report());
    is_out_of_range_ = !excess.empty();
    for (const std::string& warning : guard_->new_warnings(report().accuracy))
      listener.on_replica_warning(replica(), warning);
  }
  if (is_due(log, now_)) write_log_row(listener, extras, is_to_write(log));
  for (size_t output = snapshots; output < schedules_.size(); ++output) {
    if (!is_due(output, now_) || (output >= observables && !samplers_[output - observables].watches(stage())))
      continue;
    engine_.gather(wants_energy_virials(now_));
    break;
  }
  if (is_to_write(snapshots)) {
    const Activity activity(engine_.device(), "output.snapshots");
    listener.on_snapshot(replica(), physical_now());
  }
  if (is_to_write(pictures)) {
    const Activity activity(engine_.device(), "output.render");
    listener.on_picture(replica(), physical_now());
  }
  for (size_t index = 0; index < samplers_.size() && engine_.has_part_in_output(); ++index) {
    if (!samplers_[index].watches(stage()) || !is_due(observables + index, now_)) continue;
    const Activity activity(engine_.device(), fmt::format("observe.{}", index).c_str());
    Losses lost;
    for (const StageReport& stage : reports_) lost += stage.lost;
    const SampleContext sampling{stage(), clock_,          schedules_[observables + index],
                                 now_,    stage_is_over(), lost};
    listener.on_observation(replica(), index, physical_now(), samplers_[index].observe(sampling));
    if (const std::string warning = samplers_[index].take_warning(); !warning.empty())
      listener.on_replica_warning(replica(), fmt::format("in stage {}, {}", report().name, warning));
  }
  is_reported_ = true;
  if (is_out_of_range_) throw BlowUp(now_.step, excess);
  if (is_due(log, now_)) check_drift();
}

}  // namespace mote
