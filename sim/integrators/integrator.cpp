#include "sim/integrators/integrator.hpp"

#include <fmt/format.h>

#include "sim/integrators/methods.hpp"
#include "sim/integrators/stage_rules.hpp"

namespace mote {
namespace {

void check_stage(const StageConfig& stage, const System& system) {
  if (stage.integrator == IntegratorKind::whfast) {
    const auto heaviest = std::max_element(system.mass.begin(), system.mass.end()) - system.mass.begin();
    if (heaviest != 0 || system.mass.front() == 0) {
      throw InputError(
          fmt::format("whfast needs the central mass to have the lowest id, but the heaviest body is {}",
                      system.id[heaviest]));
    }
  }
  if (stage.until && stage.until->energy_error &&
      !system.slice.any(std::ranges::any_of(system.mass, [](double mass) { return mass > 0; })))
    throw InputError("every body is massless, so there is no energy for until.energy_error to watch");
  if (stage.collisions == Collisions::merge &&
      std::none_of(system.radius.begin(), system.radius.end(), [](double r) { return r > 0; })) {
    throw InputError(
        "no body has a radius, so none could merge: give one under types, in bodies, or in a table's radius "
        "column");
  }
}

}  // namespace

std::unique_ptr<Integrator> make_integrator(const StageContext& context) {
  const StageConfig& stage = context.stage;
  if (goes_apart(stage, context.replicas.size())) return make_orbit_ensemble(context);
  if (stage.integrator == IntegratorKind::hermite) return make_hermite(context);
  if (stage.integrator == IntegratorKind::ias15) return make_ias15(context);
  if (stage.integrator == IntegratorKind::whfast) return make_whfast(context);
  if (stage.minimize) return make_minimizer(context);
  return stage.blocks ? make_block_leapfrog(context) : make_verlet_stage(context);
}

void check_integrators(const Config& config, const System& system) {
  const std::vector<StageClock> clocks = stage_clocks(config);
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    blaming(fmt::format("run.{}", index), [&] {
      check_stage(stage, system);
      check_stage_rules(stage, config.forces_of(stage), system, clocks[index].duration);
    });
  }
}

}  // namespace mote
