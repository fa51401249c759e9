#include "sim/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/audit_schedule.hpp"
#include "sim/integrators/stage_rules.hpp"
#include "sim/tempering.hpp"

namespace mote {
namespace {

using Clock = std::chrono::steady_clock;

int64_t rebuilds_of(const Engine& engine, int32_t replica) {
  return engine.lists() != nullptr ? engine.lists()->rebuilds(replica) : 0;
}

double seconds_since(Clock::time_point& mark) {
  const Clock::time_point earlier = std::exchange(mark, Clock::now());
  return std::chrono::duration<double>(mark - earlier).count();
}

}  // namespace

StageLoop::StageLoop(Engine& engine, const std::vector<const Config*>& configs)
    : engine_(engine), rebuilds_counted_(configs.size()) {
  courses_.reserve(configs.size());
  for (const Config* config : configs) {
    aboard_.push_back(static_cast<int32_t>(courses_.size()));
    courses_.emplace_back(engine, aboard_.back(), *config);
  }
}

template <class Test>
std::vector<int32_t> StageLoop::aboard_where(const Test& test) const {
  std::vector<int32_t> found;
  for (const int32_t replica : aboard_) {
    if (std::invoke(test, courses_[replica])) found.push_back(replica);
  }
  return found;
}

int64_t StageLoop::engine_step() const {
  return courses_[aboard_.front()].now().step - engine_.stream(aboard_.front()).steps_ahead;
}

void StageLoop::persist(const ReplicaArchives& archives) {
  for (const auto& [replica, archive] : archives) courses_[replica].persist(archive);
  if (archives.restoring()) take_forces_of(lead().stage(), lead().clock());
  engine_.persist(archives);
  if (archives.restoring()) equip();
  integrator_->persist(archives);
  for (const auto& [replica, archive] : archives) courses_[replica].persist_watch(archive);
}

void StageLoop::prepare() {
  const Config& config = lead().config();
  const bool is_start = lead().reports().empty();
  if (is_start && !config.run.empty()) take_forces_of(0, stage_clock(config.run.front(), {}));
  engine_.evaluate(engine_step());
  has_forces_ = has_tallies_ = true;
  if (is_start) engine_.audit(0);
}

bool StageLoop::run(RunListener& listener, bool one_stage) {
  listener_ = &listener;
  time_counted_ = Clock::now();
  for (const int32_t replica : aboard_) rebuilds_counted_[replica] = rebuilds_of(engine_, replica);
  if (lead().config().run.empty()) return true;
  if (lead().reports().empty()) begin_stage();
  for (drop_blown_up(); move_on(one_stage);) {
    const Request request = advance();
    settle();
    checkpoint(request);
    if (request == Request::stop && aboard_where(&Course::run_is_over).size() < aboard_.size()) return false;
    look_due_ = single_step_ || request == Request::look;
  }
  return true;
}

bool StageLoop::move_on(bool one_stage) {
  while (true) {
    report();
    const std::vector<int32_t> over =
        aboard_where([](const Course& course) { return course.is_reported() && course.stage_is_over(); });
    const bool is_sound = engine_.failures().empty();
    if (over.size() < courses_.size() || !is_sound || one_stage || lead().is_finished()) {
      depart(over);
      if (!is_sound || 2 * aboard_.size() <= courses_.size()) depart(std::vector(aboard_));
      return !aboard_.empty();
    }
    begin_stage();
  }
}

void StageLoop::begin_stage() {
  if (!lead().reports().empty()) count_time();
  for (Course& course : courses_) course.begin_stage();
  const size_t stage = lead().stage();
  const std::optional<size_t> forces_before = own_forces_;
  take_forces_of(stage, lead().clock());
  if (stage > 0 && lead().config().run[stage - 1].changes_box() && engine_.lists() != nullptr) {
    engine_.lists()->renew_if_deformed();
    has_forces_ = false;
  }
  if (own_forces_ != forces_before && engine_.force_audit()) {
    ensure_forces(true);
    audit();
  }
  for (const int32_t replica : aboard_) {
    if (lead().settings().tempering) courses_[replica].report().exchanges = {replica};
  }
  equip();
  integrator_->begin();
}

void StageLoop::take_forces_of(size_t stage, const StageClock& clock) {
  const Config& config = lead().config();
  const StageConfig& settings = config.run[stage];
  const std::optional<size_t> wanted = config.has_own_forces(settings) ? std::optional(stage) : std::nullopt;
  if (std::exchange(own_forces_, wanted) != wanted) {
    integrator_.reset();
    engine_.set_forces(config.forces_of(settings), clock.ramps());
    has_forces_ = false;
    std::fill(rebuilds_counted_.begin(), rebuilds_counted_.end(), 0);
  }
  engine_.follow_boxes(settings.changes_box(), settings.shears());
}

/// With what belongs to one stage and one system.
void StageLoop::equip() {
  const Course& first = courses_.front();
  StageContext context{engine_, first.config(), first.settings(), first.clock()};
  std::vector<RandomStream> streams;
  for (Course& course : courses_) {
    course.equip(goes_apart());
    context.replicas.push_back({&course.settings(), course.clock()});
    const int64_t seed = noise_seed(course.config().seed, course.replica().system().earlier_seed);
    streams.push_back({static_cast<uint64_t>(seed), course.clock().first_step - first.clock().first_step});
  }
  engine_.set_streams(std::move(streams));
  const StageConfig& stage = first.settings();
  engine_.motion().follow(engine_.system(), Drivers(stage, engine_.system()).by_tag,
                          stage.max_move ? *stage.max_move / stage.dt.value() : INFINITY);
  note_half_step();
  integrator_.reset();
  integrator_ = make_integrator(context);
  extras_.reset();
}

void StageLoop::note_half_step() {
  const Course& course = lead();
  const double half_step = course.clock().is_start(course.now())
                               ? half_step_before(course.config(), course.stage())
                               : half_step_of(course.settings(), engine_.forces_config());
  engine_.motion().half_step = engine_.units().thermal ? half_step : 0;
}

void StageLoop::audit() {
  count_time();
  if (engine_.audit(lead().now().step)) std::ranges::fill(rebuilds_counted_, 0);
}

/// By which the loop itself needs a pause.
int64_t StageLoop::latest_step(const Course& course) const {
  const int64_t step = course.now().step;
  int64_t latest = single_step_ ? step + 1 : max_steps;
  const auto stop_every = [&](int64_t steps, int64_t from) {
    latest = std::min(latest, step + steps - (step - from) % steps);
  };
  if (engine_.force_audit())
    latest =
        std::min(latest, AuditSchedule(course.config(), course.stage(), course.clock()).next_after(step));
  if (const std::optional<TemperingConfig>& tempering = course.settings().tempering)
    stop_every(tempering->every, course.clock().first_step);
  return latest;
}

Request StageLoop::advance() {
  const Activity activity(engine_.device(), "integration");
  Request request = Request::none;
  const Reached reached = [&](Moment moment) {
    const Request own = std::max(request, listener_->on_progress(moment));
    request = static_cast<Request>(largest_on(engine_.ranks(), static_cast<int64_t>(own)));
    return request == Request::none;
  };
  extras_.reset();
  if (goes_apart()) {
    advance_apart(reached);
  } else {
    advance_together(reached);
  }
  count_time();
  drop_blown_up();
  return request;
}

void StageLoop::advance_together(const Reached& reached) {
  const bool is_alone = courses_.size() == 1;
  const auto as_seen_by = [&](int32_t replica, Moment moment) {
    return is_alone ? moment
                    : courses_[replica].clock().moment_at(moment.step + engine_.stream(replica).steps_ahead);
  };
  Moment goal{max_steps + 1};
  for (const int32_t replica : aboard_) {
    const Moment own = courses_[replica].next_goal(latest_step(courses_[replica]));
    const int64_t step = own.step - engine_.stream(replica).steps_ahead;
    if (is_alone || step < goal.step) goal = is_alone ? own : courses_.front().clock().moment_at(step);
  }
  const auto wants_tallies = [&](int32_t replica) {
    return courses_[replica].wants_tallies(as_seen_by(replica, goal));
  };
  const bool tallies =
      integrator_->leaves_forces() && (single_step_ || lead().settings().tempering ||
                                       std::any_of(aboard_.begin(), aboard_.end(), wants_tallies));
  Moment now = is_alone ? lead().now() : courses_.front().clock().moment_at(engine_step());
  const Reached note = [&](Moment moment) {
    now = moment;
    return reached(as_seen_by(aboard_.front(), moment));
  };
  const auto arrive = [&] {
    for (const int32_t replica : aboard_) courses_[replica].arrive(as_seen_by(replica, now), false);
  };
  try {
    if (const Moment after = integrator_->advance(now, goal, tallies, note); after != now) note(after);
  } catch (const std::exception&) {
    arrive();
    count_time();
    throw;
  }
  arrive();
  note_half_step();
  has_forces_ = integrator_->leaves_forces();
  has_tallies_ = has_forces_ && (tallies || now.step < goal.step);
}

// Those that have arrived wait for the others, so that the order of the output never depends on an
// interruption.
void StageLoop::advance_apart(const Reached& reached) {
  const std::vector<int32_t> late = aboard_where(&Course::is_under_way);
  std::vector<Leg> legs;
  for (const int32_t replica : late.empty() ? aboard_ : late)
    legs.push_back(courses_[replica].next_leg(latest_step(courses_[replica])));
  integrator_->advance_apart(legs, reached);
  for (const Leg& leg : legs) {
    const bool is_adaptive = lead().clock().is_adaptive;
    const bool is_short = leg.now.step < leg.goal.step && (!is_adaptive || leg.now.time < leg.goal.time);
    courses_[leg.replica].arrive(leg.now, is_short && !leg.is_halted);
  }
  has_forces_ = false;
}

/// What follows from a step, apart from its output.
void StageLoop::settle() {
  const Activity activity(engine_.device(), "stop conditions and events");
  const auto look_for_end = [&](Course& course) {
    const int32_t replica = course.replica().index();
    course.check_bonded_images();
    if (!course.now().between_steps)
      course.look_for_end(*integrator_, [&] { return sample(replica).total_energy; });
  };
  if (aboard_.empty()) return;
  const bool is_at_step = !lead().now().between_steps;
  const std::vector<std::pair<int32_t, int32_t>> pairs = is_at_step ? lead().contacts() : decltype(pairs){};
  {
    const Engine::Standstill standstill(engine_);
    for_each_aboard(look_for_end);
  }
  if (aboard_.empty()) return;
  if (!pairs.empty()) {
    merge(pairs);
    look_for_end(lead());
  }
  if (lead().settings().tempering) temper();
  if (!is_at_step || !engine_.force_audit()) return;
  const int64_t step = lead().now().step;
  const AuditSchedule audits(lead().config(), lead().stage(), lead().clock());
  if (audits.audits_at(step) || (audits.looks_at_box(step) && engine_.has_strained_since_audit())) audit();
}

void StageLoop::merge(std::span<const std::pair<int32_t, int32_t>> pairs) {
  const double energy_before = sample(0).total_energy;
  std::vector<Merger> mergers;
  const std::unique_ptr<const System> earlier =
      engine_.replace_system(merged(engine_.system(), engine_.state(), pairs, mergers));
  has_forces_ = false;
  lead().report().energy_lost_in_mergers += energy_before - sample(0).total_energy;
  equip();
  listener_->on_mergers(engine_, lead().now(), mergers);
}

void StageLoop::temper() {
  const int64_t every = lead().settings().tempering->every;
  const int64_t steps = lead().report().steps;
  if (steps == 0 || steps % every != 0) return;
  ensure_forces(true);
  if (const std::vector<ReplicaSwap> swaps = choose_swaps(engine_, courses_, steps / every - 1);
      !swaps.empty()) {
    engine_.swap_replicas(swaps);
    integrator_->note_swaps();
    has_forces_ = false;
    ensure_forces(true);
  }
  std::vector<int64_t> walkers;
  for (Course& course : courses_) walkers.push_back(course.report().exchanges->walker);
  listener_->on_exchanges(lead().now(), walkers);
}

void StageLoop::checkpoint(Request request) {
  const bool is_requested = request >= Request::checkpoint;
  const std::vector<int32_t> due = aboard_where([&](const Course& course) {
    const CheckpointConfig& checkpoints = course.config().output.checkpoint;
    if (course.run_is_over()) return checkpoints.at_end || (is_requested && aboard_.size() > 1);
    return is_requested || course.clock().is_due(checkpoints.every, course.now());
  });
  if (due.empty()) return;
  const Activity activity(engine_.device(), "checkpoints");
  count_time();
  listener_->on_checkpoint(*this, due, is_requested);
  const double seconds = seconds_since(time_counted_) / static_cast<double>(due.size());
  for (const int32_t replica : due) courses_[replica].checkpoint_seconds += seconds;
}

void StageLoop::report() {
  const Activity activity(engine_.device(), "output.log");
  const auto has_output = [](const Course& course) {
    return !course.is_reported() && course.has_output_due();
  };
  if (const std::vector<int32_t> due = aboard_where(has_output);
      aboard_where(&Course::is_under_way).empty()) {
    const auto wants_tallies = [&](int32_t replica) {
      return courses_[replica].wants_tallies(courses_[replica].now());
    };
    if (!due.empty()) ensure_forces(std::any_of(due.begin(), due.end(), wants_tallies));
    drop_blown_up();
    const bool logs = !aboard_.empty() && lead().logs_now();
    const Engine::Standstill standstill(engine_);
    for_each_aboard([&](Course& course) {
      if (!course.is_reported())
        course.write_output(*listener_,
                            course.logs_now() ? extras_of(course.replica().index()) : Integrator::Extras{});
    });
    if (!due.empty()) listener_->on_output_done();
    for (const std::string& warning : logs ? engine_.warnings() : std::vector<std::string>()) {
      if (!aboard_.empty() && std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end())
        listener_->on_warning(
            fmt::format("by step {}, {}", lead().now().step, warnings_.emplace_back(warning)));
    }
  }
  if (std::exchange(look_due_, false)) look();
}

void StageLoop::look() {
  const Activity activity(engine_.device(), "viewers");
  single_step_ = false;
  const Engine::Standstill standstill(engine_);
  for_each_aboard([&](Course& course) {
    if (largest_on(engine_.ranks(), listener_->wants_look(course.replica().index()) ? 1 : 0) == 0) return;
    const Sample seen = sample(course.replica().index());
    engine_.gather(true);
    count_time();
    single_step_ |= listener_->on_look(course.replica(), seen);
    time_counted_ = Clock::now();
  });
}

void StageLoop::ensure_forces(bool with_tallies) {
  if (has_forces_ && (has_tallies_ || !with_tallies)) return;
  engine_.evaluate(engine_step());
  has_forces_ = has_tallies_ = true;
}

Integrator::Extras StageLoop::extras_of(int32_t replica) {
  if (!extras_) extras_ = integrator_->extras(engine_step());
  return extras_->empty() ? Integrator::Extras{} : (*extras_)[replica];
}

Sample StageLoop::sample(int32_t replica) {
  ensure_forces(true);
  return courses_[replica].sample(extras_of(replica));
}

void StageLoop::count_time() {
  const double seconds = seconds_since(time_counted_);
  for (const int32_t replica : aboard_) {
    StageReport& report = courses_[replica].report();
    report.seconds += seconds / static_cast<double>(aboard_.size());
    const int64_t rebuilds = rebuilds_of(engine_, replica);
    report.list_rebuilds += rebuilds - std::exchange(rebuilds_counted_[replica], rebuilds);
  }
}

void StageLoop::depart(const std::vector<int32_t>& replicas) {
  if (replicas.empty()) return;
  count_time();
  if (courses_[replicas.front()].is_finished()) engine_.measure_force_error();
  const Engine::Standstill standstill(engine_);
  if (courses_[replicas.front()].config().output.final_state) engine_.gather(false);
  listener_->on_departure(*this, replicas);
  std::erase_if(aboard_, [&](int32_t replica) {
    return std::binary_search(replicas.begin(), replicas.end(), replica);
  });
  time_counted_ = Clock::now();
}

void StageLoop::for_each_aboard(const std::function<void(Course&)>& work) {
  for (const int32_t replica : std::vector(aboard_)) {
    try {
      work(courses_[replica]);
    } catch (const std::exception&) {
      listener_->on_failure(*this, replica, std::current_exception());
      std::erase(aboard_, replica);
    }
  }
}

void StageLoop::drop_blown_up() {
  if (engine_.failures().empty()) return;
  for_each_aboard([&](const Course& course) {
    const auto failure = engine_.failures().find(course.replica().index());
    if (failure != engine_.failures().end()) throw BlowUp(failure->second);
  });
}

}  // namespace mote
