// The host's side of kernels/hermite.
#include <bit>

#include "kernels/core/replay_cache.hpp"
#include "kernels/hermite/block_step.hpp"
#include "sim/integrators/nbody/hermite_arrays.hpp"

namespace mote {
namespace {

class Hermite final : public Integrator {
 public:
  explicit Hermite(const StageContext& context)
      : engine_(context.engine),
        stage_clock_(context.clock),
        longest_step_(context.stage.dt),
        arrays_(context) {}

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    if (clock_.cycle_time == 0) start(from);
    clock_.goal_step = goal.step;
    clock_.goal_time = goal.time;
    send_clock(0);
    bool is_there = run_batch();
    // At the goal, new nodes get their forces before any stop, so that stopping changes no bit.
    while (!is_there && (clock_.step == goal.step || reached(present_time_point()))) is_there = run_batch();
    TimePoint now = present_time_point();
    if (is_there && now.step < goal.step && now.time < goal.time) {
      const bool is_last = stage_clock_.ends_step_at(goal.time);
      if (is_last) take_last_step(goal.time - now.time);
      now = {clock_.step, goal.time, !is_last};
    }
    present(now.between_steps ? now.time - present_time_point().time : 0);
    return now;
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    archive.keep("hermite/cycle_time", clock_.cycle_time);
    if (clock_.cycle_time == 0) return;
    archive.keep("hermite/first_time", clock_.first_time);
    archive.keep("hermite/cycles", clock_.cycles);
    archive.keep("hermite/tick", clock_.tick);
    archive.keep("hermite/step", clock_.step);
    arrays_.persist(archive);
    if (archive.restoring()) arrays_.count_levels(clock_);
  }

 private:
  TimePoint present_time_point() const { return {clock_.step, clock_.time_at(clock_.tick)}; }
  bool has_new_nodes() const { return clock_.population[new_level] > 0; }

  void send_clock(double beyond) {
    clock_.next_tick = clock_.tick;
    clock_.beyond = beyond;
    device_.upload(state_.clock, &clock_, sizeof clock_);
  }

  /// With no cycle, passes only find the nodes' time scales. The cycle must be longer than any step that they
  /// will want, and leave levels for far shorter ones than they want now.
  void start(TimePoint from) {
    constexpr int32_t no_time_scale = -2000;
    constexpr int passes = 3;
    clock_ = {.first_time = from.time,
              .step = from.step,
              .shortest_start = no_time_scale,
              .longest_start = no_time_scale};
    arrays_.count_levels(clock_);
    send_clock(0);
    device_.for_each({}, state_.count,
                     StartHermite{state_, engine_.particles().view(), arrays_.star_of_tag()});
    run_passes(state_.lists != nullptr ? passes : 1);
    const int shortest = clock_.shortest_start == no_time_scale ? 0 : -clock_.shortest_start;
    // In a cluster a few long steps save nothing, and the closest passages need every level.
    const int spare = state_.lists != nullptr ? 0 : 12;
    clock_.cycle_time = longest_step_.value_or(
        std::ldexp(1.0, std::clamp(clock_.longest_start + spare, shortest + 12 + spare, shortest + 36)));
  }

  /// Returns how many teams should share a list of the nodes.
  int32_t teams_for(int32_t per_processor) const {
    const DeviceInfo& info = device_.info();
    if (!info.is_gpu) return state_.count < 8000 ? 1 : info.processors;
    return std::min(state_.count, per_processor * info.processors);
  }
  int32_t threads_of(int32_t teams) const { return NeighborTeam::threads_for(teams, device_.info().is_gpu); }

  void queue_pass(AbortFlag abort_flag, bool regroups) {
    const auto run = [&](const char* name, int32_t threads, const auto& op) {
      const Activity activity(device_, name);
      device_.for_each(abort_flag, threads, op);
    };
    run("hermite: selection", state_.count, SelectNodes{state_});
    if (state_.rules.is_on)
      run("hermite: multiples", threads_of(teams_for(4)), FollowMultiples{abort_flag, state_, teams_for(4)});
    if (state_.lists != nullptr) {
      const Activity activity(device_, "hermite: regular forces");
      device_.one_sided_sum(abort_flag, state_.query);
    }
    run("hermite: neighbours", threads_of(teams_for(8)), StepNodes{state_, teams_for(8)});
    run("hermite: commit", teams_for(128), CommitNodes{abort_flag, state_, teams_for(128)});
    if (state_.rules.is_on && regroups)
      run("hermite: regrouping", teams_for(128), RegroupNodes{state_, teams_for(128)});
  }

  Control run_passes(int64_t passes) {
    const AbortFlag first = engine_.begin_batch(clock_.step);
    replays_.run(passes, [&] {
      for (int32_t pass = 0; pass < passes; ++pass) {
        device_.for_each(first.later(2 * pass), threads_of(1),
                         PlanHermitePass{first.later(2 * pass), state_});
        queue_pass(first.later(2 * pass + 1), true);
      }
    });
    return end_batch();
  }

  /// Returns whether it reached the goal.
  bool run_batch() {
    // A batch is short enough that the host hears from the device several times a second.
    const double pairs = static_cast<double>(state_.count) * state_.sources;
    const auto most =
        static_cast<int64_t>(std::clamp((device_.info().is_gpu ? 4e12 : 1e9) / (pairs + 1), 1.0, 64.0));
    const int64_t passes = std::clamp<int64_t>(clock_.goal_step - clock_.step, 1, most);
    return run_passes(passes).halted_for(Halt::goal) || (clock_.step == clock_.goal_step && !has_new_nodes());
  }

  /// The nodes are then ahead of their ticks, so no step can follow.
  void take_last_step(double beyond) {
    clock_.least_level = clock_.active = clock_.followed = 0;
    clock_.has_regular_steps = state_.lists != nullptr;
    ++clock_.step;
    send_clock(beyond);
    device_.zero(state_.query.target_count, sizeof(int32_t));
    queue_pass(engine_.begin_batch(clock_.step), false);
    end_batch();
  }

  Control end_batch() {
    const Control control = engine_.end_batch();
    device_.download(&clock_, state_.clock, sizeof clock_);
    if (!control.halted_for(Halt::blow_up)) return control;
    present(0);
    engine_.fail(download_array(device_, &arrays_.tag_of_star()[control.culprit], 1).front(), clock_.step);
  }

  void present(double beyond) {
    send_clock(beyond);
    PresentHermite op{state_, engine_.particles().view(), arrays_.tag_of_star()};
    device_.for_each({}, state_.count, op);
    op.takes_multiples = true;
    if (state_.rules.is_on)
      device_.for_each({}, MultipleTeam::threads_for(state_.sources, device_.info().is_gpu), op);
  }

  Engine& engine_;
  Device& device_ = engine_.device();
  StageClock stage_clock_;
  std::optional<double> longest_step_;
  HermiteArrays arrays_;
  const HermiteState& state_ = arrays_.state();
  HermiteClock clock_;
  ReplayCache<int64_t> replays_{device_};
};

}  // namespace

void add_hermite(IntegratorKinds& kinds) {
  // Most Hermite steps move only a few bodies, so checks can be many steps apart.
  const auto checks = [](const StageConfig& /*stage*/, int32_t bodies) {
    return CheckIntervals{
        256, std::max<int64_t>(4096, 4 * static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(bodies))))};
  };
  kinds.push_back({.name = "hermite",
                   .keys = std::vector<std::string>{"eta", "regularize", "friction"},
                   .is_adaptive = true,
                   .is_high_accuracy = true,
                   .needs_central_mass = false,
                   .energy_checks = checks,
                   .cure = "a smaller eta, or integrator: ias15",
                   .make = make_method<Hermite>,
                   .make_ensemble = nullptr,
                   .fewest_for_gpu = 400});
}

}  // namespace mote
