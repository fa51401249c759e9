#pragma once

#include "sim/forces/term/kind_bases.hpp"

namespace mote {

/// This is the base of a term that adds to gravity, and that only some integrators can take.
template <class Config>
class AddedKind : public FieldKind<ConfiguredKind<Config>> {
 public:
  /// A drag has no column of energy, and only a drag may change from stage to stage.
  AddedKind(const char* key, const char* column, const char* help)
      : FieldKind<ConfiguredKind<Config>>(
            {.key = key,
             .place = *column == '\0' ? KeyPlace::deck_and_stages : KeyPlace::deck,
             .source = "",
             .column = column},
            help) {}

  TermNeeds needs(const ForcesConfig& /*forces*/) const final {
    const char* const name = this->key().c_str();
    return {.family = TermFamily::gravity,
            .lists = ListUse::none,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::field,
            .reads_first_box = false,
            .obstacle_to_batching = name,
            .obstacle_to_dividing = name,
            .obstacle_to_two_dimensions = "this force is for three dimensions",
            .adds_to_gravity = true,
            .dissipates = this->label.column.value.empty()};
  }
};

}  // namespace mote
