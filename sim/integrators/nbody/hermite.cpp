// The host's side of kernels/gravity/hermite.hpp.
#include "kernels/gravity/hermite.hpp"

#include <bit>

#include "kernels/core/replay_cache.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/integrators/common/integrator.hpp"

namespace mote {
namespace {

class Hermite final : public Integrator {
 public:
  explicit Hermite(const StageContext& context)
      : engine_(context.engine),
        stage_clock_(context.clock),
        eta_(context.stage.eta.value()),
        longest_step_(context.stage.dt),
        queries_(device_, OneSidedBodies(context.config.forces.gravity, engine_.system())),
        external_(device_, external_potentials(context.config.forces, engine_.units())) {}

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    if (clock_.cycle_time == 0) start(from);
    clock_.goal_step = goal.step;
    clock_.goal_time = goal.time;
    device_clock_.upload({&clock_, 1});
    bool is_there = run_batch();
    while (!is_there && reached(present_time_point())) is_there = run_batch();
    TimePoint now = present_time_point();
    if (is_there && now.step < goal.step && now.time < goal.time) {
      const bool ends_stage = goal.time == stage_clock_.end_time();
      if (ends_stage) take_last_step(goal.time - now.time);
      now = {clock_.step, goal.time, !ends_stage};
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
    archives.keep_on<double>(device_, "hermite/derivatives", derivatives_.span());
    archives.keep_on<int64_t>(device_, "hermite/ticks", ticks_.span());
    archives.keep_on<int32_t>(device_, "hermite/levels", levels_.span());
    if (archive.restoring()) count_levels();
  }

 private:
  HermiteState state() const {
    return {derivatives_.data(),  ticks_.span(),        levels_.span(),
            device_clock_.data(), queries_.query(true), external_.span()};
  }
  TimePoint present_time_point() const { return {clock_.step, clock_.time_at(clock_.tick)}; }

  void count_levels() {
    std::fill(std::begin(clock_.population), std::end(clock_.population), 0);
    for (const int32_t level : levels_.download()) {
      if (level < 0 || level > hermite_levels) Archive::fail("hermite/levels");
      ++clock_.population[level];
    }
  }

  /// Every body starts with a step that is safely short for all, and doubles it as fast as it may.
  void start(TimePoint from) {
    constexpr int32_t no_time_scale = -2000;
    constexpr int first_level = 24;
    clock_ = {.first_time = from.time, .step = from.step, .shortest_start = no_time_scale};
    device_clock_.upload({&clock_, 1});
    queries_.queue_for({}, engine_.particles().view(), {}, true);
    device_.for_each({}, count_, StartHermite{state()});
    const int32_t exponent = device_clock_.download(0).shortest_start;
    const double first_step =
        exponent == no_time_scale ? 1 : std::ldexp(1.0, std::ilogb(std::sqrt(eta_)) - 3 - exponent);
    clock_.cycle_time = longest_step_.value_or(std::ldexp(first_step, first_level));
    const int level =
        std::clamp(static_cast<int>(std::ceil(std::log2(clock_.cycle_time / first_step))), 0, hermite_levels);
    levels_.upload(std::vector<int32_t>(count_, level));
    count_levels();
  }

  void queue_step(AbortFlag abort_flag, double beyond) {
    device_.for_each(abort_flag, count_, PredictHermite{state(), beyond});
    device_.one_sided_sum(abort_flag, state().query);
    device_.for_each(abort_flag, count_, CorrectHermite{abort_flag, state(), eta_, beyond});
  }

  /// Returns whether it reached the goal.
  bool run_batch() {
    // A batch is short enough that the host hears from the device several times a second.
    const double pairs = static_cast<double>(count_) * state().query.sources;
    const auto most =
        static_cast<int64_t>(std::clamp((device_.info().is_gpu ? 2e11 : 1e8) / (pairs + 1), 1.0, 64.0));
    const int64_t steps = std::min(most, clock_.goal_step - clock_.step);
    const AbortFlag first = engine_.begin_batch(clock_.step);
    replays_.run(steps, [&] {
      for (int32_t step = 0; step < steps; ++step) {
        device_.for_each(first.later(2 * step), 1, PlanHermiteStep{first.later(2 * step), state()});
        queue_step(first.later(2 * step + 1), 0);
      }
    });
    return end_batch().halted_for(Halt::goal) || clock_.step == clock_.goal_step;
  }

  void take_last_step(double beyond) {
    clock_.next_tick = clock_.tick;
    clock_.least_level = 0;
    ++clock_.step;
    device_clock_.upload({&clock_, 1});
    device_.zero(state().query.target_count, sizeof(int32_t));
    queue_step(engine_.begin_batch(clock_.step), beyond);
    end_batch();
  }

  Control end_batch() {
    const Control control = engine_.end_batch();
    clock_ = device_clock_.download(0);
    if (!control.halted_for(Halt::blow_up)) return control;
    present(0);
    const auto body_of_tag = download_array(device_, queries_.body_of_tag().data(), count_);
    engine_.fail(std::ranges::find(body_of_tag, control.culprit) - body_of_tag.begin(), clock_.step);
  }

  void present(double beyond) {
    device_.for_each({}, count_,
                     PresentHermite{state(), engine_.particles().view(), queries_.body_of_tag(), beyond});
  }

  Engine& engine_;
  Device& device_ = engine_.device();
  int32_t count_ = engine_.particles().count();
  StageClock stage_clock_;
  double eta_;
  std::optional<double> longest_step_;
  OneSidedSums queries_;
  Buffer<ExternalPotential> external_;
  HermiteClock clock_;
  Buffer<HermiteClock> device_clock_{device_, 1};
  Buffer<double> derivatives_{device_, size_t{3} * HermiteState::derivatives* count_};
  Buffer<int64_t> ticks_{device_, static_cast<size_t>(count_)};
  Buffer<int32_t> levels_{device_, static_cast<size_t>(count_)};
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
                   .keys = std::vector<std::string>{"eta"},
                   .is_adaptive = true,
                   .is_high_accuracy = true,
                   .needs_central_mass = false,
                   .energy_checks = checks,
                   .cure = "a smaller eta, or integrator: ias15",
                   .make = make_method<Hermite>,
                   .make_ensemble = nullptr});
}

}  // namespace mote
