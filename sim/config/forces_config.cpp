#include "sim/config/forces_config.hpp"

#include "sim/config/term_kind.hpp"

namespace mote {

bool ForcesConfig::ignores(ForceSource source) const { return std::ranges::count(ignore, source) > 0; }

bool ForcesConfig::has_pairs() const {
  return std::any_of(pairs.begin(), pairs.end(), [](const auto& pair) { return pair.has_value(); });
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

void ForcesConfig::apply(const StageForcesConfig& stage) {
  const auto is_removed = [&](const std::string& key) { return std::ranges::count(stage.removed, key) > 0; };
  for (const std::unique_ptr<const TermKind>& kind : term_kinds()) {
    if (kind->is_in(stage.terms) || is_removed(kind->key())) kind->replace(*this, stage.terms);
  }
  if (stage.terms.special || is_removed("special")) special = stage.terms.special;
}

std::vector<std::filesystem::path*> ForcesConfig::files() {
  std::vector<std::filesystem::path*> paths;
  for (const TermKind* kind : kinds_in(*this))
    std::ranges::copy(kind->files(*this), std::back_inserter(paths));
  return paths;
}

void ForcesConfig::adopt_confirmations(const ForcesConfig& later, UnitSystem deck) {
  const auto adopt_units = [](std::optional<UnitSystem>& own, std::optional<UnitSystem> given,
                              UnitSystem assumed) {
    if (!own && given == assumed) own = given;
  };
  ignore = later.ignore;
  for (size_t style = 0; style < pairs.size(); ++style) {
    std::optional<PairConfig>& own = pairs[style];
    const std::optional<PairConfig>& given = later.pairs[style];
    if (!own || !given) continue;
    if (own->mixing.value_or(Mixing::arithmetic) == given->mixing.value_or(Mixing::arithmetic))
      own->mixing = given->mixing;
    if (!own->file_style) own->file_style = given->file_style;
    if (own->file_cutoffs.value_or(true) == given->file_cutoffs.value_or(true))
      own->file_cutoffs = given->file_cutoffs;
    adopt_units(own->units, given->units, deck);
  }
  if (eam && later.eam) {
    eam->extrapolate = later.eam->extrapolate;
    adopt_units(eam->units, later.eam->units, UnitSystem::metal);
  }
  for (const auto term : {&ForcesConfig::sw, &ForcesConfig::tersoff}) {
    if (!(this->*term) || !(later.*term)) continue;
    (this->*term)->file_style = (later.*term)->file_style;
    adopt_units((this->*term)->units, (later.*term)->units, is_atomic(deck) ? UnitSystem::metal : deck);
  }
  const SpecialConfig before = special.value_or(SpecialConfig{});
  if (later.special && before.lj == later.special->lj && before.coulomb == later.special->coulomb)
    special = later.special;
}

}  // namespace mote
