#include "sim/forces/unused_input.hpp"

#include <fmt/format.h>

#include "sim/config/pair_styles.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/parameters/element_map.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// A stage that removes a term has said what it means.
bool lacks_bonded_term(const Config& config, const std::string& name) {
  if (config.forces.uses(name)) return false;
  return config.run.empty() || std::ranges::any_of(config.run, [&](const StageConfig& stage) {
           return !stage.forces ||
                  !(stage.forces->given.uses(name) || std::ranges::count(stage.forces->removed, name) > 0);
         });
}

/// A deck that moves nothing may evaluate some terms alone, and its output names those that it has.
void refuse_or_warn(const Config& config, const std::string& subject, const std::string& cure,
                    std::vector<std::string>& warnings) {
  if (!std::ranges::all_of(config.run, &StageConfig::is_empty))
    throw KeyError("forces", fmt::format("the system's {}. {}", subject, cure));
  warnings.push_back("the system's " + subject);
}

void check_interactions_are_used(const Config& config, const System& system,
                                 std::vector<std::string>& warnings) {
  for (size_t kind = 0; kind < system.topology.kind_count(); ++kind) {
    const std::string noun = system.topology.name_of(kind);
    const std::string name = noun + "s";
    if (noun == special_pair_kind || noun == virtual_site_kind || config.forces.ignores(name) ||
        !lacks_bonded_term(config, name))
      continue;
    const BondedList interactions = system.collective_flexible(noun);
    if (interactions.total() == 0) continue;
    if (std::ranges::count(force_sources(), name) == 0)
      throw KeyError("system", fmt::format("the system has {} {}, for which Mote has no term",
                                           interactions.total(), name));
    refuse_or_warn(
        config,
        fmt::format("{} {} exert no force, since no term is given for them", interactions.total(), name),
        fmt::format("Add forces.{0}{1}, or forces.ignore: [{0}]", name,
                    kind < 2 && is_atomic(config.units) ? ", or constraints for rigid water" : ""),
        warnings);
  }
}

template <class Test>
bool any_forces(const Config& config, const Test& test) {
  return test(config.forces) || std::ranges::any_of(config.run, [&](const StageConfig& stage) {
           return stage.forces && test(stage.forces->given);
         });
}

void check_charges_and_pairs_are_used(const Config& config, const System& system,
                                      std::vector<std::string>& warnings) {
  const int64_t charges =
      system.id_range.allreduce_sum(std::ssize(system.charge) - std::ranges::count(system.charge, 0.0));
  if (charges > 0 && !config.forces.ignores("charges") &&
      !any_forces(config, [](const ForcesConfig& forces) { return forces.uses("charges"); })) {
    refuse_or_warn(config, fmt::format("{} charges exert no force, since there is no coulomb term", charges),
                   "Add forces.coulomb, or forces.ignore: [charges]", warnings);
  }
  const Coefficients& file = system.pair_coefficients;
  const bool has_values =
      !file.disputes.empty() || std::ranges::any_of(file.rows, [](const Coefficients::Row& row) {
        return row.values.empty() ? !row.rest.empty() : row.values.front() != 0;
      });
  if (has_values && !config.forces.ignores("pair_coefficients") &&
      !any_forces(config, [](const ForcesConfig& forces) { return forces.uses("pair_coefficients"); })) {
    refuse_or_warn(config, "pair coefficients exert no force, since there is no pair term",
                   "Add one, such as forces.lj, or forces.ignore: [pair_coefficients]", warnings);
  }
}

/// A term that lists coefficients of its own has said what it means.
void check_hybrid_rows_are_used(const Config& config, const System& system,
                                std::vector<std::string>& warnings) {
  const Coefficients& file = system.pair_coefficients;
  if (file.styles == Coefficients::Styles::one || config.forces.ignores("pair_coefficients")) return;
  for (const Coefficients::Row& row : file.rows) {
    const std::string& style = row.style;
    if (row.types.front() == row.types.back() || style.empty() || style == "none" || style == "zero" ||
        style.starts_with("coul/"))
      continue;
    const auto covers = [&](const std::optional<PairConfig>& term) {
      return term && (!term->coefficients.empty() ||
                      std::ranges::count(info_of(term->style).lammps_names, PairHint(style).core) > 0);
    };
    if (any_forces(config,
                   [&](const ForcesConfig& forces) { return std::ranges::any_of(forces.pairs, covers); }))
      continue;
    return refuse_or_warn(
        config,
        fmt::format("{} coefficients for types {} and {} exert no force, since no term has that style", style,
                    row.types.front(), row.types.back()),
        "Add the term, or forces.ignore: [pair_coefficients]", warnings);
  }
}

void check_masses_suit_elements(const Config& config, const System& system) {
  if (!is_atomic(config.units) || config.run.empty() || config.hydrogen_mass) return;
  std::vector<bool> is_settled(system.type_names.size());
  for (const auto& [name, type] : config.types) is_settled[find_type(system, name)] = type.mass.has_value();
  const auto check = [&](const ForcesConfig& forces, const std::string& key) {
    for (const TermKind* kind : kinds_in(forces)) {
      if (const auto elements = kind->elements(forces, system); !elements.empty())
        check_element_masses(elements, is_settled, system, fmt::format("{}.{}", key, kind->key()));
    }
  };
  check(config.forces, "forces");
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (config.run[index].forces) check(config.run[index].forces->given, fmt::format("run.{}.forces", index));
  }
}

}  // namespace

void check_input_is_used(const Config& config, const System& system, std::vector<std::string>& warnings) {
  if (config.forces.only_gravity()) return;
  check_interactions_are_used(config, system, warnings);
  check_charges_and_pairs_are_used(config, system, warnings);
  check_hybrid_rows_are_used(config, system, warnings);
  check_masses_suit_elements(config, system);
}

}  // namespace mote
