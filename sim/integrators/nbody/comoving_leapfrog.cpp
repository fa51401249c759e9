// Kick-drift-kick with block steps in an expanding universe. A step of the run is the longest one, and all
// are equal in the logarithm of the scale factor.
#include "kernels/cosmology/comoving_steps.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/nbody/block_census.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

/// With K and W the peculiar kinetic and potential energies, a (K + W) falls by K da (Layzer 1963; Irvine
/// 1961), and rises by the work of any change in the comoving softening.
struct CosmicEnergy {
  double log_a = 0, log_softening = 0;
  double kinetic = 0, potential = 0, softening_slope = 0;  ///< Each times the scale factor.
  double expected = 0;                                     ///< For the sum of the first two.

  double error() const {
    const double scale = kinetic + std::abs(potential);
    return scale > 0 ? (kinetic + potential - expected) / scale : 0;
  }

  void follow(const CosmicEnergy& before) {
    // The logarithmic mean is exact for any power of the scale factor.
    const double growth = std::log(kinetic / before.kinetic);
    const bool is_power = std::isfinite(growth) && std::abs(growth) > 1e-4;
    const double mean_kinetic =
        is_power ? (kinetic - before.kinetic) / growth : (kinetic + before.kinetic) / 2;
    expected = before.expected - mean_kinetic * (log_a - before.log_a) +
               (softening_slope + before.softening_slope) / 2 * (log_softening - before.log_softening);
  }

  void persist(Archive& archive, const std::string& prefix) {
    archive.keep(prefix + "log_a", log_a);
    archive.keep(prefix + "log_softening", log_softening);
    archive.keep(prefix + "kinetic", kinetic);
    archive.keep(prefix + "potential", potential);
    archive.keep(prefix + "softening_slope", softening_slope);
    archive.keep(prefix + "expected", expected);
  }
};

/// Bodies with no softening choose their steps as if they had a usual one.
std::vector<double> softenings_for_steps(const GravityConfig& gravity, const System& system) {
  const double usual = system.spacing_in(system.state.box.volume()) / softenings_in_spacing;
  return mapped(Softenings(gravity, system).eps, [&](double own) { return own > 0 ? own : usual; });
}

class ComovingLeapfrog final : public Integrator {
 public:
  explicit ComovingLeapfrog(const StageContext& context)
      : engine_(context.engine),
        clock_(context.clock),
        expansion_(context.stage.expansion.value()),
        gravity_(context.config.forces.gravity.value()),
        deepest_(static_cast<int>(context.stage.blocks.value().levels.value()) - 1),
        eta_(context.stage.blocks.value().eta.value()),
        levels_(device_, engine_.particles().count()),
        softenings_(device_, softenings_for_steps(gravity_, engine_.system())) {}

  bool leaves_forces() const override { return true; }

  void begin() override {
    at_step_ = measure(std::log(expansion_.first_scale_factor));
    at_step_.expected = at_step_.kinetic + at_step_.potential;
    shown_ = at_step_;
  }

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    if (from.between_steps) go_back_to(from.step);
    for (int64_t step = from.step; step < goal.step;) {
      const double next = time_at(step + 1);
      if (next > goal.time) {
        set_aside();
        take_step(step, std::log(background_.scale_factor_at(goal.time)), goal.time);
        return {step, goal.time, true};
      }
      take_step(step, log_a_at(step + 1), next);
      at_step_ = shown_;
      from = {++step, next};
      if (!reached(from) || next == goal.time) break;
    }
    return from;
  }

  std::vector<Extras> extras(int64_t /*step*/) const override {
    const double redshift = background_.redshift_at(engine_.time());
    return {{.values = {{"redshift", redshift},
                        {"scale_factor", 1 / (1 + redshift)},
                        {"layzer_irvine", shown_.error()}}}};
  }

  void note_accuracy(int32_t /*replica*/, StageAccuracy& accuracy) const override {
    accuracy.pool(accuracy_);
    accuracy.energy_error = at_step_.error();
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    at_step_.persist(archive, "comoving/at_step/");
    shown_.persist(archive, "comoving/shown/");
    if (!archive.is_kept("comoving/set_aside", !set_aside_.empty())) return;
    archive.keep("comoving/set_aside", set_aside_);
    if (set_aside_.size() != 6 * levels_.size()) Archive::fail("comoving/set_aside");
  }

 private:
  double log_a_at(int64_t step) const {
    return std::log(expansion_.first_scale_factor) +
           static_cast<double>(step - clock_.first_step) * expansion_.log_step;
  }

  double time_at(int64_t step) const {
    return step == clock_.first_step  ? clock_.first_time
           : step == clock_.last_step ? clock_.end_time()
                                      : background_.time_at(std::exp(log_a_at(step)));
  }

  // Output between two steps is of a shorter step from the first of them, which is then undone. The host
  // keeps what that needs, since the device's memory is what limits a run.
  void set_aside() {
    const ParticleView particles = engine_.particles().view();
    const size_t words = 2 * particles.position.stride + levels_.size();
    set_aside_.resize(2 * words);
    device_.download(set_aside_.data(), particles.position.data, words * sizeof(double));
    device_.download(set_aside_.data() + words, particles.velocity.data, words * sizeof(double));
    accuracy_aside_ = accuracy_;
  }

  void go_back_to(int64_t step) {
    const ParticleView particles = engine_.particles().view();
    const std::vector<double> kept = std::exchange(set_aside_, {});
    const size_t words = kept.size() / 2;
    device_.upload(particles.position.data, kept.data(), words * sizeof(double));
    device_.upload(particles.velocity.data, kept.data() + words, words * sizeof(double));
    accuracy_ = accuracy_aside_;
    engine_.set_time(time_at(step));
    engine_.evaluate(step);
  }

  CosmicEnergy measure(double log_a) const {
    const Measurement now = engine_.measure(0);
    const double a = std::exp(log_a);
    const auto slope =
        std::ranges::find(now.forces.values, softening_slope_name, &Named<double>::value_type::first);
    return {log_a, std::log(gravity_.softening_factor(a)), a * now.kinetic, a * now.potential(),
            a * slope->second};
  }

  /// `tick_length` is the shortest step that is allowed.
  ComovingKick kick_at(int64_t tick, double log_a, double tick_length) const {
    const double a = std::exp(log_a);
    const double longest = std::ldexp(tick_length, deepest_) / background_.hubble(a);
    ComovingKick op{.particles = engine_.particles().view(),
                    .levels = levels_.span(),
                    .softening_of_type = softenings_.span(),
                    .longest2 = square(longest / eta_) / (a * gravity_.softening_factor(a)),
                    .scale_factor = a,
                    .least = tick == 0 ? 0 : deepest_ - std::countr_zero(static_cast<uint64_t>(tick)),
                    .deepest_allowed = deepest_,
                    .closes = tick > 0,
                    .opens = tick < int64_t{1} << deepest_,
                    .census = census_.data()};
    for (int level = op.least; level <= deepest_; ++level) {
      const double half_step = std::exp(std::ldexp(tick_length, deepest_ - level - 1));
      if (op.closes) op.closing.at(level) = a * a * background_.integral(1, a / half_step, a);
      if (op.opens) op.opening.at(level) = a * a * background_.integral(1, a, a * half_step);
    }
    return op;
  }

  void take_step(int64_t step, double last_log_a, double last_time) {
    const ParticleView particles = engine_.particles().view();
    const int64_t ticks = int64_t{1} << deepest_;
    const double first_log_a = log_a_at(step);
    const double tick_length = (last_log_a - first_log_a) / static_cast<double>(ticks);
    const auto log_a_of = [&](int64_t tick) { return first_log_a + static_cast<double>(tick) * tick_length; };
    for (int64_t tick = 0, length = 0; tick <= ticks; tick += length) {
      ComovingKick op = kick_at(tick, log_a_of(tick), tick_length);
      op.abort_flag = engine_.begin_batch(step);
      if (tick > 0) {
        const double drift = background_.integral(2, std::exp(log_a_of(tick - length)), op.scale_factor);
        device_.for_each(op.abort_flag, particles.count(), DriftAll{particles, drift});
        engine_.set_time(tick == ticks ? last_time : background_.time_at(op.scale_factor));
        engine_.queue_forces({.abort_flag = op.abort_flag,
                              .energy_virials = tick == ticks,
                              .active = op.least > 0 ? ActiveSet{levels_.span(), op.least} : ActiveSet{}});
      }
      census_.zero();
      device_.for_each(op.abort_flag, particles.count(), op);
      length = ticks >> end_substep(engine_, step, census_, accuracy_);
    }
    shown_ = measure(last_log_a);
    shown_.follow(at_step_);
  }

  Engine& engine_;
  Device& device_ = engine_.device();
  StageClock clock_;
  Expansion expansion_;
  const Background& background_ = expansion_.background;
  GravityConfig gravity_;
  int deepest_;
  double eta_;
  Buffer<std::uint8_t> levels_;
  Buffer<double> softenings_;
  Buffer<BlockCensus> census_{device_, 1};
  CosmicEnergy at_step_, shown_;
  std::vector<double>
      set_aside_;  ///< The last step's positions and velocities, while the engine is beyond it.
  StageAccuracy accuracy_, accuracy_aside_;
};

}  // namespace

void add_comoving(IntegratorKinds& kinds) {
  kinds.push_back({.name = "comoving",
                   .keys = std::vector<std::string>{"blocks"},
                   .is_adaptive = true,
                   .is_high_accuracy = false,
                   .needs_central_mass = false,
                   .energy_checks =
                       [](const StageConfig& /*stage*/, int32_t /*bodies*/) {
                         return CheckIntervals{1, 1};
                       },
                   .cure = "a smaller dlna or blocks.eta, or a longer softening",
                   .make = make_method<ComovingLeapfrog>,
                   .make_ensemble = nullptr});
}

}  // namespace mote
