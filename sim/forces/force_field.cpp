#include "sim/forces/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/config/pair_styles.hpp"
#include "sim/forces/conventions.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/gravity/fmm_term.hpp"
#include "sim/forces/gravity/gravity_plan.hpp"
#include "sim/forces/gravity/gravity_term.hpp"

namespace mote {
namespace {

/// Of the terms that need lists, each with the key that sets its cutoff.
Named<TermSummary> describe_listed(const ForcesConfig& config, const System& system) {
  Named<TermSummary> terms;
  for (const std::optional<PairConfig>& pair : config.pairs) {
    if (pair) terms.emplace_back(key_of(*pair) + ".cutoff", describe_pairs(*pair, system));
  }
  if (config.eam) terms.emplace_back("forces.eam", describe_eam(*config.eam, system));
  if (config.sw) terms.emplace_back("forces.sw", describe_three_body(ThreeBodyStyle::sw, *config.sw, system));
  if (config.tersoff)
    terms.emplace_back("forces.tersoff",
                       describe_three_body(ThreeBodyStyle::tersoff, *config.tersoff, system));
  return terms;
}

/// A purely repulsive term reaches only the nearest neighbours. Its lists are short and its steps long, so
/// they pay to be wider than the usual share of the cutoff.
double least_radius_for(const PairConfig& config, const System& system) {
  const PairTable table = resolve_pairs(config, system);
  if (info_of(config.style).is_soft) return 1.5 * table.cutoff;
  double sigma = 0;
  for (size_t pair = 0; pair < table.pairs.size() && info_of(config.style).mixes(); ++pair)
    sigma = std::max(sigma, table.values_of(pair)[1].largest());
  return 1.9 * std::min(sigma, table.cutoff);
}

void check_interactions(const ForcesConfig& config, const System& system) {
  for (size_t kind = 0; kind < bonded_kind_names.size(); ++kind) {
    const std::string name = fmt::format("{}s", bonded_kind_names.at(kind));
    if (config.interactions().at(kind)->has_value() && system.topology.kinds().at(kind)->total() == 0)
      throw KeyError("forces." + name, "the system has no " + name);
  }
}

void add_term(std::vector<TermPointer>& terms, const std::string& key, TermPointer term) {
  terms.emplace_back(std::move(term))->key = "forces." + key;
}

void add_bonded_terms(const TermContext& context, const ForcesConfig& config, const System& system,
                      std::vector<TermPointer>& terms) {
  if (config.bonds) add_term(terms, "bonds", make_bonds(context, *config.bonds, system));
  if (config.angles) add_term(terms, "angles", make_angles(context, *config.angles, system));
  if (config.dihedrals)
    add_term(terms, "dihedrals", make_torsions(context, TorsionKind::dihedral, config, system));
  if (config.impropers)
    add_term(terms, "impropers", make_torsions(context, TorsionKind::improper, config, system));
  const std::vector<OneFourPair> ends = one_four_pairs_of(config, system);
  if (!ends.empty() && config.pair(PairStyle::lj))
    add_term(terms, "dihedrals", make_one_four_pairs(context, ends, *config.pair(PairStyle::lj), system));
}

}  // namespace

std::vector<std::string> check_forces(const ForcesConfig& config, const System& system, const Units& units,
                                      std::vector<std::string>& warnings) {
  std::vector<std::string> lines;
  if (config.gravity) lines.push_back(check_gravity(*config.gravity, system));
  if (!config.external.empty()) {
    if (system.state.box.any_periodic())
      throw KeyError("forces.external",
                     "an external potential needs open boundaries: set box: {periodic: []}");
    lines.push_back(fmt::format("{} external potential{}", config.external.size(),
                                config.external.size() > 1 ? "s" : ""));
  }
  if (config.only_gravity()) return lines;
  if (const auto massless = std::find(system.mass.begin(), system.mass.end(), 0.0);
      massless != system.mass.end()) {
    throw KeyError("forces", fmt::format("particle {} is massless, which only gravity allows",
                                         system.id[massless - system.mass.begin()]));
  }
  const auto note = [&](const TermSummary& term) {
    lines.push_back(term.line);
    warnings.insert(warnings.end(), term.warnings.begin(), term.warnings.end());
  };
  for (const auto& term : describe_listed(config, system)) {
    with_key(term.first, [&] { lay_out_grid(system, list_range_for(term.second.cutoff)); });
    note(term.second);
  }
  if (config.coulomb) {
    const TermSummary term = describe_coulomb(config, system, units);
    if (term.cutoff > 0)
      with_key("forces.coulomb.cutoff", [&] { lay_out_grid(system, list_range_for(term.cutoff)); });
    note(term);
  }
  check_interactions(config, system);
  if (config.bonds) note(describe_bonds(config, system));
  if (config.angles) note(describe_angles(*config.angles, system));
  if (config.dihedrals) note(describe_torsions(TorsionKind::dihedral, config, system));
  if (config.impropers) note(describe_torsions(TorsionKind::improper, config, system));
  check_conventions(config, system);
  if (!config.walls.empty()) note(describe_walls(config.walls, system));
  if (!system.constraints.empty()) lines.push_back(system.constraints.describe());
  return lines;
}

ListRange list_range_of(const ForcesConfig& config, const System& system) {
  double cutoff = config.coulomb ? config.coulomb->cutoff.value_or(0) : 0;
  for (const auto& [key, term] : describe_listed(config, system)) cutoff = std::max(cutoff, term.cutoff);
  ListRange range = list_range_for(cutoff);
  for (const std::optional<PairConfig>& pair : config.pairs) {
    if (pair) range.skin = std::max(range.skin, least_radius_for(*pair, system) - cutoff);
  }
  constexpr double least_dense_list = 200;
  range.is_dense =
      config.coulomb && config.coulomb->cutoff && usual_neighbors(system, range) > least_dense_list;
  // Hydrogens are fast, and long lists are dear to build.
  if (range.is_dense) range.skin = 0.19 * cutoff;
  // An atom that is bound to its neighbours turns back sooner.
  if (!system.topology.empty() || config.eam || config.sw || config.tersoff) range.steps_ahead = 4;
  return range;
}

std::vector<std::string> energy_names(const ForcesConfig& config) {
  std::vector<std::string> names;
  for (const auto& [name, is_there] : {std::pair("gravity", config.gravity.has_value()),
                                       {"external", !config.external.empty()},
                                       {"wall", !config.walls.empty()},
                                       {"bond", config.bonds.has_value()},
                                       {"angle", config.angles.has_value()},
                                       {"dihedral", config.dihedrals.has_value()},
                                       {"improper", config.impropers.has_value()},
                                       {"many_body", config.eam || config.sw || config.tersoff}}) {
    if (is_there) names.emplace_back(name);
  }
  for (const std::optional<PairConfig>& pair : config.pairs) {
    if (pair) names.push_back(energy_name(pair->style));
    if (pair && pair->tail) names.emplace_back("tail");
  }
  if (config.coulomb) names.emplace_back("coulomb");
  return names;
}

std::vector<TermPointer> make_terms(const TermContext& context, const ForcesConfig& config,
                                    std::span<const System> replicas) {
  // A pair term goes last, where it can carry the integration.
  std::vector<TermPointer> terms;
  if (config.gravity) {
    for (const System& system : replicas) check_gravity(*config.gravity, system);
    const bool by_fmm = uses_fmm(*config.gravity, replicas.front());
    if (by_fmm && replicas.size() > 1) throw std::invalid_argument("fmm takes one replica");
    add_term(terms, "gravity",
             by_fmm ? make_fmm(context, *config.gravity, replicas.front())
                    : std::make_unique<GravityTerm>(context, *config.gravity, replicas));
  }
  if (!config.external.empty()) add_term(terms, "external", make_external(context, config));
  const System& system = replicas.front();
  if (!config.pushes.empty())
    terms.emplace_back(make_pushes(context, config.pushes, system.molecule_templates()))->key = "push";
  if (!config.walls.empty()) add_term(terms, "walls", make_walls(context, config.walls, system));
  add_bonded_terms(context, config, system, terms);
  if (config.has_friction())
    add_term(terms, "dpd", make_dpd_friction(context, *config.pair(PairStyle::dpd), system));
  if (config.sw) add_term(terms, "sw", make_three_body(context, ThreeBodyStyle::sw, *config.sw, system));
  if (config.tersoff)
    add_term(terms, "tersoff", make_three_body(context, ThreeBodyStyle::tersoff, *config.tersoff, system));
  if (config.eam) add_term(terms, "eam", make_eam(context, *config.eam, system));
  for (const std::optional<PairConfig>& pair : config.pairs) {
    if (!pair || (pair->style == PairStyle::lj && coulomb_includes_vdw(config, system))) continue;
    const bool is_plain = pair->style == PairStyle::wca ||
                          (pair->style == PairStyle::lj && !pair->force_shift && !pair->switch_from);
    add_term(terms, info_of(pair->style).key,
             is_plain                            ? make_lennard_jones(context, *pair, replicas)
             : pair->style == PairStyle::formula ? make_formula(context, *pair, system)
                                                 : make_any_potential(context, *pair, system));
  }
  if (config.coulomb) add_term(terms, "coulomb", make_coulomb(context, config, replicas));
  return terms;
}

}  // namespace mote
