// The parts of TermKind that several terms share.
#pragma once

#include "sim/forces/term/force_term.hpp"
#include "sim/keys/force_codecs.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {

/// T is the term's config, as an optional or a list. A function declare(Section&, ...) gives its keys.
template <class T>
class ConfiguredKind : public TermKind {
 public:
  /// Without a member, the config is in ForcesConfig::terms.
  ConfiguredKind(TermLabel given, const char* help, T ForcesConfig::*member = nullptr)
      : TermKind(std::move(given)), help_(help), member_(member) {}

  void declare(Section& section, ForcesConfig& forces) const override { declare_key(section, forces); }
  Key& declare_key(Section& section, ForcesConfig& forces) const {
    return section.custom_key(
        key(), help_,
        [this, &forces](const Document& value, DeckReader& reader) {
          Codec<T>::read(value, {}, reader, edit(forces));
        },
        [this, &forces] { return Codec<T>::write(config(forces)); }, [] { return Codec<T>::schema({}); });
  }
  bool is_in(const ForcesConfig& forces) const final {
    if constexpr (requires { config(forces).has_value(); }) {
      return config(forces).has_value();
    } else {
      return !config(forces).empty();
    }
  }
  void replace(ForcesConfig& forces, const ForcesConfig& of_stage) const final {
    edit(forces) = config(of_stage);
  }

 protected:
  const T& config(const ForcesConfig& forces) const {
    return member_ != nullptr ? forces.*member_ : forces.term<T>(key());
  }
  T& edit(ForcesConfig& forces) const {
    return member_ != nullptr ? forces.*member_ : forces.edit_term<T>(key());
  }

 private:
  const char* help_;
  T ForcesConfig::*member_;
};

/// These are the needs of a term that reads only its lists.
inline TermNeeds short_range_needs(ListUse lists, EvaluationOrder order) {
  return {.family = TermFamily::molecular,
          .lists = lists,
          .momentum = MomentumChange::none,
          .order = order,
          .reads_first_box = false,
          .obstacle_to_batching = "",
          .obstacle_to_dividing = "",
          .obstacle_to_two_dimensions = ""};
}

/// This is the base of a many-body term, which takes the place of a file's pair coefficients.
template <class Config>
class ManyBodyKind : public ConfiguredKind<std::optional<Config>> {
 public:
  ManyBodyKind(const char* key, const char* help, ListUse lists, EvaluationOrder order)
      : ConfiguredKind<std::optional<Config>>({.key = key,
                                               .place = KeyPlace::deck_and_stages,
                                               .source = "pair_coefficients",
                                               .column = "many_body"},
                                              help),
        lists_(lists),
        order_(order) {}

  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const TermKind::AddPartner& /*add*/) const final {}

  TermNeeds needs(const ForcesConfig& /*forces*/) const final { return short_range_needs(lists_, order_); }
  bool has_heat_current() const final { return true; }

 private:
  ListUse lists_;
  EvaluationOrder order_;
};

/// This is the base of a term that reads no file, no neighbour list and no bonded partner.
template <class Base>
class FieldKind : public Base {
 public:
  using Base::Base;
  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const final { return {}; }
  TermReach reach(const ForcesConfig& /*forces*/, const System& /*system*/) const final { return {}; }
  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const TermKind::AddPartner& /*add*/) const final {}
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const final {
    return {};
  }
};

/// This is the base of a term with no keys of its own. The term or key that gives rise to it declares its
/// files, reach, partners and energy.
class DerivedKind : public FieldKind<TermKind> {
 public:
  explicit DerivedKind(const char* key)
      : FieldKind({.key = key, .place = KeyPlace::none, .source = "", .column = ""}) {}
  void declare(Section& /*section*/, ForcesConfig& /*forces*/) const final {}
  void replace(ForcesConfig& /*forces*/, const ForcesConfig& /*of_stage*/) const final {}

  TermSummary describe(const ForcesConfig& /*forces*/, const System& /*system*/,
                       const Units& /*units*/) const final {
    return {};
  }
  std::optional<TermReach> reach_in_deck(const ForcesConfig& /*forces*/) const final { return TermReach{}; }
};

/// Takes a later deck's `units` if they only confirm those that the term had assumed.
inline void adopt_units(std::optional<UnitSystem>& own, std::optional<UnitSystem> later, UnitSystem assumed) {
  if (!own && later == assumed) own = later;
}

}  // namespace mote
