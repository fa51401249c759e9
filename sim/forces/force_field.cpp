#include "sim/forces/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/config/pair_styles.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/forces/bonded/site_term.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/molecules/site_table.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {
namespace {

void check_only_sites_are_massless(const System& system) {
  const std::vector<bool> is_site = SiteTable(system).is_site;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if ((system.mass[tag] == 0) == is_site[tag]) continue;
    throw KeyError("forces", fmt::format("particle {} is {}", system.id[tag],
                                         is_site[tag] ? "a virtual site, and so must have no mass"
                                                      : "massless, which only gravity allows"));
  }
}

/// Torsions with a phase are AMBER's and CHARMM's, which both mix arithmetically. OPLS can be written so too,
/// and then shows in its halved 1-4 charges.
bool is_amber_or_charmm(const ForcesConfig& forces) {
  const std::optional<BondedConfig>& dihedrals = bonded_config(forces, "dihedral");
  const std::string style = dihedrals ? dihedrals->style.value_or("") : "";
  const SpecialConfig special = forces.special.value_or(SpecialConfig{});
  return (style == "periodic" || style == "charmm") && special.coulomb.z != 0.5 && special.coulomb.z != 1;
}

void check_mixing(const PairConfig& pair, const ForcesConfig& forces, const System& system) {
  if (pair.mixing || !info_of(pair.style).mixes() || system.pair_coefficients.rows.empty()) return;
  const PairOrigin origin = resolve_pairs(pair, system).mixed_origin;
  if (origin == PairOrigin::settled || (origin == PairOrigin::unnamed_style && is_amber_or_charmm(forces)))
    return;
  throw KeyError(
      key_of(pair),
      "the data file's types differ in size, and it does not say how they mix. Give mixing: geometric, "
      "which is LAMMPS's default and OPLS's rule, or mixing: arithmetic, which is AMBER's and CHARMM's");
}

void check_special_is_whole(const ForcesConfig& forces, const System& system) {
  if (system.topology.bonds.total() == 0 || !forces.special) return;
  const SpecialConfig& special = *forces.special;
  if (forces.uses("charges") && !special.has_coulomb && special.lj != Vec3d{})
    throw KeyError("forces.special",
                   "this scales the pair terms, so give coulomb's factors too, even if they are zeros");
  if (forces.has_pairs() && !special.has_lj && special.coulomb != Vec3d{})
    throw KeyError("forces.special",
                   "this scales the charges, so give lj's factors too, even if they are zeros");
}

/// A many-body term cannot scale a pair, only leave it out.
void check_special_suits_many_body(const ForcesConfig& forces, const System& system) {
  if (forces.has_many_body() && system.topology.named(special_pair_kind).total() > 0)
    throw KeyError("forces", "a many-body term cannot go with the system's own list of special pairs");
  const BondedList& bonds = system.molecule_templates().topology.bonds;
  const Vec3d factors = forces.special.value_or(SpecialConfig{}).lj;
  const auto is_whole = [&](int apart) { return factors[apart] == 0 || factors[apart] == 1; };
  if (bonds.size() == 0 ||
      (forces.special && forces.special->has_lj && is_whole(0) && is_whole(1) && is_whole(2)))
    return;
  for (const TermKind* kind : kinds_in(forces)) {
    const std::vector<std::optional<Element>> elements = kind->elements(forces, system);
    if (elements.empty()) continue;
    const auto is_in_term = [&](int32_t tag) {
      return elements[system.molecule_templates().type[tag]].has_value();
    };
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      if (!std::ranges::all_of(bonds[bond], is_in_term)) continue;
      throw KeyError(
          "forces.special",
          "bonds join atoms of the many-body term, so give lj's factors, each 0 or 1: [1, 1, 1] lets "
          "such atoms interact, and [0, 0, 0] hides them from each other");
    }
  }
}

/// The file's style speaks of its charges even where the deck has coefficients of its own.
void check_charges_are_plain(const ForcesConfig& forces, const System& system) {
  const auto names_style = [](const std::optional<PairConfig>& pair) { return pair && pair->file_style; };
  std::set<std::string> styles;
  for (const std::optional<PairConfig>& pair : forces.pairs) {
    if (names_style(pair)) styles.insert(*pair->file_style);
  }
  if (styles.empty()) {
    for (const Coefficients::Row& row : system.pair_coefficients.rows) styles.insert(row.style);
  }
  for (const std::string& style : styles) {
    const PairHint hint(style);
    const bool is_tip4p = style.find("tip4p") != std::string::npos && !style.ends_with("/soft");
    if (!hint.has_other_charges || (is_tip4p && system.topology.has_sites())) continue;
    throw KeyError("forces.coulomb",
                   fmt::format("the data file is for the style {}, whose charges {}. To take them for plain "
                               "charges on the atoms, give the pair term file_style: {}",
                               style,
                               is_tip4p ? "sit partly on a fourth site of each water; give the part tip4p, "
                                          "that site's distance from the oxygen"
                                        : "do not follow Coulomb's law, which is not supported",
                               hint.core));
  }
}

/// Force fields differ in their mixing rules, special factors and laws for charges, and no coefficient shows
/// which is meant. Throws KeyError where one is in doubt.
void check_conventions(const ForcesConfig& forces, const System& system) {
  if (forces.uses("charges")) check_charges_are_plain(forces, system);
  check_special_is_whole(forces, system);
  check_special_suits_many_body(forces, system);
  for (const std::optional<PairConfig>& pair : forces.pairs) {
    if (pair) check_mixing(*pair, forces, system);
  }
}

std::vector<const TermKind*> kinds_in_evaluation_order(const ForcesConfig& config) {
  std::vector<const TermKind*> kinds = kinds_in(config);
  std::ranges::stable_sort(kinds, {}, [&](const TermKind* kind) { return kind->needs(config).order.value; });
  return kinds;
}

}  // namespace

std::vector<std::string> check_forces(const ForcesConfig& config, const System& system, const Units& units,
                                      std::vector<std::string>& warnings) {
  if (!config.only_gravity()) check_only_sites_are_massless(system);
  std::vector<std::string> lines;
  for (const TermKind* kind : kinds_in(config)) {
    const TermSummary summary = kind->describe(config, system, units);
    if (!summary.line.empty()) lines.push_back(summary.line);
    warnings.insert(warnings.end(), summary.warnings.begin(), summary.warnings.end());
    if (const TermReach reach = kind->reach(config, system); reach.cutoff > 0)
      with_key(reach.key, [&] { lay_out_grid(system, list_range_for(reach.cutoff)); });
  }
  if (config.only_gravity()) return lines;
  check_conventions(config, system);
  if (!system.constraints.empty()) lines.push_back(system.constraints.describe());
  if (const int64_t sites = collective_count_sites(system); sites > 0)
    lines.push_back(fmt::format("{} virtual sites", sites));
  return lines;
}

ListRange list_range_of(const ForcesConfig& config, const System& system) {
  TermReach widest;
  for (const TermKind* kind : kinds_in(config)) {
    const TermReach reach = kind->reach(config, system);
    widest.cutoff = std::max(widest.cutoff, reach.cutoff);
    widest.least_radius = std::max(widest.least_radius, reach.least_radius);
    widest.has_dense_kernel |= reach.has_dense_kernel;
  }
  ListRange range = list_range_for(widest.cutoff);
  range.skin = std::max(range.skin, widest.least_radius - widest.cutoff);
  constexpr double least_dense_list = 200;
  range.is_dense = widest.has_dense_kernel && usual_neighbors(system, range) > least_dense_list;
  // Hydrogens are fast, and long lists are dear to build.
  if (range.is_dense) range.skin = 0.19 * widest.cutoff;
  // An atom that is bound to its neighbours turns back sooner.
  if (!system.topology.empty() || config.has_many_body()) range.steps_ahead = 4;
  return range;
}

std::vector<std::string> energy_names(const ForcesConfig& config) {
  std::vector<std::string> names;
  for (const TermKind* kind : kinds_in_evaluation_order(config)) {
    for (const std::string& name :
         {kind->label.column.value, std::string(kind->has_tail(config) ? "tail" : "")}) {
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> value_names(const ForcesConfig& config) {
  std::vector<std::string> names;
  for (const TermKind* kind : kinds_in(config))
    std::ranges::copy(kind->value_names(config), std::back_inserter(names));
  return names;
}

std::vector<TermPointer> make_terms(const TermContext& context, const ForcesConfig& config,
                                    std::span<const System> replicas) {
  std::vector<TermPointer> terms;
  for (const TermKind* kind : kinds_in_evaluation_order(config)) {
    TermPointer term = kind->acts_on(replicas.front()) ? kind->make(context, config, replicas) : nullptr;
    if (!term) continue;
    if (term->key.empty()) term->key = "forces." + kind->key();
    terms.push_back(std::move(term));
  }
  if (replicas.front().topology.has_sites()) terms.push_back(make_site_term(context, replicas.front()));
  return terms;
}

bool queue_terms(Device& device, std::span<const TermPointer> terms, ForceRequest request) {
  const AnyOpenStep* next_step = std::exchange(request.next_step, nullptr);
  const bool is_fused =
      next_step != nullptr && !request.energy_virials && !terms.empty() && terms.back()->can_open_step();
  for (const TermPointer& term : terms) term->queue_ahead(request);
  for (const TermPointer& term : terms) {
    const Activity activity(device, term->key.c_str());
    request.is_last = term == terms.back();
    if (is_fused && request.is_last) request.next_step = next_step;
    term->queue(request);
    request.adds = true;
  }
  return is_fused;
}

}  // namespace mote
