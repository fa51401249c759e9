#include "sim/config/forces_config.hpp"

#include "sim/config/term_kind.hpp"

namespace mote {

bool ForcesConfig::ignores(std::string_view source) const {
  return std::ranges::any_of(
      ignore, [&](ForceSource index) { return force_sources()[static_cast<size_t>(index)] == source; });
}

bool ForcesConfig::uses(std::string_view source) const {
  return std::ranges::any_of(term_kinds(), [&](const auto& kind) {
    return kind->label.source.value == source && kind->is_in(*this);
  });
}

bool ForcesConfig::wants_double() const {
  return std::ranges::any_of(kinds_in(*this),
                             [&](const TermKind* kind) { return kind->wants_double(*this); });
}

bool ForcesConfig::has_pairs() const {
  return std::ranges::any_of(pairs, [](const auto& pair) { return pair.has_value(); });
}

bool ForcesConfig::needs_lists() const {
  return any_term(*this, [](const TermNeeds& needs) { return needs.lists != ListUse::none; });
}

bool ForcesConfig::has_many_body() const {
  return any_term(*this, [](const TermNeeds& needs) {
    return needs.lists == ListUse::many_body || needs.lists == ListUse::many_body_with_ghosts;
  });
}

bool ForcesConfig::only_gravity() const {
  return !any_term(*this, [](const TermNeeds& needs) { return needs.family == TermFamily::molecular; });
}

bool ForcesConfig::adds_to_gravity() const { return any_term(*this, &TermNeeds::adds_to_gravity); }

bool ForcesConfig::dissipates() const { return any_term(*this, &TermNeeds::dissipates); }

void ForcesConfig::apply(const StageForcesConfig& stage) {
  const auto is_removed = [&](const std::string& key) { return std::ranges::count(stage.removed, key) > 0; };
  for (const std::unique_ptr<const TermKind>& kind : term_kinds()) {
    if (kind->is_in(stage.given) || is_removed(kind->key())) kind->replace(*this, stage.given);
  }
  if (stage.given.special || is_removed("special")) special = stage.given.special;
}

std::vector<std::filesystem::path*> ForcesConfig::files() {
  std::vector<std::filesystem::path*> paths;
  for (const TermKind* kind : kinds_in(*this))
    std::ranges::copy(kind->files(*this), std::back_inserter(paths));
  return paths;
}

void ForcesConfig::adopt_confirmations(const ForcesConfig& later, UnitSystem deck) {
  ignore = later.ignore;
  for (const TermKind* kind : kinds_in(*this)) {
    if (kind->is_in(later)) kind->adopt_confirmations(*this, later, deck);
  }
  const SpecialConfig before = special.value_or(SpecialConfig{});
  if (later.special && before.lj == later.special->lj && before.coulomb == later.special->coulomb)
    special = later.special;
}

}  // namespace mote
