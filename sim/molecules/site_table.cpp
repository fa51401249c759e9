#include "sim/molecules/site_table.hpp"
#include <map>

namespace mote {

static std::vector<SiteRule> rules_of(const BondedList& sites) {
  std::map<std::string_view, const Coefficients::Row*> rows;
  for (const Coefficients::Row& row : sites.coefficients.rows) rows[row.types.front()] = &row;
  std::vector<SiteRule> rules(sites.type_names.size());
  for (const int32_t type : sites.used_types()) {
    const Coefficients::Row* row = rows[sites.type_names[type]];
    const auto* style =
        row != nullptr ? std::ranges::find(site_style_names, row->style) : site_style_names.end();
    if (style == site_style_names.end() || row->values.size() > rules[type].values.size())
      throw KeyError("system", fmt::format("virtual sites of type {} have no rule to place them by; of a "
                                           "run's files, only checkpoint.h5 keeps it",
                                           sites.type_names[type]));
    rules[type].style = static_cast<SiteStyle>(style - site_style_names.begin());
    std::ranges::copy(row->values, rules[type].values.begin());
  }
  return rules;
}

SiteTable::SiteTable(const System& system) : is_site(system.size()) {
  const BondedList& sites = system.topology.named(virtual_site_kind);
  if (sites.size() > 0 && sites.arity != 5) throw KeyError("system", "a virtual site needs four parents");
  rules = rules_of(sites);
  for (size_t k = 0; k < sites.size(); ++k) {
    const std::span<const int32_t> tags = sites[k];
    constructions.push_back(
        {tags[0], {tags[1], tags[2], tags[3], tags[4]}, sites.type[k], !is_site[tags[0]]});
    is_site[tags[0]] = true;
  }
  for (const SiteConstruction& construction : constructions) {
    if (std::ranges::any_of(construction.parents, [&](int32_t tag) { return is_site[tag]; }))
      throw KeyError("system", fmt::format("the virtual site {} is built on another, which is not supported",
                                           system.id[construction.site]));
  }
}

void SiteTable::place(State& state) const {
  for (const SiteConstruction& construction : constructions) {
    const auto arms = arms_of(construction, state.box, [&](int32_t tag) { return state.position[tag]; });
    if (construction.is_first) state.position[construction.site] = state.position[construction.parents[0]];
    state.position[construction.site] += rules[construction.rule].offset(arms[0], arms[1], arms[2]);
    state.velocity[construction.site] = {};
  }
}

int64_t collective_count_sites(const System& system) {
  return system.topology.has_sites() ? system.id_range.allreduce_sum(std::ranges::count(system.mass, 0.0))
                                     : 0;
}

}  // namespace mote
