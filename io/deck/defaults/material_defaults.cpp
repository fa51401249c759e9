// Which keys go with thermostats, barostats, the minimiser and a stage's own forces.
#include "io/deck/defaults/defaults.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

void complete_pressure(PressureConfig& config, const ItemErrors& errors, const char* key) {
  const bool by_axis = config.along[0] || config.along[1] || config.along[2];
  errors.add_if(!config.pressure && !by_axis, key,
                "give a pressure, or one for each axis that may change: x, y, z");
  if (!config.coupling) config.coupling = by_axis ? Coupling::axes : Coupling::isotropic;
}

void complete_minimization(StageConfig& stage, UnitSystem units, const ItemErrors& errors) {
  errors.add_if(
      stage.time || stage.thermostat || stage.barostat || stage.deform || !stage.move.empty() || stage.until,
      "minimize", "no time passes here, so this takes no time, thermostat, barostat, deform, move or until");
  if (!stage.steps) stage.steps = 10000;
  if (!stage.dt) stage.dt = units == UnitSystem::metal ? 0.001 : units == UnitSystem::real ? 1 : 0.005;
  if (!stage.max_move) stage.max_move = 0.1;
  if (!stage.minimize->box) return;
  complete_pressure(*stage.minimize->box, errors, "minimize.box");
  errors.add_if(stage.minimize->box->changes(), "minimize.box",
                "a minimum needs a pressure that does not ramp");
}

}  // namespace

void complete_material_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  if (stage.minimize) complete_minimization(stage, config.units, errors);
  errors.add_if(!stage.minimize && stage.steps.has_value() == stage.time.has_value(), "",
                "give exactly one of: steps, time");
  if (stage.barostat) complete_pressure(*stage.barostat, errors, "barostat");
  const bool is_special = stage.is_coupled() || stage.minimize || !stage.push.empty();
  errors.add_if(is_special && (stage.is_high_accuracy() || stage.blocks), "integrator",
                "barostat, deform, hold, move, push, max_move and minimize need plain verlet");
  errors.add_if((is_special || stage.forces) && config.forces.only_gravity(), "",
                "forces, barostat, deform, hold, move, push, max_move, minimize and the bussi and "
                "nose_hoover thermostats need a short-range term in the deck's forces");
  errors.add_if(stage.forces && !config.forces.only_gravity() && config.forces_of(stage).only_gravity(),
                "forces", "this leaves no short-range term");
  const bool needs_mass =
      stage.has_thermostat(ThermostatKind::nose_hoover) || (stage.barostat && stage.thermostat);
  errors.add_if(needs_mass && stage.thermostat->temperature.largest() == 0, "thermostat.temperature",
                "nose_hoover and the barostat take their masses from this, so it must be above zero");
  const auto rates = stage.deform.value_or(DeformConfig{}).rates;
  errors.add_if(stage.deform && std::none_of(rates.begin(), rates.end(),
                                             [](const auto& rate) { return rate.has_value(); }),
                "deform", "give a rate for x, y, z, xy, xz or yz");
  constexpr size_t most_groups = 32;
  errors.add_if(stage.hold.size() + stage.move.size() > most_groups || stage.push.size() > most_groups, "",
                fmt::format("a stage can hold or move {0} groups, and push {0}", most_groups));
}

}  // namespace mote
