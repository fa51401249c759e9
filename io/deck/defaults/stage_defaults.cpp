// Which keys of a stage go with which integrator, thermostat, barostat or minimiser.
#include <fmt/ranges.h>

#include "io/deck/defaults/defaults.hpp"
#include "io/deck/sections/batching.hpp"
#include "io/deck/sections/sections.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/keys/force_codecs.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

void complete_pressure(PressureConfig& config, const ItemErrors& errors, const char* key) {
  const auto ends_along = [&](size_t axis) {
    const Ramp pressure = config.along.at(axis).value_or(config.pressure.value_or(Ramp{}));
    return std::pair(pressure.from, pressure.to);
  };
  const bool by_axis = config.along[0] || config.along[1] || config.along[2];
  errors.add_if(!config.pressure && !by_axis, key,
                "give a pressure, or one for each axis that may change: x, y, z");
  errors.add_if(config.coupling == Coupling::semi_isotropic && ends_along(0) != ends_along(1), key,
                "semi_isotropic needs the same pressure along x and y");
  if (!config.coupling) config.coupling = by_axis ? Coupling::axes : Coupling::isotropic;
}

void complete_barostat(StageConfig& stage, UnitSystem units, const ItemErrors& errors) {
  BarostatConfig& barostat = stage.barostat.value();
  complete_pressure(barostat, errors, "barostat");
  const bool rescales_cell = barostat.kind == BarostatKind::cell_rescaling;
  // This is water's compressibility of 4.5e-5 for each bar.
  const std::optional<double> of_water =
      is_atomic(units) ? std::optional(1e5 / 4.5e-5 / units_of(units).si.value().pressure.value())
                       : std::nullopt;
  errors.only_for(rescales_cell, "cell_rescaling", "barostat.bulk_modulus", barostat.bulk_modulus, of_water);
  if (!rescales_cell) return;
  errors.add_if(!barostat.bulk_modulus, "barostat", "in these units, cell_rescaling needs a bulk_modulus");
  errors.add_if(!stage.thermostat, "barostat.kind",
                "cell_rescaling needs a thermostat, whose temperature sets its noise");
  errors.add_if(barostat.coupling == Coupling::triclinic, "barostat.coupling",
                "cell_rescaling cannot free the tilts; use mtk");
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

/// Completes a stage's length, and the keys that only short-range forces can use.
void complete_material_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  if (stage.minimize) complete_minimization(stage, config.units, errors);
  errors.add_if(!stage.minimize && !stage.expansion && stage.steps.has_value() == stage.time.has_value(), "",
                "give exactly one of: steps, time");
  if (stage.barostat) complete_barostat(stage, config.units, errors);
  const bool is_special = stage.is_coupled() || stage.minimize || !stage.push.empty();
  errors.add_if(is_special && (stage.is_high_accuracy() || stage.blocks), "integrator",
                "barostat, deform, hold, move, push, max_move and minimize need plain verlet");
  errors.add_if(is_special && config.forces.only_gravity(), "",
                "barostat, deform, hold, move, push, max_move, minimize and the bussi and "
                "nose_hoover thermostats need a short-range term in the deck's forces");
  errors.add_if(stage.forces && config.forces.only_gravity() && !config.forces_of(stage).only_gravity(),
                "forces", "these need a short-range term in the deck's forces");
  errors.add_if(stage.forces && !config.forces.only_gravity() && config.forces_of(stage).only_gravity(),
                "forces", "this leaves no short-range term");
  const bool needs_mass =
      stage.has_thermostat(ThermostatKind::nose_hoover) || (stage.barostat && stage.thermostat);
  errors.add_if(needs_mass && stage.thermostat->temperature.largest() == 0, "thermostat.temperature",
                "nose_hoover and the barostat take their masses from this, so it must be above zero");
  const auto rates = stage.deform.value_or(DeformConfig{}).rates;
  errors.add_if(
      stage.deform && std::ranges::none_of(rates, [](const auto& rate) { return rate.has_value(); }),
      "deform", "give a rate for x, y, z, xy, xz or yz");
  errors.add_if(
      stage.remove_momentum.value_or(false) &&
          (stage.minimize || !stage.hold.empty() || !stage.move.empty() || config.forces.only_gravity()),
      "remove_momentum", "this needs a short-range term, and cannot go with minimize, hold or move");
  constexpr size_t most_groups = 32;
  errors.add_if(stage.hold.size() + stage.move.size() > most_groups || stage.push.size() > most_groups, "",
                fmt::format("a stage can hold or move {0} groups, and push {0}", most_groups));
}

void refuse_beside(const ItemErrors& errors, const char* key,
                   std::initializer_list<std::pair<const char*, bool>> others) {
  for (const auto& [other, is_there] : others)
    errors.add_if(is_there, key, fmt::format("this cannot go with {}", other));
}

void check_is_plain_dynamics(const Config& config, const StageConfig& stage, const ItemErrors& errors,
                             const char* key) {
  errors.add_if(config.forces.only_gravity(), key, "this needs a short-range term");
  refuse_beside(errors, key,
                {{"minimize", stage.minimize.has_value()},
                 {"tempering", stage.tempering.has_value()},
                 {"blocks", stage.blocks.has_value()}});
}

void check_transport(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  if (!stage.group_thermostats.empty()) {
    check_is_plain_dynamics(config, stage, errors, "group_thermostats");
    errors.add_if(stage.thermostat.has_value(), "group_thermostats", "give either these or thermostat");
    errors.add_if(stage.has_group_thermostat(ThermostatKind::nose_hoover), "group_thermostats",
                  "each must be langevin or bussi");
    errors.add_if(stage.group_thermostats.size() > 32, "group_thermostats", "there can be at most 32");
  }
  if (!stage.heat_drive) return;
  check_is_plain_dynamics(config, stage, errors, "heat_drive");
  errors.add_if(*stage.heat_drive == Vec3d{}, "heat_drive", "this must not be zero");
  errors.add_if(!stage.rescales() ||
                    std::min(stage.thermostat->temperature.from, stage.thermostat->temperature.to) == 0,
                "heat_drive", "this needs a bussi or nose_hoover thermostat above zero");
  refuse_beside(errors, "heat_drive",
                {{"deform", stage.deform.has_value()}, {"hold, move or push", !stage.groups().empty()}});
}

void check_cascade(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  if (stage.substeps) {
    check_is_plain_dynamics(config, stage, errors, "adaptive");
    refuse_beside(errors, "adaptive",
                  {{"deform", stage.deform.has_value()},
                   {"max_move", stage.max_move.has_value()},
                   {"a ramp", has_ramp(Codec<StageConfig>::write(stage))}});
  }
  if (!stage.recoil) return;
  errors.add_if(!stage.substeps, "recoil", "this needs adaptive, as in adaptive: {max_distance: 0.02}");
  errors.add_if(!std::isnormal(norm2(stage.recoil->direction)), "recoil.direction", "this is no direction");
  errors.add_if(config.is_flat() && stage.recoil->direction.z != 0, "recoil.direction",
                "with dimensions: 2, nothing may move along z");
  errors.add_if(
      stage.thermostat.has_value(), "recoil",
      "a thermostat on the whole system would slow the recoil; use group_thermostats, away from it");
}

void check_brownian(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  check_is_plain_dynamics(config, stage, errors, "integrator");
  errors.add_if(!stage.has_thermostat(ThermostatKind::langevin), "integrator",
                "brownian needs a langevin thermostat");
  refuse_beside(errors, "integrator",
                {{"a barostat or deform", stage.changes_box()},
                 {"adaptive", stage.substeps.has_value()},
                 {"move", !stage.move.empty()},
                 {"max_move, which would cut its noise short", stage.max_move.has_value()},
                 {"dpd's drag", config.forces_of(stage).has_friction()}});
}

void check_gravity_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  const IntegratorKind& method = stage.method();
  const ForcesConfig forces = config.forces_of(stage);
  const UntilConfig until = stage.until.value_or(UntilConfig{});
  for (const auto& [key, is_used] : {std::pair{"integrator", stage.is_high_accuracy()},
                                     {"blocks", stage.blocks.has_value()},
                                     {"collisions", stage.merges()},
                                     {"remove", stage.remove.has_value()},
                                     {"log_encounters", stage.log_encounters.has_value()},
                                     {"mass_loss", stage.mass_loss.has_value()},
                                     {"backward", stage.direction() < 0},
                                     {"until", until.escape || until.encounter}}) {
    errors.add_if(is_used && !forces.only_gravity(), key,
                  "this is for gravity alone, with no short-range term");
  }
  errors.add_if(method.needs_central_mass && !forces.gravity, "integrator",
                method.name.value + " needs forces.gravity");
  errors.add_if(stage.is_high_accuracy() && forces.gravity && forces.gravity->method == GravityMethod::fmm,
                "integrator", "this method needs direct summation, and the deck asks for fmm");
  errors.only_for(method.takes("regularize"), "hermite", "regularize", stage.regularize, {});
  errors.only_for(method.takes("megno"), "ias15 and whfast", "megno", stage.megno, {});
  const auto check_takes = [&](const std::string& key, const std::string& place) {
    if (method.takes(key) || stage.is_empty()) return;
    std::vector<std::string> able;
    for (const IntegratorKind& other : integrator_kinds()) {
      if (other.takes(key) && other.name.value != "verlet") able.push_back(other.name);
    }
    errors.add_if(
        true, "integrator",
        fmt::format("{} cannot take {}{}; take {}", method.name.value, place, key, fmt::join(able, " or ")));
  };
  if (forces.gravity && forces.gravity->small_below) check_takes("small_below", "forces.gravity.");
  for (const TermKind* kind : kinds_in(forces)) {
    if (kind->needs(forces).adds_to_gravity) check_takes(kind->key(), "forces.");
  }
  const bool is_driven = forces.adds_to_gravity() || has_moving_potentials(forces);
  errors.add_if(is_driven && (!forces.only_gravity() || stage.thermostat), "",
                "moving potentials, and the terms that add to gravity, cannot go with a thermostat or a "
                "short-range term");
  errors.add_if(stage.megno && (kinds_in(forces).size() != 1 || !forces.gravity), "megno",
                "this needs forces.gravity, and no other term");
  if (stage.megno)
    refuse_beside(errors, "megno", {{"collisions, remove or mass_loss", stage.changes_bodies()}});
  if (stage.direction() > 0) return;
  refuse_beside(errors, "backward",
                {{"collisions", stage.merges()},
                 {"mass_loss", stage.mass_loss.has_value()},
                 {"a thermostat", stage.thermostat.has_value()}});
}

void check_events(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  const UntilConfig until = stage.until.value_or(UntilConfig{});
  errors.add_if(until.bodies && !stage.merges() && !stage.remove, "until.bodies",
                "bodies become fewer only with collisions: merge, or remove");
  errors.add_if(stage.until && !until.escape && !until.encounter && !until.bodies && !until.energy_error,
                "until", "give a condition: escape, encounter, bodies or energy_error");
  errors.add_if(stage.mass_loss && config.forces.gravity && config.forces.gravity->small_below, "mass_loss",
                "this cannot go with forces.gravity.small_below");
  const std::optional<SnapshotsConfig> trajectory = trajectory_of(config);
  errors.add_if(stage.changes_bodies() && trajectory &&
                    (trajectory->format == SnapshotFormat::h5md || trajectory->is_for_molecules()),
                stage.merges() ? "collisions"
                : stage.remove ? "remove"
                               : "mass_loss",
                "a binary trajectory cannot lose particles or mass; use output.snapshots.format: gadget");
}

void complete_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  const IntegratorKind& method = stage.method();
  complete_material_stage(config, stage, errors);
  check_transport(config, stage, errors);
  check_cascade(config, stage, errors);
  if (stage.is_brownian()) check_brownian(config, stage, errors);
  errors.add_if(stage.strain && config.forces.only_gravity(), "strain", "this needs a short-range term");
  errors.add_if(stage.strain && stage.strain->components == StrainConfig{}.components, "strain",
                "give a value for x, y, z, xy, xz or yz");
  errors.add_if(!stage.dt && !stage.is_adaptive(), "", "the key 'dt' is required. The time step.");
  errors.add_if(stage.thermostat && !units_of(config.units).thermal, "thermostat", no_temperature);
  errors.only_for(method.takes("eta"), "hermite; block steps have blocks.eta", "eta", stage.eta, 0.01);
  errors.only_for(method.takes("epsilon"), "ias15", "epsilon", stage.epsilon, 1e-9);
  errors.only_for(method.takes("allow_unresolved"), "whfast", "allow_unresolved", stage.allow_unresolved, {});
  errors.only_for(config.forces.only_gravity(), "gravity alone", "max_energy_error", stage.max_energy_error,
                  {});
  errors.only_for(method.takes("blocks"), "leapfrog", "blocks", stage.blocks, {});
  if (stage.blocks) stage.blocks = {stage.blocks->eta.value_or(0.1), stage.blocks->levels.value_or(8)};
  errors.add_if(stage.thermostat && (stage.is_high_accuracy() || stage.blocks), "thermostat",
                "a thermostat needs plain verlet");
  check_gravity_stage(config, stage, errors);
  check_events(config, stage, errors);
}

void check_tempering(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  const TemperingConfig& ladder = *stage.tempering;
  const int64_t copies = config.copies.value_or(1);
  errors.add_if(copies < 2, "", "this needs `copies`, one for each temperature");
  const std::string obstacle = obstacle_to_sharing(config);
  errors.add_if(!obstacle.empty(), "", "the copies must share their launches, which " + obstacle + " cannot");
  errors.add_if(stage.deform || stage.until || !stage.move.empty(), "",
                "this cannot go with deform, move or until");
  if (const std::optional<BarostatConfig>& barostat = stage.barostat) {
    errors.add_if(barostat->changes() || barostat->along[0] || barostat->along[1] || barostat->along[2], "",
                  "a barostat must then hold one steady pressure along every axis");
  }
  if (!stage.thermostat || stage.thermostat->temperature.changes() || stage.thermostat->temperature.from == 0)
    return errors.add_if(true, "", "this needs a thermostat with a steady temperature above zero");
  std::vector<double> rungs = ladder.between.value_or(std::vector<double>());
  errors.add_if(
      ladder.between && copies >= 2 && std::ssize(rungs) != copies - 2, "between",
      fmt::format("{} copies need {} temperatures between the first and the last", copies, copies - 2));
  rungs.insert(rungs.begin(), stage.thermostat->temperature.from);
  rungs.push_back(ladder.highest);
  errors.add_if(std::ranges::adjacent_find(rungs, std::greater_equal()) != rungs.end(), "",
                "the temperatures must rise from the thermostat's to the highest");
}

}  // namespace

void complete_stages(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    complete_stage(config, config.run[index], {fmt::format("run.{}", index), errors});
  }
  if (config.is_high_accuracy() && config.forces.gravity)
    config.forces.gravity->method = GravityMethod::direct;
}

void check_copies(const Config& config, std::vector<KeyError>& errors) {
  if (config.copies && movie_of(config))
    errors.emplace_back(
        "copies", "output.render draws one system; keep snapshots, and use mote render on a copy's folder");
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (config.run[index].tempering)
      check_tempering(config, config.run[index], {fmt::format("run.{}.tempering", index), errors});
  }
}

}  // namespace mote
