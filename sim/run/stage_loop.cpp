#include "sim/run/stage_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/stage_rules.hpp"
#include "sim/run/error_check_schedule.hpp"
#include "sim/run/tempering.hpp"

namespace mote {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point& mark) {
  const Clock::time_point earlier = std::exchange(mark, Clock::now());
  return std::chrono::duration<double>(mark - earlier).count();
}

}  // namespace

StageLoop::StageLoop(Engine& engine, std::span<const Config> configs)
    : engine_(engine), rebuilds_counted_(configs.size()) {
  progress_.reserve(configs.size());
  for (const Config& config : configs) {
    active_.push_back(static_cast<int32_t>(progress_.size()));
    progress_.emplace_back(engine, active_.back(), config);
  }
}

template <class Test>
std::vector<int32_t> StageLoop::active_where(const Test& test) const {
  std::vector<int32_t> found;
  for (const int32_t replica : active_) {
    if (std::invoke(test, progress_[replica])) found.push_back(replica);
  }
  return found;
}

int64_t StageLoop::engine_step() const {
  return progress_[active_.front()].now().step - engine_.stream(active_.front()).steps_ahead;
}

void StageLoop::persist(const ReplicaArchives& archives) {
  if (!archives.restoring() && !integrator_)
    throw std::invalid_argument("there is nothing to save before the first stage");
  for (const auto& [replica, archive] : archives) progress_[replica].persist(archive);
  if (progress_.size() == 1 && archives.only().is_kept("run/starts_with_clashes", starts_with_clashes_))
    archives.only().keep("run/starts_with_clashes", starts_with_clashes_);
  if (archives.restoring()) take_forces_of(lead().stage(), lead().clock());
  engine_.persist(archives);
  if (archives.restoring()) initialize();
  is_between_stages_ &= !archives.restoring();
  integrator_->persist(archives);
  if (archives.restoring()) error_forecast_ = {};
  for (const auto& [replica, archive] : archives) {
    progress_[replica].persist_events(archive);
    error_forecast_.persist(archive, engine_.stream(replica).steps_ahead);
  }
}

void StageLoop::prepare() {
  const Config& config = lead().config();
  const bool is_start = lead().reports().empty();
  if (is_start && !config.run.empty()) take_forces_of(0, stage_clock(config.run.front(), {}));
  if (is_start && progress_.size() == 1 && !config.run.empty() && config.run.front().minimize &&
      engine_.precision() != Precision::full) {
    starts_with_clashes_ = engine_.overflows_mixed_precision();
    take_forces_of(0, stage_clock(config.run.front(), {}));
  }
  has_forces_ = false;
  ensure_forces(true);
  if (is_start) error_check();
}

bool StageLoop::run(RunListener& listener, RunExtent extent) {
  listener_ = &listener;
  time_counted_ = Clock::now();
  rebuilds_counted_ = engine_.list_rebuilds();
  if (active_.empty() || lead().config().run.empty()) return true;
  if (lead().reports().empty()) begin_stage();
  if (drop_lost_bodies()) checkpoint(Request::none);
  for (drop_blown_up(); move_on(extent);) {
    if (listener.wants_stop()) {
      checkpoint(Request::stop);
      return false;
    }
    const Request request = advance();
    post_step();
    stop_if_inaccurate();
    checkpoint(request);
    if (request == Request::stop && active_where(&ReplicaProgress::run_is_over).size() < active_.size())
      return false;
    look_due_ = single_step_ || request == Request::look ||
                (!active_.empty() && lead().now().step >= listener.next_pause());
  }
  return true;
}

bool StageLoop::move_on(RunExtent extent) {
  while (true) {
    retire_smaller_replicas();
    report();
    const std::vector<int32_t> over = active_where(
        [](const ReplicaProgress& progress) { return progress.is_reported() && progress.stage_is_over(); });
    const bool is_sound = engine_.failures().empty();
    if (over.size() < progress_.size() || !is_sound || extent == RunExtent::one_stage_and_retire ||
        lead().is_finished()) {
      retire(over);
      if (!is_sound || 2 * active_.size() <= progress_.size()) retire(std::vector(active_));
      return !active_.empty();
    }
    if (extent == RunExtent::one_stage && !std::exchange(is_between_stages_, true)) {
      count_time();
      return false;
    }
    begin_stage();
  }
}

void StageLoop::begin_stage() {
  is_between_stages_ = false;
  if (!lead().reports().empty()) count_time();
  for (ReplicaProgress& progress : progress_) progress.begin_stage();
  const size_t stage = lead().stage();
  const std::optional<size_t> forces_before = own_forces_;
  take_forces_of(stage, lead().clock());
  if (stage > 0 && lead().config().run[stage - 1].changes_box() && engine_.lists() != nullptr) {
    engine_.lists()->renew_if_deformed();
    has_forces_ = false;
  }
  const std::optional<StrainConfig>& strain = lead().settings().strain;
  if (strain) {
    integrator_.reset();
    engine_.strain(strain_map(*strain));
    note_new_terms();
  }
  const bool follows_minimum = stage > 0 && lead().config().run[stage - 1].minimize;
  if ((own_forces_ != forces_before || follows_minimum || strain) && engine_.has_error_checks()) {
    ensure_forces(true);
    count_time();
    error_check();
  }
  for (const int32_t replica : active_) {
    if (lead().settings().tempering) progress_[replica].report().exchanges = {replica};
  }
  initialize();
  integrator_->begin();
}

void StageLoop::take_forces_of(size_t stage, const StageClock& clock) {
  const Config& config = lead().config();
  const StageConfig& settings = config.run[stage];
  const bool parts_clashes = starts_with_clashes_ && stage == 0;
  const std::optional<size_t> wanted =
      config.has_own_forces(settings) || parts_clashes ? std::optional(stage) : std::nullopt;
  if (std::exchange(own_forces_, wanted) != wanted ||
      (parts_clashes && engine_.precision() != Precision::full)) {
    integrator_.reset();
    ForcesConfig forces = config.forces_of(settings);
    forces.in_double |= parts_clashes;
    engine_.set_forces(forces, clock.ramps());
    note_new_terms();
  }
  engine_.follow_boxes(settings.changes_box(), settings.shears());
}

void StageLoop::note_new_terms() {
  error_forecast_ = {};
  has_forces_ = false;
  std::ranges::fill(rebuilds_counted_, 0);
}

/// Makes the integrator, and all else that belongs to the present stage and system.
void StageLoop::initialize() {
  const ReplicaProgress& first = progress_.front();
  StageContext context{engine_, first.config(), first.settings(), first.clock(), first.time_flow()};
  std::vector<RandomStream> streams;
  for (ReplicaProgress& progress : progress_) {
    progress.initialize(goes_apart());
    context.replicas.push_back({&progress.settings(), progress.clock(), progress.follows_escape()});
    const int64_t seed = noise_seed(progress.config().seed, progress.replica().system().earlier_seed);
    streams.push_back({static_cast<uint64_t>(seed), progress.clock().first_step - first.clock().first_step});
  }
  engine_.set_streams(std::move(streams));
  const StageConfig& stage = first.settings();
  engine_.motion().follow(engine_.system(), DrivenGroups(stage, engine_.system()).by_tag,
                          stage.max_move ? *stage.max_move / stage.verlet_step(stage.dt.value()) : INFINITY);
  note_half_step();
  integrator_.reset();
  integrator_ = make_integrator(context);
  extras_.reset();
}

void StageLoop::note_half_step() {
  const ReplicaProgress& progress = lead();
  const double half_step = progress.clock().is_start(progress.now())
                               ? half_step_before(progress.config(), progress.stage())
                               : half_step_of(progress.settings(), engine_.forces_config());
  engine_.motion().half_step = engine_.units().thermal ? half_step : 0;
}

void StageLoop::error_check(CheckPurpose purpose) {
  if (engine_.error_check(lead().now().step, purpose)) std::ranges::fill(rebuilds_counted_, 0);
  if (const std::optional<ForceError> error = engine_.force_error())
    error_forecast_.note(engine_step(), *error);
}

/// The checkpoint has the tighter settings, so a user who accepts those steps can go on.
void StageLoop::stop_if_inaccurate() {
  const std::optional<std::string>& excess = engine_.error_excess();
  if (!excess) return;
  checkpoint(Request::checkpoint);
  throw RunError(
      fmt::format("{}. The forces fell too suddenly for the settings to follow. {}; "
                  "or keep these steps, and go on more tightly, with --resume",
                  *excess, lead().settings().expansion ? "Shorten dlna" : "Minimise first or shorten dt"));
}

/// Returns the step at which the loop must next pause, for a viewer, an error check or tempering.
int64_t StageLoop::latest_step(const ReplicaProgress& progress) const {
  const int64_t step = progress.now().step;
  int64_t latest = single_step_ ? step + 1 : std::max(step + 1, listener_->next_pause());
  if (engine_.has_error_checks()) {
    const int64_t forecast =
        error_forecast_.due_step() + engine_.stream(progress.replica().index()).steps_ahead;
    latest = std::min(
        {latest, std::max(forecast, step + 1),
         ErrorCheckSchedule(progress.config(), progress.stage(), progress.clock()).next_after(step)});
  }
  if (const std::optional<TemperingConfig>& tempering = progress.settings().tempering)
    latest =
        std::min(latest, step + tempering->every - (step - progress.clock().first_step) % tempering->every);
  return latest;
}

Request StageLoop::advance() {
  const Activity activity(engine_.device(), "integration");
  Request request = Request::none;
  const Reached reached = [&](TimePoint time_point) {
    const Request own = std::max(request, listener_->on_progress(time_point));
    request = static_cast<Request>(allreduce_max_on(engine_.ranks(), static_cast<int64_t>(own)));
    return request == Request::none;
  };
  extras_.reset();
  try {
    goes_apart() ? advance_apart(reached) : advance_together(reached);
  } catch (const BlowUp&) {
    take_events();
    throw;
  }
  count_time();
  drop_blown_up();
  return request;
}

void StageLoop::advance_together(const Reached& reached) {
  const bool is_alone = progress_.size() == 1;
  const auto as_seen_by = [&](int32_t replica, TimePoint time_point) {
    return is_alone ? time_point
                    : progress_[replica].clock().time_point_at(time_point.step +
                                                               engine_.stream(replica).steps_ahead);
  };
  TimePoint goal{max_steps + 1};
  for (const int32_t replica : active_) {
    const TimePoint own = progress_[replica].next_goal(latest_step(progress_[replica]));
    const int64_t step = own.step - engine_.stream(replica).steps_ahead;
    if (is_alone || step < goal.step) goal = is_alone ? own : progress_.front().clock().time_point_at(step);
  }
  const auto wants_energy_virials = [&](int32_t replica) {
    return progress_[replica].wants_energy_virials(as_seen_by(replica, goal));
  };
  const bool energy_virials =
      integrator_->leaves_forces() &&
      (single_step_ || lead().settings().tempering || std::ranges::any_of(active_, wants_energy_virials));
  TimePoint now = is_alone ? lead().now() : progress_.front().clock().time_point_at(engine_step());
  const Reached note = [&](TimePoint time_point) {
    now = time_point;
    return reached(as_seen_by(active_.front(), time_point));
  };
  const auto arrive = [&] {
    for (const int32_t replica : active_) progress_[replica].arrive(as_seen_by(replica, now), false);
  };
  try {
    if (const TimePoint after = integrator_->advance(now, goal, energy_virials, note); after != now)
      note(after);
  } catch (const std::exception&) {
    arrive();
    count_time();
    throw;
  }
  arrive();
  engine_.set_time(lead().physical_now().time);
  note_half_step();
  has_forces_ = integrator_->leaves_forces();
  has_energy_virials_ = has_forces_ && (energy_virials || now.step < goal.step);
}

// Replicas that have arrived wait for the others, so that an interruption never changes the order of output.
void StageLoop::advance_apart(const Reached& reached) {
  const std::vector<int32_t> late = active_where(&ReplicaProgress::is_under_way);
  std::vector<AdvanceRequest> requests;
  for (const int32_t replica : late.empty() ? active_ : late)
    requests.push_back(progress_[replica].next_request(latest_step(progress_[replica])));
  integrator_->advance_apart(requests, reached);
  for (const AdvanceRequest& request : requests) {
    const bool is_adaptive = lead().clock().is_adaptive;
    const bool is_short =
        request.now.step < request.goal.step && (!is_adaptive || request.now.time < request.goal.time);
    progress_[request.replica].arrive(request.now, is_short && !request.is_halted);
  }
  has_forces_ = false;
}

/// What follows from a step, apart from its output.
void StageLoop::post_step() {
  const Activity activity(engine_.device(), "stop conditions and events");
  const auto look_for_end = [&](ReplicaProgress& progress) {
    const int32_t replica = progress.replica().index();
    progress.check_bonded_images();
    if (!progress.now().between_steps)
      progress.look_for_end(*integrator_, [&] { return sample(replica).total_energy; });
  };
  if (active_.empty()) return;
  const bool is_at_step = !lead().now().between_steps;
  take_events();
  drop_lost_bodies();
  const EventDetector::Found found =
      is_at_step ? lead().events().follow_trail(lead().now()) : EventDetector::Found{};
  {
    const Engine::MeasurementCache cache(engine_);
    for_each_active(look_for_end);
  }
  if (active_.empty()) return;
  if (change_bodies(found)) look_for_end(lead());
  if (lead().settings().tempering) temper();
  if (!is_at_step || !engine_.has_error_checks()) return;
  const int64_t step = lead().now().step;
  const ErrorCheckSchedule error_checks(lead().config(), lead().stage(), lead().clock());
  if (error_checks.checks_at(step) || engine_step() >= error_forecast_.due_step() ||
      (error_checks.looks_at_box(step) && engine_.has_strained_since_error_check())) {
    count_time();
    error_check(lead().settings().minimize ? CheckPurpose::before_steps : CheckPurpose::after_steps);
  }
}

void StageLoop::temper() {
  const int64_t every = lead().settings().tempering->every;
  const int64_t steps = lead().report().steps;
  if (steps == 0 || steps % every != 0) return;
  ensure_forces(true);
  if (const std::vector<ReplicaSwap> swaps = choose_swaps(engine_, progress_, steps / every - 1);
      !swaps.empty()) {
    engine_.swap_replicas(swaps);
    integrator_->note_swaps();
    has_forces_ = false;
    ensure_forces(true);
  }
  std::vector<int64_t> walkers;
  for (ReplicaProgress& progress : progress_) walkers.push_back(progress.report().exchanges->walker);
  listener_->on_exchanges(lead().now(), walkers);
}

void StageLoop::checkpoint(Request request) {
  const bool is_requested = request >= Request::checkpoint;
  const std::vector<int32_t> due = active_where([&](const ReplicaProgress& progress) {
    const CheckpointConfig& checkpoints = progress.config().output.checkpoint;
    if (progress.run_is_over()) return checkpoints.at_end || (is_requested && active_.size() > 1);
    return is_requested || progress.clock().is_due(checkpoints.every, progress.now());
  });
  if (due.empty()) return;
  const Activity activity(engine_.device(), "checkpoints");
  count_time();
  listener_->on_checkpoint(due, is_requested);
  const double seconds = seconds_since(time_counted_) / static_cast<double>(due.size());
  for (const int32_t replica : due) progress_[replica].checkpoint_seconds += seconds;
}

void StageLoop::report() {
  const Activity activity(engine_.device(), "output.log");
  const auto has_output = [](const ReplicaProgress& progress) {
    return !progress.is_reported() && progress.has_output_due();
  };
  if (const std::vector<int32_t> due = active_where(has_output);
      !active_.empty() && active_where(&ReplicaProgress::is_under_way).empty()) {
    const auto wants_energy_virials = [&](int32_t replica) {
      return progress_[replica].wants_energy_virials(progress_[replica].now());
    };
    if (!due.empty()) ensure_forces(std::ranges::any_of(due, wants_energy_virials));
    drop_blown_up();
    const bool logs = !active_.empty() && lead().logs_now();
    const Engine::MeasurementCache cache(engine_);
    for_each_active([&](ReplicaProgress& progress) {
      if (!progress.is_reported())
        progress.write_output(
            *listener_, progress.logs_now() ? extras_of(progress.replica().index()) : Integrator::Extras{});
    });
    if (!due.empty()) listener_->on_output_done();
    std::vector<std::string> warnings = logs ? engine_.warnings() : std::vector<std::string>();
    if (logs && starts_with_clashes_ && !active_.empty() && lead().stage() == 0)
      warnings.emplace_back("atoms nearly coincide, so this minimisation is in double precision");
    for (const std::string& warning : warnings) {
      if (!active_.empty() && std::ranges::count(warnings_, warning) == 0)
        listener_->on_warning(
            fmt::format("by step {}, {}", lead().now().step, warnings_.emplace_back(warning)));
    }
  }
  if (std::exchange(look_due_, false)) look();
}

void StageLoop::look() {
  const Activity activity(engine_.device(), "viewers");
  single_step_ = false;
  const Engine::MeasurementCache cache(engine_);
  for_each_active([&](ReplicaProgress& progress) {
    if (allreduce_max_on(engine_.ranks(), listener_->wants_look(progress.replica().index()) ? 1 : 0) == 0)
      return;
    const Sample seen = sample(progress.replica().index());
    engine_.gather(true);
    count_time();
    single_step_ |= listener_->on_look(progress.replica(), seen);
    time_counted_ = Clock::now();
  });
}

void StageLoop::ensure_forces(bool with_energy_virials) {
  if (has_forces_ && (has_energy_virials_ || !with_energy_virials)) return;
  engine_.set_time(lead().physical_now().time);
  engine_.evaluate(engine_step());
  has_forces_ = has_energy_virials_ = true;
}

Integrator::Extras StageLoop::extras_of(int32_t replica) {
  if (!extras_) extras_ = integrator_->extras(engine_step());
  return extras_->empty() ? Integrator::Extras{} : (*extras_)[replica];
}

Sample StageLoop::sample(int32_t replica) {
  ensure_forces(true);
  return progress_[replica].sample(extras_of(replica));
}

void StageLoop::count_time() {
  const double seconds = seconds_since(time_counted_);
  const std::vector<int64_t> rebuilds = engine_.list_rebuilds();
  for (const int32_t replica : active_) {
    StageReport& report = progress_[replica].report();
    report.seconds += seconds / static_cast<double>(active_.size());
    report.list_rebuilds += rebuilds[replica] - std::exchange(rebuilds_counted_[replica], rebuilds[replica]);
  }
}

void StageLoop::retire(const std::vector<int32_t>& replicas) {
  if (replicas.empty()) return;
  count_time();
  if (progress_[replicas.front()].is_finished() && !error_forecast_.was_checked_at(engine_step())) {
    engine_.measure_force_error();
    if (const ForceError error = engine_.force_error().value_or(ForceError{}); error.latest > error.wanted)
      error_check(CheckPurpose::after_steps);
    stop_if_inaccurate();
  }
  const Engine::MeasurementCache cache(engine_);
  if (progress_[replicas.front()].config().output.final_state) engine_.gather(false);
  listener_->on_retirement(replicas);
  for (const int32_t replica : replicas) engine_.stop_checking(replica);
  std::erase_if(active_, [&](int32_t replica) { return std::ranges::binary_search(replicas, replica); });
  time_counted_ = Clock::now();
}

void StageLoop::for_each_active(const std::function<void(ReplicaProgress&)>& work) {
  for (const int32_t replica : std::vector(active_)) {
    try {
      work(progress_[replica]);
    } catch (const std::exception&) {
      listener_->on_failure(replica, std::current_exception());
      std::erase(active_, replica);
      engine_.stop_checking(replica);
    }
  }
}

void StageLoop::drop_blown_up() {
  if (engine_.failures().empty()) return;
  for_each_active([&](const ReplicaProgress& progress) {
    const auto failure = engine_.failures().find(progress.replica().index());
    if (failure != engine_.failures().end()) throw BlowUp(failure->second);
  });
}

}  // namespace mote
