#include "sim/config/forces_config.hpp"

#include "sim/config/pair_styles.hpp"

namespace mote {

bool ForcesConfig::ignores(ForceSource source) const { return std::ranges::count(ignore, source) > 0; }

bool ForcesConfig::has_pairs() const {
  return std::any_of(pairs.begin(), pairs.end(), [](const auto& pair) { return pair.has_value(); });
}

bool ForcesConfig::needs_lists() const {
  return eam || sw || tersoff || (coulomb && coulomb->method != CoulombMethod::direct) || has_pairs();
}

void ForcesConfig::apply(const StageForcesConfig& stage) {
  const auto take = [&]<class Term>(const std::string& key, Term& own, const Term& given, bool is_given) {
    if (is_given || std::count(stage.removed.begin(), stage.removed.end(), key) > 0) own = given;
  };
  const ForcesConfig& terms = stage.terms;
  for (size_t style = 0; style < pairs.size(); ++style)
    take(info_of(static_cast<PairStyle>(style)).key, pairs[style], terms.pairs[style],
         terms.pairs[style].has_value());
  take("eam", eam, terms.eam, terms.eam.has_value());
  take("sw", sw, terms.sw, terms.sw.has_value());
  take("tersoff", tersoff, terms.tersoff, terms.tersoff.has_value());
  take("bonds", bonds, terms.bonds, terms.bonds.has_value());
  take("angles", angles, terms.angles, terms.angles.has_value());
  take("dihedrals", dihedrals, terms.dihedrals, terms.dihedrals.has_value());
  take("impropers", impropers, terms.impropers, terms.impropers.has_value());
  take("coulomb", coulomb, terms.coulomb, terms.coulomb.has_value());
  take("special", special, terms.special, terms.special.has_value());
  take("walls", walls, terms.walls, !terms.walls.empty());
}

std::vector<std::filesystem::path*> ForcesConfig::files() {
  std::vector<std::filesystem::path*> paths;
  if (std::optional<PairConfig>& table = pair(PairStyle::table)) paths.push_back(&table->file.path);
  if (eam && eam->file) paths.push_back(&eam->file->path);
  for (size_t k = 0; eam && k < eam->files.size(); ++k) paths.push_back(&eam->files[k].second.path);
  if (sw) paths.push_back(&sw->file.path);
  if (tersoff) paths.push_back(&tersoff->file.path);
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
