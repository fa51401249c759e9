// The host's side of kernels/hybrid, for one system or for many small ones.
#include <fmt/format.h>

#include <bit>
#include <chrono>

#include "kernels/hybrid/team_step.hpp"
#include "sim/base/vectors.hpp"
#include "sim/events/event_detector.hpp"
#include "sim/integrators/hybrid/heavy_companions.hpp"
#include "sim/integrators/hybrid/hybrid_arrays.hpp"
#include "sim/integrators/hybrid/step_launches.hpp"

namespace mote {
namespace {

/// A large system gives up its empty slots only at multiples of this step, so that output changes no bit.
constexpr int64_t steps_between_compactions = 1024;

class Hybrid final : public Integrator {
 public:
  explicit Hybrid(const StageContext& context)
      : context_(context), events_(context.replicas.size()), reasons_(context.replicas.size()) {}

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    AdvanceRequest request{0, from, goal, nullptr};
    advance_apart({&request, 1}, reached);
    return request.now;
  }

  void advance_apart(std::span<AdvanceRequest> requests, const Reached& reached) override {
    if (!arrays_) start();
    is_downloaded_ = false;
    const auto is_under_way = [](const AdvanceRequest& request) {
      return !request.is_halted && request.now.step < request.goal.step;
    };
    for (bool goes_on = true; goes_on;) {
      for (const AdvanceRequest& request : requests) aim(request);
      launch();
      for (AdvanceRequest& request : requests) {
        const HybridStatus& status = arrays().statuses[request.replica];
        request.now = context_.replicas[request.replica].clock.time_point_at(status.step);
        request.is_halted = status.halts != 0;
      }
      compact_if_due();
      const auto first = std::ranges::find_if(requests, is_under_way);
      goes_on = reached((first != requests.end() ? *first : requests.front()).now) && first != requests.end();
    }
    for (HybridStatus& status : arrays().statuses) status.goal_step = status.step;
    arrays().present(engine_, bodies_);
    for (const AdvanceRequest& request : requests) explain_halt(request.replica);
  }

  std::string reason_to_end(int32_t replica) const override { return reasons_[replica]; }

  std::vector<BodyEvent> take_events(int32_t replica) override { return std::exchange(events_[replica], {}); }

  std::optional<int64_t> living(int32_t replica) const override {
    if (!arrays_ || arrays_->statuses[replica].living == engine_.particles().per_replica())
      return std::nullopt;
    return arrays_->statuses[replica].living;
  }

  System survivors(int32_t replica) override {
    download();
    System system = engine_.system(replica);
    system.state = engine_.state(replica);
    const HybridBodies& own = bodies_[replica];
    std::vector<int32_t> tags;
    for (int32_t slot = 0; slot < own.count(); ++slot) {
      if (HybridSystem::is_gone(own.bodies[slot])) continue;
      const int32_t tag =
          tags.emplace_back(std::ranges::lower_bound(system.id, own.ids[slot]) - system.id.begin());
      system.mass[tag] = own.bodies[slot].mass;
      if (!system.radius.empty()) system.radius[tag] = own.bodies[slot].radius;
    }
    std::ranges::sort(tags);
    return system.collective_subset(tags);
  }

  void persist(const ReplicaArchives& archives) override {
    if (archives.restoring()) return restore(archives);
    if (!arrays_) return;
    download();
    for (const auto& [replica, archive] : archives) bodies_[replica].persist(archive);
  }

 private:
  HybridArrays& arrays() { return arrays_.value(); }

  void restore(const ReplicaArchives& archives) {
    for (const auto& [replica, archive] : archives) {
      if (!archive.has("hybrid/ids")) return;
      HybridBodies& own = bodies_.emplace_back();
      own.persist(archive);
      for (int32_t slot = 0; slot < own.count(); ++slot) {
        if (!HybridSystem::is_gone(own.bodies[slot]) &&
            !std::ranges::binary_search(engine_.system(replica).id, own.ids[slot]))
          Archive::fail("hybrid/ids");
      }
    }
    upload();
  }

  void start() {
    bodies_.clear();
    const Engine::MeasurementCache cache(engine_);
    for (int32_t replica = 0; replica < std::ssize(context_.replicas); ++replica)
      bodies_.emplace_back(engine_.system(replica), engine_.state(replica),
                           context_.config.forces.gravity.value());
    upload();
    find_accelerations();
  }

  void upload() {
    launches_.reset();
    const HybridSystem& first = arrays_.emplace(context_, bodies_).system(0);
    if (first.count > HybridSystem::most_for_a_team)
      launches_.emplace(device_, first, per_mass_of(bodies_.front()));
  }

  static double per_mass_of(const HybridBodies& own) {
    return std::ldexp(1.0, -std::ilogb(own.first_star_mass));
  }
  int32_t threads_for_systems() const {
    return GroupTeam::threads_for(static_cast<int32_t>(bodies_.size()), device_.info().is_gpu);
  }

  void find_accelerations() {
    if (launches_ && bodies_.front().massive > HybridSystem::most_for_a_team)
      return launches_->queue_start(arrays().system(0));
    device_.for_each({}, threads_for_systems(), StartSmallSystems{arrays().on_device()});
  }

  void download() {
    if (!std::exchange(is_downloaded_, true)) arrays().download(bodies_);
  }

  void aim(const AdvanceRequest& request) {
    HybridStatus& status = arrays().statuses[request.replica];
    const HybridRules& rules = arrays().system(request.replica).rules;
    status.step = request.now.step;
    status.goal_step = request.goal.step;
    if (launches_)
      status.goal_step = std::min(status.goal_step, status.step + steps_between_compactions -
                                                        status.step % steps_between_compactions);
    status.dt = context_.replicas[request.replica].clock.dt_from(status.step);
    const double gm = rules.constant * bodies_[request.replica].first_star_mass;
    status.star_zone = std::max(std::cbrt(gm * square(status.dt / radians_in_zone)), rules.least_reach);
  }

  void queue_launch() {
    const HybridSystem& system = arrays().system(0);
    if (launches_) {
      const HybridStatus& status = arrays().statuses.front();
      const auto steps = static_cast<int32_t>(
          std::min<int64_t>(launches_->steps_in_a_batch(system), status.goal_step - status.step));
      launches_->queue_steps(engine_.begin_batch(status.step), steps, system, arrays().on_device());
    } else if (system.added.is_on) {
      device_.for_each({}, threads_for_systems(), StepSmallSystems<true>{arrays().on_device(), most_steps_});
    } else {
      device_.for_each({}, threads_for_systems(), StepSmallSystems<false>{arrays().on_device(), most_steps_});
    }
  }

  /// The length of a launch changes no bit, so it may follow the wall clock.
  void launch() {
    constexpr std::chrono::milliseconds responsive(20);
    const auto started = std::chrono::steady_clock::now();
    std::optional<std::vector<BodyEvent>> events;
    while (!events) {
      arrays().begin_launch();
      queue_launch();
      events = arrays().end_launch();
    }
    const auto elapsed = std::chrono::steady_clock::now() - started;
    const auto is_short = [](const HybridStatus& own) { return own.halts == 0 && own.step < own.goal_step; };
    if (elapsed < responsive && std::ranges::any_of(arrays().statuses, is_short))
      most_steps_ = std::min(2 * most_steps_, 1 << 24);
    if (elapsed > 10 * responsive) most_steps_ = divide_up(most_steps_, 2);
    std::ranges::sort(*events, {}, &BodyEvent::order);
    for (const BodyEvent& event : *events) note(event);
  }

  void note(BodyEvent event) {
    const int32_t replica = arrays().replica_of_slot(event.body);
    const HybridSystem& system = arrays().system(replica);
    event.body = bodies_[replica].ids[event.body - system.first_slot];
    event.other = bodies_[replica].ids[event.other - system.first_slot];
    if (event.kind != BodyEvent::Kind::merger && event.body > event.other) std::swap(event.body, event.other);
    event.lost.energy *= engine_.units().mv2_to_energy;
    if (event.kind != BodyEvent::Kind::condition) return events_[replica].push_back(event);
    if (!reasons_[replica].empty()) return;
    reasons_[replica] = event.body == event.other
                            ? describe_escape(event.body, event.distance, "the central body")
                            : describe_encounter(event.body, event.other, system.rules.until_encounter);
  }

  void compact_if_due() {
    const HybridStatus status = arrays().statuses.front();
    const int32_t slots = bodies_.front().count();
    if (!launches_ || status.halts != 0 || status.step % steps_between_compactions != 0 ||
        slots - status.living <= slots / 16)
      return;
    arrays().download(bodies_);
    bodies_.front().compact();
    upload();
    find_accelerations();
    arrays().statuses.front().step = status.step;
  }

  void explain_halt(int32_t replica) {
    const HybridStatus& status = arrays().statuses[replica];
    if (status.halts == HybridStatus::condition && reasons_[replica].empty())
      reasons_[replica] = describe_bodies_left(status.living);
    if ((status.halts & ~HybridStatus::condition) == 0) return;
    const int64_t id = bodies_[replica].ids[status.culprit];
    const auto stop_for = [&](const std::string& cause) {
      throw BlowUp(status.step,
                   fmt::format("{} at step {}: body {} {}", out_of_range_prefix, status.step, id, cause));
    };
    if ((status.halts & HybridStatus::crowded) != 0)
      stop_for(fmt::format("is in a group of over {} bodies that meet in one step. Take a shorter dt",
                           Group::most_members));
    if ((status.halts & HybridStatus::unresolved) != 0)
      stop_for(
          "turns by over a radian in one step at its pericentre, where the kicks of relativity and "
          "oblateness cannot follow it. Take a shorter dt, or integrator: ias15");
    State state = engine_.state(replica);
    state.step = status.step;
    const std::vector<int64_t>& ids = engine_.system(replica).id;
    engine_.note_blow_up(replica, std::move(state),
                         static_cast<int32_t>(std::ranges::lower_bound(ids, id) - ids.begin()), 0);
  }

  StageContext context_;
  Engine& engine_ = context_.engine;
  Device& device_ = engine_.device();
  std::vector<HybridBodies> bodies_;
  bool is_downloaded_ = false;
  std::optional<HybridArrays> arrays_;
  std::optional<StepLaunches> launches_;  ///< For a lone system that is too large for a team.
  int32_t most_steps_ = 16;
  std::vector<std::vector<BodyEvent>> events_;
  std::vector<std::string> reasons_;
};

}  // namespace

void add_hybrid(IntegratorKinds& kinds) {
  // For a million bodies, a check takes as long as 1,500 steps.
  const auto checks = [](const StageConfig& /*stage*/, int32_t bodies) {
    const auto first =
        std::max<int64_t>(256, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(bodies)) / 32));
    return CheckIntervals{first, std::max<int64_t>(16384, 4 * first)};
  };
  kinds.push_back({.name = "hybrid",
                   .keys = std::vector<std::string>{"small_below", "relativity", "oblateness", "migration"},
                   .is_adaptive = false,
                   .is_high_accuracy = true,
                   .needs_central_mass = true,
                   .energy_checks = checks,
                   .cure = "a shorter dt, or integrator: ias15",
                   .make = make_method<Hybrid>,
                   .make_ensemble = make_method<Hybrid>,
                   .finds_events = true,
                   .foresee_harm = harm_of_companions});
}

}  // namespace mote
