// Which keys go with two dimensions.
#include "io/deck/defaults/defaults.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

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

}  // namespace

void check_dimensions(const Config& config, std::vector<KeyError>& errors) {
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

}  // namespace mote
