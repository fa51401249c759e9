#include "sim/domain/division.hpp"

#include <fmt/format.h>

#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

void check_divisible_terms(const ForcesConfig& forces, bool is_gravity, const std::string& key) {
  if (forces.only_gravity() != is_gravity || (!is_gravity && (forces.gravity || !forces.external.empty())))
    refuse_on_ranks(key, "gravity or an external potential together with short-range terms");
  if (forces.coulomb && forces.coulomb->method == CoulombMethod::direct)
    refuse_on_ranks(key, "coulomb with method: direct");
  if (!is_gravity && !forces.needs_lists())
    refuse_on_ranks(key, "a system with no pair or many-body term, whose cutoff would size the domains,");
}

}  // namespace

void refuse_on_ranks(const std::string& key, std::string_view what) {
  const std::string message = fmt::format("{} cannot be divided among several ranks; run this on one", what);
  if (key.empty()) throw InputError(message);
  throw KeyError(key, message);
}

void check_divisible(const Config& config) {
  if (config.copies) refuse_on_ranks("copies", "copies, which share one device,");
  const bool is_gravity = config.forces.only_gravity();
  check_divisible_terms(config.forces, is_gravity, "forces");
  if (!is_gravity && config.output.render)
    refuse_on_ranks("output.render", "the pictures of a short-range system");
  for (size_t index = 0; index < config.observe.size() && !is_gravity; ++index) {
    const ObservableConfig& observable = config.observe[index];
    if (observable.is_for_gravity() && observable.kind != ObservableKind::conservation)
      refuse_on_ranks(fmt::format("observe.{}.kind", index),
                      "an observable for gravity, in a short-range system,");
  }
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    const std::string key = fmt::format("run.{}.", index);
    check_divisible_terms(config.forces_of(stage), is_gravity, key + "forces");
    if (stage.is_high_accuracy()) refuse_on_ranks(key + "integrator", "hermite, ias15 and whfast");
    if (!is_gravity && stage.until && (stage.until->escape || stage.until->encounter))
      refuse_on_ranks(key + "until", "escapes and encounters in a short-range system");
  }
}

GhostNeeds ghost_needs(const ForcesConfig& forces, const System& system) {
  GhostNeeds needs{.own_lists = forces.sw || forces.tersoff};
  const auto join = [&](std::span<const int32_t> tags) {
    for (const int32_t tag : tags) {
      for (const int32_t other : tags) {
        if (other != tag) needs.partners.emplace_back(tag, other);
      }
    }
  };
  for (size_t kind = 0; kind < bonded_kind_names.size(); ++kind) {
    const BondedList& interactions = *system.topology.kinds().at(kind);
    for (size_t interaction = 0;
         interaction < interactions.size() && forces.interactions().at(kind)->has_value(); ++interaction)
      join(interactions[interaction]);
  }
  system.constraints.for_each([&](const auto& shape) { join(tags_of(shape)); });
  if (forces.coulomb) {
    for_each_bonded_neighbor(system, 3, [&](int32_t tag, int32_t other, int /*apart*/) {
      needs.partners.emplace_back(tag, other);
    });
  }
  std::ranges::sort(needs.partners);
  needs.partners.erase(std::unique(needs.partners.begin(), needs.partners.end()), needs.partners.end());
  return needs;
}

}  // namespace mote
