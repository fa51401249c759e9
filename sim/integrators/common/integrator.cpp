#include "sim/integrators/common/integrator.hpp"

#include <fmt/format.h>

#include "sim/engine/stage_rules.hpp"
#include "sim/events/mass_loss.hpp"
#include "sim/events/unresolved_orbits.hpp"
#include "sim/forces/gravity/central_terms.hpp"
#include "sim/model/two_body_orbits.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

void check_stage(const StageConfig& stage, const ForcesConfig& forces, const System& system) {
  if (stage.method().needs_central_mass && std::ranges::max(system.mass) == 0)
    throw InputError(stage.method().name.value + " needs a central mass, but every body is massless");
  if (stage.merges() && std::ranges::none_of(system.radius, [](double r) { return r > 0; })) {
    throw InputError(
        "no body has a radius, so none could merge: give one under types, in bodies, or in a table's radius "
        "column");
  }
  if (stage.mass_loss) MassTracks(*stage.mass_loss).check(system);
  if (const std::optional<int64_t> id = stage.megno ? stage.megno->displace : std::nullopt;
      id && !std::ranges::binary_search(system.id, *id))
    throw InputError(fmt::format("megno.displace: no body has the id {}", *id));
  if ((stage.megno || stage.method().finds_events) && Softenings(forces.gravity, system).distinct.back() > 0)
    throw InputError(fmt::format("{} is for point masses, so gravity must have no softening",
                                 stage.megno ? "megno" : stage.method().name.value));
  for (const CentralForces& oblate :
       stage.method().finds_events ? oblate_bodies(forces, system) : std::vector<CentralForces>()) {
    if (oblate.center != heaviest_body(system))
      throw InputError("with hybrid only the heaviest body can be oblate; take ias15");
  }
}

/// Whether the system has at least two masses, and a mass and another body that both have no softening.
bool is_collisional(const ForcesConfig& forces, const System& system) {
  if (!forces.gravity || !forces.only_gravity()) return false;
  const Softenings softenings(forces.gravity, system);
  if (softenings.distinct.front() > 0) return false;
  int64_t masses = 0;
  int64_t points = 0;
  int64_t point_masses = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    const bool is_point = softenings.eps[system.type[tag]] == 0;
    masses += system.mass[tag] > 0 ? 1 : 0;
    points += is_point ? 1 : 0;
    point_masses += is_point && system.mass[tag] > 0 ? 1 : 0;
  }
  return masses > 1 && points > 1 && point_masses > 0;
}

/// A key that only leapfrog has also chooses the integrator, and a stage with no steps needs none.
bool leaves_integrator_open(const StageConfig& stage) {
  return !stage.names_integrator && !stage.blocks && !stage.thermostat && !stage.minimize &&
         !stage.is_coupled() && !stage.is_empty();
}

}  // namespace

std::unique_ptr<Integrator> make_integrator(const StageContext& context) {
  const StageConfig& stage = context.stage;
  const IntegratorKind::Make make =
      goes_apart(stage, context.replicas.size()) ? stage.method().make_ensemble : stage.method().make;
  return stage.direction() < 0 ? make_reversed(context.engine, make(context)) : make(context);
}

void check_integrators(const Config& config, const System& system) {
  const std::vector<StageClock> clocks = stage_clocks(config);
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    with_key(fmt::format("run.{}", index), [&] {
      check_stage(stage, config.forces, system);
      check_stage_rules(stage, config.forces_of(stage), system, clocks[index].duration);
    });
  }
}

void check_integrators_are_named(const Config& config, const System& system) {
  constexpr const char* choices =
      "Name the stage's integrator: hermite for a cluster, ias15 for a few bodies, hybrid or whfast for "
      "planets, or "
      "leapfrog";
  const std::vector<StageClock> clocks = stage_clocks(config);
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    const std::string key = fmt::format("run.{}", index);
    if (config.forces.has_periodic_gravity(system.state.box)) {
      if (stage.names_integrator || stage.is_empty() || !is_collisional(config.forces, system)) continue;
      throw KeyError(
          key,
          "gravity has no softening, and leapfrog cannot follow close pairs. Give forces.gravity.softening, "
          "such as a fortieth of the mean spacing; or to go on regardless, integrator: leapfrog");
    }
    if (!leaves_integrator_open(stage)) continue;
    if (is_collisional(config.forces_of(stage), system)) {
      throw KeyError(key, fmt::format("gravity has no softening, so no method is a safe default. {}; or give "
                                      "forces.gravity.softening",
                                      choices));
    }
    if (stage.limits_energy_error()) continue;
    const StageOrbits orbits(config, stage, clocks[index].duration, system, [&] { return system.state; });
    if (const std::optional<std::string> turn = orbits.turned_by_leapfrog())
      throw KeyError(key, fmt::format("leapfrog is no safe default here: {}. {}", *turn, choices));
  }
}

}  // namespace mote
