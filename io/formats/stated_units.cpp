#include "io/formats/stated_units.hpp"

#include <fmt/format.h>

#include <map>

#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/builders/file_units.hpp"
#include "sim/names.hpp"
#include "sim/unit_names.hpp"

namespace mote {
namespace {

struct LammpsUnits {
  UnitSizes sizes;
  double charge = 1;  ///< In elementary charges.
};

/// From the manual's page on the units command.
const std::map<std::string, LammpsUnits>& other_lammps_units() {
  constexpr double coulomb = 1 / si::electron_volt;
  constexpr double bohr = 5.29177210903e-11;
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
      {"d", "day"},         {"days", "day"},       {"y", "yr"},
      {"year", "yr"},       {"years", "yr"},       {"sec", "s"},
      {"kms", "km/s"},      {"ang", "A"},          {"angstroms", "A"},
      {"aa", "A"},          {"u", "amu"},          {"dalton", "Da"},
      {"msun", "Msun"},     {"m_sun", "Msun"},     {"msol", "Msun"},
      {"m_sol", "Msun"},    {"solmass", "Msun"},   {"m☉", "Msun"},
      {"mearth", "Mearth"}, {"m_earth", "Mearth"}, {"earthmass", "Mearth"},
      {"mjup", "Mjup"},     {"m_jup", "Mjup"},     {"jupitermass", "Mjup"},
      {"mpc", "Mpc"}};
  const auto found = spellings.find(lowercase(word));
  return found == spellings.end() ? word : found->second;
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
  // A leading power of ten, as in 10^10 Msun or H5MD's 10+3 m.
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

std::string unit_system_in(std::string_view title) {
  std::string text = lowercase(title);
  std::ranges::replace_if(
      text,
      [](char letter) { return std::string_view("=:,;.()[]#\"'").find(letter) != std::string_view::npos; },
      ' ');
  std::vector<std::string_view> words;
  split_words(text, words);
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at] != "units" && words[at] != "unit") continue;
    std::string next(at + 1 < words.size() ? words[at + 1] : "");
    // "Units: solar masses" names a unit, and no system.
    const bool names_a_mass = at + 2 < words.size() && words[at + 2].starts_with("mass");
    if ((unit_system_named(next) || other_lammps_units().contains(next)) && !names_a_mass) return next;
    // Before the word, "Si" or "solar" could mean something else.
    const std::string_view before = at > 0 ? words[at - 1] : "";
    if (before == "real" || before == "metal" || before == "lj") return std::string(before);
  }
  return "";
}

void state_unit_system(Structure& file, const std::string& name) {
  if (const std::optional<UnitSystem> system = unit_system_named(name)) file.units = system;
  const auto other = other_lammps_units().find(name);
  if (other == other_lammps_units().end()) return;
  file.file_units.stated = other->second.sizes;
}

void convert_stated_units(Structure& file, std::optional<UnitSystem> wanted) {
  const UnitSizes& stated = file.file_units.stated;
  if (file.units || stated == UnitSizes{}) return;
  convert_units(file, stated, wanted.value_or(usual_system_for(stated)));
  for (const auto& [name, other] : other_lammps_units()) {
    if (!file.units || other.sizes != stated) continue;
    for (double& charge : file.charge) charge *= other.charge;
  }
}

}  // namespace mote
