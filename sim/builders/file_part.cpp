#include "sim/builders/file_part.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/file_units.hpp"
#include "sim/builders/reordering.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

bool ignores(const PartConfig& recipe, std::string_view name) {
  return std::ranges::any_of(recipe.ignore,
                             [&](const std::string& listed) { return same_name(listed, name); });
}

bool is_at_rest(const Structure& file) {
  return !file.slice.any(std::ranges::count(file.velocity, Vec3d{}) != std::ssize(file.velocity));
}

bool is_settled(const Doubt& doubt, const PartConfig& recipe, const Structure& file) {
  // The molecules' builder keeps no velocities.
  const bool drops_velocities = recipe.velocities || recipe.molecules;
  switch (doubt.answer) {
    case Doubt::Answer::units:
      return recipe.units.has_value();
    case Doubt::Answer::velocity_unit:
      return drops_velocities || (recipe.units && (recipe.units->system || recipe.units->velocity)) ||
             is_at_rest(file);
    case Doubt::Answer::ignore:
      return ignores(recipe, doubt.name);
    case Doubt::Answer::ignore_or_velocities:
      return drops_velocities || ignores(recipe, doubt.name);
    default:
      return false;
  }
}

std::string remedy_for(const Doubt& doubt) {
  switch (doubt.answer) {
    case Doubt::Answer::units:
      return ". Give this part units: the name of a system, or {length: ..., velocity: ..., mass: ...}";
    case Doubt::Answer::velocity_unit:
      return ". Give this part units: {velocity: ...}";
    case Doubt::Answer::nothing:
      return "";
    default:
      return fmt::format(". To run without it, give this part ignore: '{}'", doubt.name);
  }
}

/// Programs that make data files put 1 where they know no mass.
void check_no_placeholder_masses(const Structure& file, const Config& config) {
  for (const TypeLabel& label : file.labels) {
    const auto declares_mass = [&](const auto& entry) {
      return entry.second.mass && (entry.first == label.name || entry.first == std::to_string(label.number));
    };
    if (label.mass != 1 || label.name == "H" || !is_unmistakable_symbol(label.name) ||
        std::ranges::any_of(config.types, declares_mass))
      continue;
    throw InputError(
        fmt::format("the file's mass of 1 for {0} must be a placeholder: add types: {{{0}: {{mass: {1}}}}}",
                    label.name, element_named(label.name).value().mass));
  }
}

}  // namespace

Structure read_part(const Config& config, const PartConfig& recipe, const StructureReader& read,
                    Ranks* ranks) {
  Structure file = read((recipe.molecules ? recipe.molecules->file : recipe.file).value(), recipe.frame);
  put_in_order(file, ranks);
  for (const Doubt& doubt : std::exchange(file.doubts, {})) {
    if (!is_settled(doubt, recipe, file)) throw InputError(doubt.message + remedy_for(doubt));
    std::erase(file.warnings, doubt.message);
  }
  if (ignores(recipe, "coefficients")) {
    file.pair_coefficients = {};
    for (Links* links : file.topology.kinds()) links->coefficients = {};
  }
  settle_units(file, recipe.units, config);
  if (is_atomic(config.units) && !recipe.type) check_no_placeholder_masses(file, config);
  return file;
}

}  // namespace mote
