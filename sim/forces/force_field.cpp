#include "sim/forces/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/conventions.hpp"

namespace mote {
namespace {

void check_no_massless_particles(const System& system) {
  if (const auto massless = std::ranges::find(system.mass, 0.0); massless != system.mass.end()) {
    throw KeyError("forces", fmt::format("particle {} is massless, which only gravity allows",
                                         system.id[massless - system.mass.begin()]));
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
  if (!config.only_gravity()) check_no_massless_particles(system);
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
    for (std::string& name : kind->energy_names(config)) {
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  return names;
}

std::vector<TermPointer> make_terms(const TermContext& context, const ForcesConfig& config,
                                    std::span<const System> replicas) {
  std::vector<TermPointer> terms;
  for (const TermKind* kind : kinds_in_evaluation_order(config)) {
    TermPointer term = kind->make(context, config, replicas);
    if (!term) continue;
    if (term->key.empty()) term->key = "forces." + kind->key();
    terms.push_back(std::move(term));
  }
  return terms;
}

bool queue_terms(Device& device, std::span<const TermPointer> terms, ForceRequest request) {
  const AnyOpenStep* next_step = std::exchange(request.next_step, nullptr);
  const bool is_fused = next_step != nullptr && !request.energy_virials && !terms.empty() &&
                        terms.back()->can_open_step() && std::ranges::none_of(terms, &ForceTerm::has_sites);
  for (const TermPointer& term : terms) term->place_sites(request);
  for (const TermPointer& term : terms) term->queue_ahead(request);
  for (const TermPointer& term : terms) {
    const Activity activity(device, term->key.c_str());
    request.is_last = term == terms.back();
    if (is_fused && request.is_last) request.next_step = next_step;
    term->queue(request);
    request.adds = true;
  }
  for (const TermPointer& term : terms) term->spread_site_forces(request);
  return is_fused;
}

}  // namespace mote
