#include "io/deck/stored_deck.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/deck/deck.hpp"
#include "io/formats/common/note_text.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

void describe_own_structure(Structure& structure, const std::vector<std::string>& type_names,
                            const std::string& deck, const std::string& note) {
  if (type_names.size() > max_types) throw InputError("the file has too many types");
  for (const std::string& name : type_names) {
    TypeLabel& label = structure.labels.emplace_back(parse_type_label(name));
    label.number = static_cast<int32_t>(structure.labels.size());
  }
  const auto is_unnamed = [&](int32_t label) { return label < 0 || label >= std::ssize(type_names); };
  if (std::ranges::any_of(structure.label, is_unnamed)) {
    throw InputError("a particle in the file has a type that the file does not name");
  }
  const Config config = config_in_file(deck);
  if (note.empty()) {
    if (config.has_noise()) structure.note.seed = config.seed;
    if (config.constraints && config.constraints->holds_any())
      structure.note.constraints = config.constraints;
    structure.note.hydrogen_mass = config.hydrogen_mass;
    structure.note.gravitational_constant = config.own_gravitational_constant();
  } else {
    read_note(structure, note, "the file");
  }
  // A first frame has felt none of its run's noise, so it can start that very run again.
  if (structure.step == 0 && config.has_noise() && structure.note.seed == config.seed)
    structure.note.seed.reset();
  structure.units = config.units;
  structure.knows_boundaries = true;
  if (deck != deck_of_units_alone(config.units)) structure.deck = deck;
}

std::string deck_of_units_alone(UnitSystem units) { return fmt::format("units: {}\n", name_of(units)); }

Config config_in_file(const std::string& deck) {
  for (const std::string& name : unit_system_names()) {
    const UnitSystem units = unit_system_named(name).value();
    if (deck == deck_of_units_alone(units)) return {.units = units};
  }
  return Deck::from_text(deck, "the file's own deck").config();
}

}  // namespace mote
