#include "io/formats/common/stated_units.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/structure/file_units.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr double bohr = 5.29177210903e-11;

struct LammpsUnits {
  UnitSizes sizes;
  double charge = 1;  ///< In elementary charges.
};

/// These sizes are from the LAMMPS manual's page on the units command.
const std::map<std::string, LammpsUnits>& other_lammps_units() {
  constexpr double coulomb = 1 / si::electron_volt;
  static const std::map<std::string, LammpsUnits> all = {
      {"si", {{1, 1, 1}, coulomb}},
      {"cgs", {{1e-2, 1e-2, 1e-3}, coulomb / 2.99792458e9}},
      {"micro", {{1e-6, 1, 1e-15}, coulomb * 1e-12}},
      {"nano", {{1e-9, 1, 1e-21}}},
      {"electron", {{bohr, bohr / 1.03275e-15, si::dalton}}}};
  return all;
}

std::string in_decks_spelling(const std::string& word) {
  static const std::map<std::string, std::string> spellings = {
      {"d", "day"},          {"days", "day"},        {"y", "yr"},
      {"year", "yr"},        {"years", "yr"},        {"sec", "s"},
      {"kms", "km/s"},       {"ang", "A"},           {"angstroms", "A"},
      {"aa", "A"},           {"u", "amu"},           {"dalton", "Da"},
      {"msun", "Msun"},      {"m_sun", "Msun"},      {"msol", "Msun"},
      {"m_sol", "Msun"},     {"solmass", "Msun"},    {"m☉", "Msun"},
      {"mearth", "Mearth"},  {"m_earth", "Mearth"},  {"earthmass", "Mearth"},
      {"mjup", "Mjup"},      {"m_jup", "Mjup"},      {"jupitermass", "Mjup"},
      {"mpc", "Mpc"},        {"nanometer", "nm"},    {"nanometers", "nm"},
      {"nanometre", "nm"},   {"nanometres", "nm"},   {"parsec", "pc"},
      {"parsecs", "pc"},     {"kiloparsec", "kpc"},  {"kiloparsecs", "kpc"},
      {"megaparsec", "Mpc"}, {"megaparsecs", "Mpc"}, {"kilometer", "km"},
      {"kilometers", "km"},  {"kilometre", "km"},    {"kilometres", "km"},
      {"meters", "m"},       {"metres", "m"},        {"kilograms", "kg"},
      {"m_j", "Mjup"},       {"solarmass", "Msun"}};
  const auto found = spellings.find(lowercase(word));
  return found == spellings.end() ? word : found->second;
}

/// The words are in lower case. An opening bracket counts as the word "in", and a comma is a word.
std::vector<std::string> words_of_title(std::string_view title) {
  std::string text;
  for (const char letter : lowercase(with_plain_spaces(title))) {
    const auto is_in = [&](std::string_view marks) { return marks.find(letter) != std::string_view::npos; };
    text += is_in("([{") ? " in " : is_in(",;") ? " , " : is_in("=:)]}#\"'") ? " " : std::string(1, letter);
  }
  std::vector<std::string_view> views;
  split_words(text, views);
  for (std::string_view& word : views) word = word.substr(0, word.find_last_not_of('.') + 1);
  return {views.begin(), views.end()};
}

/// Returns the words that may be a unit at this place of a title, as in "in pc" or "in units of 1e10 Msun".
std::string unit_spoken_of(std::span<const std::string> words, size_t at) {
  const auto word = [&](size_t place) { return place < words.size() ? words[place] : ""; };
  // The word "units" may begin a short list.
  size_t first = at;
  while (word(first - 1) == "," && first > 1 && at - first < 12) first -= 2;
  const bool is_announced = word(at - 1) == "in" || word(first - 1).starts_with("unit") ||
                            (word(at - 1) == "of" && word(at - 2).starts_with("unit"));
  if (!is_announced && words[at] != "bohr") return "";
  std::string power;
  if (words[at].starts_with("1e") || words[at].starts_with("10^")) power = words[at++] + " ";
  // One letter is more often a word than a unit, and any other number starts a quantity.
  if (word(at).size() < 2 || word(at).find_first_of("0123456789") == 0) return "";
  if (const size_t joint = word(at).find("-mass"); joint != std::string::npos)
    return word(at).substr(0, joint) + "mass";
  const bool is_of_mass =
      word(at + 1).starts_with("mass") && unit_in_file(word(at) + "mass", dimensions::mass);
  return power + word(at) + (is_of_mass ? "mass" : "");
}

}  // namespace

double parse_unit(std::string_view text, Dimension dimension) {
  text = trim(text);
  const Quantity unit =
      parse_quantity(text.find_first_of("0123456789.") == 0 ? std::string(text) : fmt::format("1 {}", text));
  if (unit.dimension != dimension || !std::isnormal(unit.value) || unit.value < 0)
    throw InputError(fmt::format("{} is not a unit of {}", shown(text), dimension_name(dimension)));
  return unit.value;
}

std::optional<double> unit_in_file(std::string_view text, Dimension dimension) {
  std::string spelled(trim(text));
  if (same_name(spelled, "bohr") && dimension == dimensions::length) return bohr;
  // A unit may begin with a power of ten, as in 10^10 Msun or H5MD's 10+3 m.
  if (spelled.starts_with("10^")) spelled.replace(0, 3, "1e");
  if (spelled.starts_with("10+") || spelled.starts_with("10-")) spelled.replace(0, 2, "1e");
  std::string unit;
  for (size_t first = 0; first < spelled.size();) {
    const size_t end = std::min(spelled.find_first_of(" /*^+-", first), spelled.size());
    unit += in_decks_spelling(spelled.substr(first, end - first));
    // H5MD writes a positive power with its sign.
    const bool is_power =
        end < spelled.size() && spelled[end] == '+' && spelled.find_first_of("0123456789", first) != first;
    unit += is_power ? "^" : spelled.substr(end, 1);
    first = end + 1;
  }
  try {
    return parse_unit(unit, dimension);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<double> charge_unit_in_file(std::string_view text) {
  if (text.empty() || text == "e" || text == "|e|") return 1;
  return text == "C" ? std::optional(1 / si::electron_volt) : std::nullopt;
}

std::string unit_system_in(std::string_view title) {
  const std::vector<std::string> words = words_of_title(title);
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] != "units" && words[at] != "unit") continue;
    std::string next = at + 1 < words.size() ? words[at + 1] : "";
    // "Units: solar masses" names a unit, and no system.
    const bool names_a_mass = at + 2 < words.size() && words[at + 2].starts_with("mass");
    if ((unit_system_named(next) || other_lammps_units().contains(next)) && !names_a_mass) return next;
    // Before the word, "Si" or "solar" could mean something else, as do "metal unit cell" and "2 metal units
    // and".
    std::string before = at > 0 ? words[at - 1] : "";
    const bool is_counted = at > 1 && parse_integer(words[at - 2]) && !next.empty() && next != ",";
    if (next.starts_with("cell") || is_counted) continue;
    if (before == "real" || before == "metal" || before == "lj") return before;
  }
  return "";
}

void state_unit_system(Structure& file, const std::string& name) {
  if (const std::optional<UnitSystem> system = unit_system_named(name)) file.units = system;
  const auto other = other_lammps_units().find(name);
  if (other == other_lammps_units().end()) return;
  file.file_units.stated = other->second.sizes;
  file.file_units.charge = other->second.charge;
}

UnitSizes horizons_units_in(std::string_view title) {
  const std::vector<std::string> words = words_of_title(title);
  for (size_t at = 2; at < words.size(); ++at) {
    if (words[at - 2] != "output" || words[at - 1] != "units") continue;
    std::string speed = words[at];
    std::ranges::replace(speed, '-', '/');
    return {unit_in_file(speed.substr(0, speed.find('/')), dimensions::length),
            unit_in_file(speed, dimensions::velocity)};
  }
  return {};
}

MentionedUnits units_mentioned_in(std::string_view title, Dimension dimension, double expected,
                                  UnitSystem deck) {
  const std::vector<std::string> words = words_of_title(title);
  MentionedUnits found;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string unit = unit_spoken_of(words, at);
    if (unit.empty()) continue;
    // Among atoms, these are atomic units.
    const bool is_atomic_unit = is_atomic(deck) && (unit == "atomic_unit" || unit == "a.u");
    const std::optional<double> size = unit_in_file(is_atomic_unit ? "bohr" : unit, dimension);
    if (!size) continue;
    found.has_expected |= is_same_unit(*size, expected);
    if (!found.other && !is_same_unit(*size, expected)) found.other = unit;
  }
  return found;
}

MentionedUnits angle_units_mentioned_in(std::string_view title) {
  MentionedUnits found;
  for (const std::string& word : words_of_title(title)) {
    found.has_expected |= word == "deg" || word == "degree" || word == "degrees";
    if (word == "rad" || word == "radian" || word == "radians") found.other = word;
  }
  return found;
}

void doubt_mentioned_units(Structure& file, std::string_view title, std::optional<UnitSystem> units,
                           const std::string& where) {
  if (!units || !units_of(*units).si) return;
  const UnitSizes deck = sizes_of(*units);
  const UnitSizes& stated = file.file_units.stated;
  const std::vector<std::string> words = words_of_title(title);
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string before = at > 0 ? words[at - 1] : "";
    const bool is_other_energy = word == "kj/mol" || word == (*units == UnitSystem::real ? "ev" : "kcal/mol");
    if (is_other_energy && is_atomic(*units) && has_coefficients(file) && !parse_real(before)) {
      file.add_doubt({Doubt::Answer::units,
                      fmt::format("{}: the file speaks of {}, which is not the deck's unit of energy", where,
                                  shown(word))});
    }
  }
  const auto check = [&](Dimension dimension, std::optional<double> own, double expected,
                         Doubt::Answer answer) {
    const std::optional<std::string> other =
        own ? std::nullopt : units_mentioned_in(title, dimension, expected, *units).other;
    if (other)
      file.add_doubt({answer, fmt::format("{}: the file speaks of {}, which is not the deck's unit of {}",
                                          where, shown(*other), dimension_name(dimension))});
  };
  check(dimensions::length, stated.length, deck.length.value(), Doubt::Answer::units);
  check(dimensions::velocity, stated.velocity, deck.velocity.value(), Doubt::Answer::velocity_unit);
  check(dimensions::mass, stated.mass, deck.mass.value(), Doubt::Answer::units);
}

void convert_stated_units(Structure& file, std::optional<UnitSystem> wanted) {
  const UnitSizes& stated = file.file_units.stated;
  if (file.units || stated == UnitSizes{}) return;
  convert_units(file, stated, wanted.value_or(usual_system_for(stated)));
  if (!file.units) return;
  for (double& charge : file.charge) charge *= file.file_units.charge;
}

}  // namespace mote
