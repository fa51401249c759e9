// A part that comes from a file: in the deck's units, and with every doubt about it settled.
#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/structure/file_units.hpp"
#include "sim/structure/reordering.hpp"

namespace mote {
namespace {

bool ignores(const PartConfig& recipe, std::string_view name) {
  return std::ranges::any_of(recipe.ignore,
                             [&](const std::string& listed) { return same_name(listed, name); });
}

bool is_at_rest(const Structure& file) {
  return !file.id_range.allreduce_or(std::ranges::count(file.velocity, Vec3d{}) != std::ssize(file.velocity));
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

std::optional<double> declared_mass(const TypeLabel& label, const Config& config) {
  for (const auto& [name, type] : config.types) {
    if (type.mass && (name == label.name || name == std::to_string(label.number))) return type.mass;
  }
  return std::nullopt;
}

/// Programs that make data files put 1 where they know no mass.
void check_no_placeholder_masses(const Structure& file, const Config& config) {
  for (const TypeLabel& label : file.labels) {
    const std::string& symbol = label.name.empty() ? label.remark : label.name;
    if (label.mass != 1 || symbol == "H" || !is_unmistakable_symbol(symbol) || declared_mass(label, config))
      continue;
    throw InputError(
        fmt::format("the file's mass of 1 for {} must be a placeholder: add types: {{{}: {{mass: {}}}}}",
                    symbol, label.name_or_number(), element_named(symbol).value().mass));
  }
}

/// Masses for only some types would undo one side of the repartitioning.
void check_repartitioned_mass_stays(const Structure& file, const Config& config) {
  std::vector<std::optional<double>> declared;
  declared.reserve(file.labels.size());
  for (const TypeLabel& label : file.labels) declared.push_back(declared_mass(label, config));
  const std::vector<double> sums = file.id_range.allreduce_exact_sums(2, [&](const auto& add) {
    for (size_t i = 0; i < file.label.size(); ++i) {
      const std::optional<double> own = file.mass_of(i, std::nullopt);
      if (!own) continue;
      add(0, *own);
      add(1, declared[file.label[i]].value_or(*own));
    }
  });
  if (sums[0] == 0 || is_same_unit(sums[0], sums[1])) return;
  throw InputError(
      fmt::format("the file's masses were repartitioned by hydrogen_mass, and those under types would change "
                  "their sum by {:.2g}%; give masses for all of its types, or for none",
                  100 * (sums[1] / sums[0] - 1)));
}

/// Comoving bodies mean nothing without their own universe and redshift.
void check_cosmology(const Structure& file, const Config& config) {
  if (!file.note.is_comoving) return;
  if (!config.cosmology)
    throw InputError(
        "the file is from a comoving run, so the deck needs that run's cosmology, with the file's redshift");
  const CosmologyConfig& given = *config.cosmology;
  const Background& background = config.forces.background.value();
  CosmologyConfig own = file.cosmology.value_or(given);
  if (!file.cosmology) {
    if (file.time.value_or(0) <= 0)
      throw InputError(
          "the file is from a comoving run, but has no time to give its redshift; use a Gadget file");
    own.redshift = background.redshift_at(*file.time);
  }
  if (own.omega_m == 0)
    std::tie(own.omega_m, own.omega_lambda) = std::pair(given.omega_m, given.omega_lambda);
  if (!file.states_h && given.h != 1)
    throw InputError(
        "the file has no HubbleParam, so its lengths and masses cannot be divided by h. Give it one, or give "
        "cosmology.h as 1 to keep them, and all times, in units of 1/h");
  if (!file.states_dark_energy) std::tie(own.w0, own.wa) = std::pair(given.w0, given.wa);
  for (const auto& [key, of_deck, of_file] :
       {std::tuple("omega_m", given.omega_m, own.omega_m),
        {"omega_lambda", given.omega_lambda.value(), own.omega_lambda.value()},
        {"h", given.h, own.h},
        {"w0", given.w0, own.w0},
        {"wa", given.wa, own.wa},
        {"redshift", given.redshift, own.redshift}}) {
    if (std::abs(of_deck - of_file) > 1e-5 * (1 + std::abs(of_file)))
      throw InputError(
          fmt::format("cosmology.{} is {:.10g}, but the file's is {:.10g}", key, of_deck, of_file));
  }
}

}  // namespace

Structure read_part(const Config& config, const PartConfig& recipe, const StructureReader& read,
                    Communicator* ranks) {
  Structure file = read(recipe);
  put_in_order(file, ranks);
  for (const Doubt& doubt : std::exchange(file.doubts, {})) {
    if (!is_settled(doubt, recipe, file)) throw InputError(doubt.message + remedy_for(doubt));
    std::erase(file.warnings, doubt.message);
  }
  if (ignores(recipe, "coefficients") && !recipe.topology) {
    file.pair_coefficients = {};
    for (BondedList* interactions : file.topology.kinds()) interactions->coefficients = {};
  }
  check_cosmology(file, config);
  resolve_units(file, recipe.units, config);
  if (is_atomic(config.units) && !recipe.type) check_no_placeholder_masses(file, config);
  if (file.note.hydrogen_mass && !recipe.type) check_repartitioned_mass_stays(file, config);
  return file;
}

}  // namespace mote
