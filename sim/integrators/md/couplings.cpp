#include "sim/integrators/md/couplings.hpp"

#include "sim/base/vectors.hpp"

namespace mote {
namespace {

/// Only molecular systems, whose steps are short beside their dampings, gain from an interval. A rough bulk
/// modulus could make a stiff solid's box overshoot in one, so a barostat needs constraints as a sign of soft
/// matter.
int32_t coupling_interval(const StageContext& context) {
  const bool is_soft =
      !context.stage.barostat || !context.engine.system().molecule_templates().constraints.empty();
  return is_soft && context.engine.forces_config().uses("charges") ? context.stage.longest_coupling_interval()
                                                                   : 1;
}

}  // namespace

Couplings::Couplings(StageContext stage_context)
    : context(std::move(stage_context)),
      interval(coupling_interval(context)),
      driven_groups(context.stage, context.engine.system()),
      driven_group_of_tag(context.engine.device(), driven_groups.by_tag),
      pieces(context),
      degrees(degrees_of_freedom(context.stage, context.engine.forces_config(), context.engine.system())),
      states(context.engine.device(), std::vector<CouplingState>(context.replicas.size())) {
  for (const ReplicaStage& own : context.replicas) {
    const std::optional<ThermostatConfig>& bath = own.stage->thermostat;
    scale_kt.push_back(bath ? context.engine.units().boltzmann * bath->temperature.largest() : 0);
  }
  if (!context.stage.group_thermostats.empty()) group_thermostats.emplace(context);
  if (context.stage.heat_drive) heat_current.emplace(context.engine);
}

double Couplings::kt_at(const StageConfig& stage, int64_t step, double later) const {
  const std::optional<ThermostatConfig>& bath = stage.thermostat;
  return bath ? context.engine.units().boltzmann *
                    bath->temperature.at(context.clock.ramps().share(step, later))
              : 0;
}

std::vector<CouplingTargets> Couplings::targets_at(int64_t step) const {
  const StageClock& clock = context.clock;
  const auto time = [&](int64_t at) {
    return clock.time_into(std::clamp(at, clock.first_step, clock.last_step));
  };
  const double tail_virial = context.engine.tail_virial() / 3;
  return mapped(context.replicas, [&](const ReplicaStage& own) {
    const StageConfig& stage = *own.stage;
    CouplingTargets targets{.kt = kt_at(stage, step), .tail_virial = tail_virial};
    if (stage.barostat)
      targets.pressure = pressure_at(*stage.barostat, clock.ramps().share(step), context.engine.units());
    if (stage.deform) {
      targets.rate_before = imposed_rate(*stage.deform, time(step - 1), time(step), clock.duration);
      targets.rate_after = imposed_rate(*stage.deform, time(step), time(step + 1), clock.duration);
    }
    return targets;
  });
}

std::vector<CouplingRules> Couplings::rules_for(double dt) const {
  std::vector<CouplingRules> all;
  for (int32_t replica = 0; replica < std::ssize(context.replicas); ++replica) {
    const StageConfig& stage = *context.replicas[replica].stage;
    CouplingRules rules{.dt = dt,
                        .mv2_to_energy = context.engine.units().mv2_to_energy,
                        .stream = context.engine.stream(replica),
                        .load = {degrees}};
    if (stage.rescales()) {
      rules.rescaling =
          stage.has_thermostat(ThermostatKind::bussi) ? Rescaling::bussi : Rescaling::nose_hoover;
      rules.retained = std::exp(-interval * dt / stage.thermostat->damping);
      // The chain's masses follow a ramp, which may reach zero.
      rules.load = {degrees, square(stage.thermostat->damping), scale_kt[replica] / 1000};
    }
    if (stage.barostat) {
      rules.free = free_strains(*stage.barostat, stage.deform, context.engine.particles().box(replica));
    }
    if (stage.rescales_cell()) {
      rules.mobility = interval * context.engine.units().energy_density_to_pressure /
                       (3 * stage.barostat->bulk_modulus.value() * stage.barostat->damping);
    } else if (stage.barostat) {
      const double damping2 = square(stage.barostat->damping);
      rules.box_mass = (degrees / 3 + 1) * (scale_kt[replica] * damping2);
      rules.box_load = {rules.free.degrees(), stage.thermostat ? damping2 : 0, scale_kt[replica]};
    }
    all.push_back(rules);
  }
  return all;
}

}  // namespace mote
