#include "io/deck/defaults/defaults.hpp"

#include <fmt/format.h>

#include <set>

#include "io/deck/sections/sections.hpp"
#include "io/folder/run_files.hpp"
#include "io/formats/common/file_format.hpp"
#include "sim/base/ticks.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/schedule.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/keys/force_codecs.hpp"
#include "sim/keys/item_errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

using Errors = std::vector<KeyError>;

template <class Item>
void check_unique_names(const std::vector<Item>& items, std::string_view list, Errors& errors) {
  std::set<std::string> seen;
  for (size_t index = 0; index < items.size(); ++index) {
    const std::optional<std::string>& name = items[index].name;
    if (name && !seen.insert(*name).second) {
      errors.emplace_back(fmt::format("{}.{}.name", list, index),
                          fmt::format("the name {} is used twice", shown(*name)));
    }
  }
}

void complete_forces(Config& config, Errors& errors) {
  if (has_ramp(Codec<ForcesConfig>::write(config.forces)))
    errors.emplace_back("forces", "a ramp belongs in a stage's own forces");
  if (kinds_in(config.forces).empty())
    errors.emplace_back("forces", "give at least one term, such as lj, eam or gravity");
  for (const auto& kind : term_kinds()) {
    if (config.has_topology_file()) kind->add_for_topology(config.forces);
  }
  const auto complete_terms = [&](ForcesConfig& forces, const ForcesConfig& in_effect,
                                  const std::string& key) {
    for (const TermKind* kind : kinds_in(forces))
      kind->complete(forces, in_effect, units_of(config.units), {key + kind->key(), errors});
  };
  complete_terms(config.forces, config.forces, "forces.");
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (StageConfig& stage = config.run[index]; stage.forces)
      complete_terms(stage.forces->given, config.forces_of(stage), fmt::format("run.{}.forces.", index));
  }
}

void complete_log(Config& config) {
  const std::vector<StageClock> clocks = stage_clocks(config);
  if (config.output.log.every) return;
  // These methods take millions of steps, or steps that move only a few of the bodies.
  const bool by_time = config.is_high_accuracy() && clocks.back().end_time() > 0;
  config.output.log.every =
      by_time ? Schedule{.kind = Schedule::Kind::time, .period = round_step(clocks.back().end_time() / 200)}
              : Schedule{Schedule::Kind::steps, config.cosmology ? 1 : 100};
}

void complete_snapshots(SnapshotsConfig& snapshots, const ItemErrors& errors) {
  if (!snapshots.is_for_molecules()) return;
  if (!snapshots.names_fields) snapshots.fields = {SnapshotField::position};
  const bool has_velocities =
      snapshots.format == SnapshotFormat::netcdf && snapshots.has(SnapshotField::velocity);
  errors.add_if(snapshots.reals_beside_position() > (has_velocities ? 3 : 0), "fields",
                "xtc and dcd hold only positions, and netcdf velocities too; h5md holds all");
}

void check_final_name(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    throw InputError("give a file name alone: it goes in the run's folder");
  }
  if (RunFiles::is_reserved(name)) {
    throw InputError(fmt::format("{} is the name of another output", shown(name)));
  }
  writable_format(name);
}

constexpr const char* leaves_plane = "with dimensions: 2, nothing may act along z";

bool is_zero(const Ramp& ramp) { return ramp.from == 0 && ramp.to == 0; }

void check_flat_forces(const ForcesConfig& forces, const ItemErrors& errors) {
  for (const TermKind* kind : kinds_in(forces)) {
    const std::string obstacle = kind->needs(forces).obstacle_to_two_dimensions.value;
    errors.add_if(!obstacle.empty(), kind->key(), obstacle);
  }
}

void check_flat_stage(const StageConfig& stage, const ItemErrors& errors) {
  for (const MoveConfig& move : stage.move) errors.add_if(!is_zero(move.velocity.z), "move", leaves_plane);
  for (const PushConfig& push : stage.push) errors.add_if(!is_zero(push.force.z), "push", leaves_plane);
  if (stage.forces) check_flat_forces(stage.forces->given, {errors.item + ".forces", errors.errors});
}

void check_lattice_dimensions(const LatticeConfig& lattice, bool is_flat, const ItemErrors& errors) {
  errors.add_if(lattice.is_flat() && !is_flat, "kind", "this lattice is flat, and needs dimensions: 2");
  errors.add_if(!lattice.is_flat() && is_flat, "kind", "with dimensions: 2, use square or hexagonal");
  if (!lattice.is_flat()) return;
  errors.add_if(lattice.cells.z != 1, "cells", "a flat lattice has one cell along z");
  errors.add_if(lattice.orient.has_value(), "orient", "a flat lattice cannot be turned");
}

void check_dimensions(const Config& config, Errors& errors) {
  for (size_t index = 0; index < config.system.size(); ++index) {
    if (const std::optional<LatticeConfig>& lattice = config.system[index].lattice)
      check_lattice_dimensions(*lattice, config.is_flat(), {fmt::format("system.{}.lattice", index), errors});
  }
  if (!config.is_flat()) return;
  if (config.box.periodic && std::ranges::count(*config.box.periodic, Axis::z) > 0)
    errors.emplace_back("box.periodic", "with dimensions: 2, only x and y can be periodic");
  check_flat_forces(config.forces, {"forces", errors});
  for (size_t index = 0; index < config.run.size(); ++index)
    check_flat_stage(config.run[index], {fmt::format("run.{}", index), errors});
  for (size_t index = 0; index < config.observe.size(); ++index) {
    const ObservableConfig& given = config.observe[index];
    const ItemErrors item{fmt::format("observe.{}", index), errors};
    item.add_if(given.info().needs_three_dimensions, "kind", "this is for three dimensions");
    item.add_if(given.axis == Axis::z, "axis", "with dimensions: 2, give x or y");
  }
}

}  // namespace

std::vector<KeyError> complete(Config& config) {
  Errors errors;

  complete_parts(config, errors);
  complete_cosmology(config, errors);
  complete_forces(config, errors);
  if (config.cosmology && !errors.empty()) return errors;
  complete_molecules(config, errors);

  complete_stages(config, errors);
  complete_observables(config, errors);
  if (config.output.snapshots) complete_snapshots(*config.output.snapshots, {"output.snapshots", errors});
  check_copies(config, errors);
  check_dimensions(config, errors);
  check_unique_names(config.system, "system", errors);
  check_unique_names(config.run, "run", errors);
  const auto lacks_step = [](const StageConfig& stage) {
    return !stage.expansion &&
           ((!stage.dt && !stage.is_adaptive()) || stage.steps.has_value() == stage.time.has_value());
  };
  if (std::ranges::any_of(config.run, lacks_step)) return errors;
  const auto collect = [&](const std::string& key, const auto& check) {
    try {
      with_key(key, check);
    } catch (const KeyError& error) {
      errors.push_back(error);
    }
  };
  collect("run", [&] { complete_log(config); });
  if (config.output.final_state) {
    collect("output.final", [&] { check_final_name(*config.output.final_state); });
  }
  return errors;
}

}  // namespace mote
