#include "sim/forces/manybody/meam_file.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/parameters/potential_text.hpp"

namespace mote {
namespace {

/// Splits a line at these marks as well as at spaces.
std::vector<std::string> meam_words(const PotentialText& text, std::string_view marks) {
  std::string line(text.lines.line().substr(0, text.lines.line().find('#')));
  std::ranges::replace_if(
      line, [&](char letter) { return marks.find(letter) != std::string_view::npos; }, ' ');
  std::vector<std::string_view> words;
  split_words(line, words);
  return {words.begin(), words.end()};
}

MeamLibrary::Entry library_entry(const std::vector<std::string>& words, const std::string& origin) {
  const auto at = [&](size_t k) { return parse_real(words[k]).value(); };
  return {.name = words[0],
          .lattice = lowercase(words[1]),
          .origin = origin,
          .neighbors = at(2),
          .atomic_number = at(3),
          .mass = at(4),
          .alpha = at(5),
          .decays = {at(6), at(7), at(8), at(9)},
          .constant = at(10),
          .cohesion = at(11),
          .scale = at(12),
          .weights = {at(13), at(14), at(15), at(16)},
          .density = at(17),
          .form = at(18)};
}

/// Returns how many indices each key has.
const std::map<std::string, size_t>& meam_keys() {
  static const std::map<std::string, size_t> keys = {{"rc", 0},
                                                     {"delr", 0},
                                                     {"augt1", 0},
                                                     {"gsmooth_factor", 0},
                                                     {"ialloy", 0},
                                                     {"erose_form", 0},
                                                     {"emb_lin_neg", 0},
                                                     {"bkgd_dyn", 0},
                                                     {"mixture_ref_t", 0},
                                                     {"rho0", 1},
                                                     {"ec", 2},
                                                     {"alpha", 2},
                                                     {"delta", 2},
                                                     {"lattce", 2},
                                                     {"attrac", 2},
                                                     {"repuls", 2},
                                                     {"nn2", 2},
                                                     {"re", 2},
                                                     {"zbl", 2},
                                                     {"theta", 2},
                                                     {"cmin", 3},
                                                     {"cmax", 3}};
  return keys;
}

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, MeamLibrary& file) {
  constexpr size_t words_in_entry = 19;
  PotentialText text(input, name, units);
  std::vector<std::string> words;
  std::set<std::string> names;
  std::string origin;
  while (text.next()) {
    for (const std::string& word : meam_words(text, "'\"")) {
      if (words.empty()) origin = fmt::format("{}:{}", name, text.lines.number());
      if (parse_real(word).has_value() != (words.size() >= 2))
        text.lines.fail(
            fmt::format("an entry of a MEAM library is an element, a lattice and 17 numbers, so {} is out of "
                        "place; meam/ms, "
                        "meam/spline and meam/sw/spline are not supported",
                        shown(word)));
      words.push_back(word);
      if (words.size() < words_in_entry) continue;
      if (names.insert(words[0]).second) file.entries.push_back(library_entry(words, origin));
      words.clear();
    }
  }
  if (!words.empty()) throw InputError(origin + ": the file ends inside this entry");
  if (file.entries.empty()) throw InputError(name + " has no entries");
  file.units = text.units;
  // The constants of its repulsion are in eV.
  if (!file.units.stated) file.units.stated = UnitSystem::metal;
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, MeamParameters& file) {
  PotentialText text(input, name, units);
  while (text.next()) {
    const std::vector<std::string> words = meam_words(text, "=(),'\"");
    if (words.empty()) continue;
    MeamParameters::Line line{.key = lowercase(words[0]),
                              .origin = fmt::format("{}:{}", name, text.lines.number())};
    const auto known = meam_keys().find(line.key);
    if (known == meam_keys().end())
      text.lines.fail(
          fmt::format("{} is not one of MEAM's parameters, such as rc or Cmin(1,1,1)", shown(words[0])));
    if (words.size() != known->second + 2)
      text.lines.fail(fmt::format("{} takes {} indices and one value, and a comment begins with #", words[0],
                                  known->second));
    for (size_t k = 1; k <= known->second; ++k) {
      const int64_t index = text.lines.integer(words[k], "an index");
      if (index < 1) text.lines.fail("the indices count from 1");
      line.indices.push_back(index - 1);
    }
    if (line.key == "lattce") {
      line.lattice = lowercase(words.back());
    } else {
      line.number = text.lines.real(words.back(), words[0]);
    }
    file.lines.push_back(std::move(line));
  }
  if (file.lines.empty()) throw InputError(name + " has no parameters");
  file.stated_units = text.units.stated;
}

}  // namespace mote
