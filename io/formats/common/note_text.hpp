// A run's note as keys and values of one word each, for which every format has some place.
#pragma once

#include <functional>

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Leaves out the periodic axes, for a format whose box already states them.
RunNote note_beside_box(const System& system);

Named<std::string> note_entries(const RunNote& note);
/// Returns text like "units = real, seed = 1".
std::string note_text(const RunNote& note, std::string_view equals = " = ", std::string_view between = ", ");

/// Returns the word after this key and its equals sign, or nothing.
std::string value_in_note(std::string_view text, std::string_view key);

/// Reads the note of a file that Mote wrote, after its box. `value_of` is empty for a missing key.
/// Throws an InputError that starts with `where`.
void read_note(Structure& file, const std::function<std::string(const std::string&)>& value_of,
               const std::string& where);
void read_note(Structure& file, std::string_view text, const std::string& where);

}  // namespace mote
