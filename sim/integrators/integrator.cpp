#include "sim/integrators/integrator.hpp"

#include <fmt/format.h>

#include "sim/integrators/methods.hpp"
#include "sim/integrators/verlet.hpp"

namespace mote {
namespace {

/// Verlet's steps laid on a stage, whose last may be shorter.
class VerletStage final : public Integrator {
 public:
  explicit VerletStage(const StageContext& context) : engine_(context.engine), clock_(context.clock) {
    if (const std::optional<ThermostatConfig>& bath = context.stage.thermostat) {
      thermostats_.push_back({static_cast<uint64_t>(context.config.seed), bath->temperature, bath->damping});
    }
    verlet_.emplace(engine_, clock_.dt, thermostats_);
  }

  bool leaves_forces() const override { return true; }

  Moment advance(Moment from, Moment goal, bool tallies, const Reached& reached) override {
    if (from.step == clock_.last_whole_step()) verlet_.emplace(engine_, clock_.last_dt, thermostats_);
    verlet_->advance(from.step, goal.step - from.step, tallies, [&](int64_t step) {
      from = clock_.moment_at(step);
      return reached(from);
    });
    return from;
  }

 private:
  Engine& engine_;
  StageClock clock_;
  std::vector<Langevin> thermostats_;
  std::optional<Verlet> verlet_;
};

void check_stage(const StageConfig& stage, const System& system) {
  if (stage.integrator == IntegratorKind::whfast) {
    const auto heaviest = std::max_element(system.mass.begin(), system.mass.end()) - system.mass.begin();
    if (heaviest != 0 || system.mass.front() == 0) {
      throw InputError(
          fmt::format("whfast needs the central mass to have the lowest id, but the heaviest body is {}",
                      system.id[heaviest]));
    }
  }
  if (stage.collisions == Collisions::merge &&
      std::none_of(system.radius.begin(), system.radius.end(), [](double r) { return r > 0; })) {
    throw InputError(
        "no body has a radius, so none could merge: give one under types, in bodies, or in a table's radius "
        "column");
  }
}

}  // namespace

std::unique_ptr<Integrator> make_integrator(Engine& engine, const Config& config, const StageConfig& stage,
                                            const StageClock& clock) {
  const StageContext context{engine, config, stage, clock};
  if (stage.integrator == IntegratorKind::hermite) return make_hermite(context);
  if (stage.integrator == IntegratorKind::ias15) return make_ias15(context);
  if (stage.integrator == IntegratorKind::whfast) return make_whfast(context);
  return stage.blocks ? make_block_leapfrog(context) : std::make_unique<VerletStage>(context);
}

void check_integrators(const Config& config, const System& system) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    blaming(fmt::format("run.{}", index), [&] { check_stage(config.run[index], system); });
  }
}

}  // namespace mote
