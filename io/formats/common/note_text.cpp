#include "io/formats/common/note_text.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

std::string word_for_axes(Vec3<bool> periodic) {
  std::string axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic[axis]) axes += "xyz"[axis];
  }
  return axes.empty() ? "none" : axes;
}

std::optional<Vec3<bool>> axes_in_word(const std::string& word) {
  const auto has = [&](char axis) { return word.find(axis) != std::string::npos; };
  const Vec3<bool> periodic{has('x'), has('y'), has('z')};
  return word == word_for_axes(periodic) ? std::optional(periodic) : std::nullopt;
}

std::string word_for_constraints(const ConstraintsConfig& held) {
  const std::string bonds = held.bonds == HeldBonds::all ? "all" : "hydrogen";
  return held.bonds == HeldBonds::none ? "water" : held.water ? "water+" + bonds : bonds;
}

std::optional<ConstraintsConfig> constraints_in_word(const std::string& word) {
  const ConstraintsConfig held{word.starts_with("water"), word.ends_with("hydrogen") ? HeldBonds::hydrogen
                                                          : word.ends_with("all")    ? HeldBonds::all
                                                                                     : HeldBonds::none};
  return word == word_for_constraints(held) && held.holds_any() ? std::optional(held) : std::nullopt;
}

std::optional<double> size_in_word(const std::string& word) {
  const std::optional<double> size = parse_real(word);
  return size > 0 ? size : std::nullopt;
}

}  // namespace

RunNote note_beside_box(const System& system) {
  RunNote note = system.note;
  if (system.has_box) note.periodic.reset();
  return note;
}

Named<std::string> note_entries(const RunNote& note) {
  Named<std::string> entries;
  const auto add_number = [&](const char* key, std::optional<double> value) {
    if (value) entries.emplace_back(key, fmt::to_string(*value));
  };
  if (note.units) entries.emplace_back("units", name_of(*note.units));
  if (note.periodic) entries.emplace_back("periodic", word_for_axes(*note.periodic));
  entries.emplace_back("seed", note.seed ? std::to_string(*note.seed) : "none");
  if (note.constraints) {
    entries.emplace_back("constraints", word_for_constraints(*note.constraints));
    add_number("oh", note.constraints->oh);
    add_number("hoh", note.constraints->hoh);
  }
  add_number("hydrogen_mass", note.hydrogen_mass);
  if (note.is_comoving) entries.emplace_back("comoving", "yes");
  add_number("gravity", note.gravitational_constant);
  return entries;
}

std::string note_text(const RunNote& note, std::string_view equals, std::string_view between) {
  std::string text;
  for (const auto& [key, value] : note_entries(note))
    text += fmt::format("{}{}{}{}", text.empty() ? "" : between, key, equals, value);
  return text;
}

std::string value_in_note(std::string_view text, std::string_view key) {
  constexpr std::string_view gaps = " \t,()";
  for (size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=')) {
    const std::string_view before = trim(text.substr(0, equals));
    text = trim(text.substr(equals + 1));
    if (same_name(before.substr(before.find_last_of(gaps) + 1), key))
      return std::string(text.substr(0, text.find_first_of(gaps)));
  }
  return "";
}

void read_note(Structure& file, const std::function<std::string(const std::string&)>& value_of,
               const std::string& where) {
  const auto read = [&](const std::string& key, auto& target, const auto& parse) {
    const std::string word = lowercase(value_of(key));
    if (word.empty()) return;
    target = parse(word);
    if (!target)
      throw InputError(fmt::format("{}: Mote's note has the unknown {} {}", where, key, shown(word)));
  };
  RunNote& note = file.note = {};
  read("units", file.units, unit_system_named);
  read("periodic", note.periodic, axes_in_word);
  if (!same_name(value_of("seed"), "none")) {
    // Where a file does not name its seed, any stands for it, since noise_seed() then avoids them all.
    note.seed = 0;
    read("seed", note.seed, parse_integer);
  }
  read("constraints", note.constraints, constraints_in_word);
  if (note.constraints) {
    read("oh", note.constraints->oh, size_in_word);
    read("hoh", note.constraints->hoh, size_in_word);
  }
  read("hydrogen_mass", note.hydrogen_mass, size_in_word);
  note.is_comoving = same_name(value_of("comoving"), "yes");
  if (note.is_comoving) read("time", file.time, size_in_word);
  read("gravity", note.gravitational_constant, size_in_word);
  if (!file.box || !note.periodic) return;
  for (int axis = 0; axis < 3; ++axis)
    file.box->boundary[axis] = (*note.periodic)[axis] ? Boundary::periodic : Boundary::open;
  file.knows_boundaries = true;
  note.periodic.reset();
}

void read_note(Structure& file, std::string_view text, const std::string& where) {
  read_note(
      file, [&](const std::string& key) { return value_in_note(text, key); }, where);
}

}  // namespace mote
