#include "io/formats/potentials/potential_readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "io/support/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

constexpr int64_t max_table_points = 1'000'000;

/// The runs of letters in a comment.
std::vector<std::string> words_of_prose(std::string_view comment) {
  std::string letters = lowercase(comment);
  std::ranges::replace_if(
      letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::vector<std::string_view> words;
  split_words(letters, words);
  return {words.begin(), words.end()};
}

/// A file's words, without comments.
class PotentialText {
 public:
  PotentialText(std::istream& input, const std::string& name, UnitSystem deck)
      : lines(input, name), units{name, deck} {}

  /// Blank lines count. With `is_prose`, the line may be a comment that has no mark.
  bool next_raw(bool is_prose = false) {
    words.clear();
    taken_ = 0;
    if (!lines.next()) return false;
    const size_t mark = lines.line().find('#');
    if (is_prose || mark != std::string_view::npos) note_comment(lines.line().substr(is_prose ? 0 : mark));
    split_words(lines.line().substr(0, mark), words);
    taken_ = words.size();
    return true;
  }

  bool next() {
    while (next_raw()) {
      if (!words.empty()) return true;
    }
    return false;
  }

  void need_line(size_t count, std::string_view what) {
    if (!next()) lines.fail(fmt::format("the file ends before {}", what));
    if (words.size() < count) lines.fail(fmt::format("expected {}", what));
  }

  std::vector<double> numbers(int64_t count, std::string_view what) {
    std::vector<double> values;
    while (std::ssize(values) < count) {
      if (taken_ == words.size()) {
        need_line(1, fmt::format("the end of {}", what));
        taken_ = 0;
      }
      values.push_back(lines.real(words[taken_++], what));
    }
    return values;
  }

  int64_t points(std::string_view word, int64_t fewest) const {
    const int64_t count = lines.integer(word, "the number of points");
    if (count < fewest || count > max_table_points)
      lines.fail(fmt::format("a table must have from {} to {} points", fewest, max_table_points));
    return count;
  }

  /// Those of the present line that numbers() has not reached.
  size_t words_left() const { return words.size() - taken_; }
  bool starts_with_number() const { return !words.empty() && parse_real(words.front()); }
  bool has_number_from(size_t first) const {
    return words.size() > first && parse_real(words[first]).has_value();
  }

  LineReader lines;
  std::vector<std::string_view> words;
  PotentialUnits units;
  bool names_gao_weber = false;

 private:
  void note_comment(std::string_view comment) {
    const std::string line = lowercase(comment);
    if (const size_t tag = line.find("units:"); tag != std::string::npos)
      note_tag(line.substr(tag + 6), comment.substr(tag, 5) == "UNITS");
    const std::vector<std::string> prose = words_of_prose(line);
    for (size_t k = 0; k < prose.size(); ++k) {
      const std::string& word = prose[k];
      const std::string_view next = k + 1 < prose.size() ? std::string_view(prose[k + 1]) : "";
      names_gao_weber |= word == "gao" && next == "weber";
      static const std::map<std::string, std::string> phrases = {{"ev", "eV"},
                                                                 {"metal units", "eV"},
                                                                 {"units metal", "eV"},
                                                                 {"kcal", "kcal/mol"},
                                                                 {"real units", "kcal/mol"},
                                                                 {"units real", "kcal/mol"},
                                                                 {"kj mol", "kJ/mol"},
                                                                 {"in ry", "Ry"},
                                                                 {"in rydberg", "Ry"},
                                                                 {"in hartree", "Hartree"},
                                                                 {"in bohr", "bohr"},
                                                                 {"in nm", "nm"},
                                                                 {"epsilon kb", "epsilon/kB"}};
      const auto found = phrases.find(phrases.contains(word) ? word : fmt::format("{} {}", word, next));
      if (found != phrases.end() && std::ranges::count(units.mentioned, found->second) == 0)
        units.mentioned.push_back(found->second);
    }
  }

  /// In small letters it may be mere prose, where Si is silicon.
  void note_tag(const std::string& rest, bool is_in_capitals) {
    static const std::map<std::string, std::optional<UnitSystem>> systems = {{"metal", UnitSystem::metal},
                                                                             {"ev", UnitSystem::metal},
                                                                             {"real", UnitSystem::real},
                                                                             {"kcal", UnitSystem::real},
                                                                             {"lj", UnitSystem::lj},
                                                                             {"si", {}},
                                                                             {"cgs", {}},
                                                                             {"electron", {}},
                                                                             {"micro", {}},
                                                                             {"nano", {}},
                                                                             {"kj", {}}};
    const std::vector<std::string> prose = words_of_prose(rest);
    const auto found = prose.empty() ? systems.end() : systems.find(prose.front());
    if (found == systems.end() || (!found->second && !is_in_capitals)) return;
    if (!found->second)
      lines.fail(
          fmt::format("the file's units are {}, and only metal, real and lj can be read", found->first));
    if (units.stated && units.stated != found->second) lines.fail("an earlier line states other units");
    units.stated = found->second;
  }

  size_t taken_ = 0;
};

bool is_grid_line(const std::vector<std::string_view>& words) {
  return words.size() >= 5 && parse_integer(words[0]) && parse_real(words[1]) && parse_integer(words[2]) &&
         parse_real(words[3]) && parse_real(words[4]);
}

/// Returns the numbers of densities and of distances.
std::pair<int64_t, int64_t> read_eam_grid(const PotentialText& text, EamFile& file) {
  if (text.has_number_from(5)) {
    text.lines.fail(
        "a number follows Nrho, drho, Nr, dr and the cutoff, as in a file for eam/he, which is not "
        "supported");
  }
  file.density_step = text.lines.real(text.words[1], "drho");
  file.distance_step = text.lines.real(text.words[3], "dr");
  file.cutoff = text.lines.real(text.words[4], "the cutoff");
  if (!(file.density_step > 0 && file.distance_step > 0 && file.cutoff > 0))
    text.lines.fail("drho, dr and the cutoff must be above zero");
  return {text.points(text.words[0], 5), text.points(text.words[2], 5)};
}

void refuse_rest_of_line(const PotentialText& text) {
  if (text.words_left() > 0 && text.has_number_from(text.words.size() - text.words_left()))
    text.lines.fail("a table ends before this line does; check Nrho and Nr");
}

void read_setfl_body(PotentialText& text, EamFile& file, int64_t densities, int64_t distances, bool is_fs) {
  const size_t count = file.elements.size();
  file.density.resize(count * count);
  file.r_times_pair.resize(count * count);
  for (size_t from = 0; from < count; ++from) {
    const std::string& name = file.elements[from];
    refuse_rest_of_line(text);
    text.need_line(2, fmt::format("the atomic number and mass of {}", name));
    if (!parse_integer(text.words[0]) || (text.has_number_from(3) && text.has_number_from(4)))
      text.lines.fail(fmt::format("expected the atomic number and mass of {}; check Nrho and Nr", name));
    file.masses.push_back(text.lines.real(text.words[1], "the mass"));
    file.embedding.push_back(text.numbers(densities, fmt::format("the embedding energy of {}", name)));
    for (size_t at = 0; at < count; ++at)
      file.density[at * count + from] = is_fs || at == 0
                                            ? text.numbers(distances, fmt::format("the density of {}", name))
                                            : file.density[from];
  }
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = 0; b <= a; ++b) {
      file.r_times_pair[b * count + a] = file.r_times_pair[a * count + b] = text.numbers(
          distances, fmt::format("the pair energy of {} and {}", file.elements[a], file.elements[b]));
    }
  }
}

/// How many numbers follow the first lines, leaving out any lines of text.
int64_t count_numbers_after(int64_t first_lines, const std::string& contents, const std::string& name) {
  std::istringstream input(contents);
  PotentialText text(input, name, UnitSystem::metal);
  int64_t count = 0;
  while (text.next()) {
    if (text.lines.number() > first_lines && text.starts_with_number())
      count += std::ranges::count_if(text.words,
                                     [](auto word) { return word.find_first_of("0123456789+-.") == 0; });
  }
  return count;
}

[[noreturn]] void refuse_leftover_numbers(const std::string& name, int64_t count) {
  throw InputError(
      fmt::format("{} has numbers that its header does not account for, {} or more; check Nrho and Nr. ADP, "
                  "eam/cd and other extensions of EAM are not supported",
                  name, count));
}

/// `heading` is the line that names the elements, and `numbers` how many numbers are still to come.
void read_setfl(PotentialText& text, const std::vector<std::string>& heading, int64_t numbers,
                EamFile& file) {
  const auto [densities, distances] = read_eam_grid(text, file);
  file.elements.assign(heading.begin() + 1, heading.end());
  const int64_t count = std::ssize(file.elements);
  constexpr int64_t max_values = 200'000'000;
  if (count == 0 || parse_integer(heading[0]) != count)
    text.lines.fail("the line above must give the number of elements, then that many names");
  if (count * count * distances > max_values)
    text.lines.fail(fmt::format("a file may have {} values for its pairs of elements", max_values));
  // An element's own line has from two to four numbers.
  const int64_t beyond_setfl =
      numbers - count * (4 + densities + distances) - count * (count + 1) / 2 * distances;
  const int64_t more_for_fs = count * (count - 1) * distances;
  if (beyond_setfl > more_for_fs) refuse_leftover_numbers(text.lines.name(), beyond_setfl - more_for_fs);
  read_setfl_body(text, file, densities, distances, 2 * beyond_setfl > more_for_fs);
}

void read_funcfl(PotentialText& text, const std::vector<std::string>& heading, EamFile& file) {
  const auto [densities, distances] = read_eam_grid(text, file);
  const std::optional<Element> element = element_numbered(parse_integer(heading[0]).value());
  file.elements = {std::string(element ? element->symbol : "")};
  file.masses = {parse_real(heading[1]).value()};
  file.embedding = {text.numbers(densities, "the embedding energy")};
  file.charge = text.numbers(distances, "the effective charge");
  file.density = {text.numbers(distances, "the density")};
  // The constant that turns its charges into energies is in eV.
  if (!text.units.stated) text.units.stated = UnitSystem::metal;
}

/// Many files end one step short of their cutoff.
void check_tables_reach_cutoff(const EamFile& file, const std::string& name) {
  const double end = file.distance_step * static_cast<double>(file.density[0].size() - 1);
  const auto ends_above_zero = [](const std::vector<double>& table) { return std::abs(table.back()) > 1e-6; };
  if (file.cutoff > end + 2.5 * file.distance_step &&
      (std::ranges::any_of(file.density, ends_above_zero) ||
       std::ranges::any_of(file.r_times_pair, ends_above_zero) ||
       (!file.charge.empty() && ends_above_zero(file.charge)))) {
    throw InputError(fmt::format("{} has a cutoff of {:g}, but its tables end at {:g}, and not in zeros",
                                 name, file.cutoff, end));
  }
}

void read_table_points(PotentialText& text, const std::string& keyword, PairTableFile::Table& table) {
  text.need_line(2, fmt::format("N and the number of points of {}", shown(keyword)));
  int64_t count = 0;
  std::optional<std::array<double, 2>> range;
  bool is_squared = false;
  for (size_t k = 0; k < text.words.size();) {
    const std::string word = lowercase(text.words[k]);
    if (word == "bitmap") text.lines.fail("a BITMAP table cannot be used; write it again with R or RSQ");
    if (word != "n" && word != "r" && word != "rsq" && word != "fprime")
      text.lines.fail(fmt::format("expected N, R, RSQ or FPRIME, not {}", shown(text.words[k])));
    if (k + (word == "n" ? 1 : 2) >= text.words.size())
      text.lines.fail(fmt::format("{} lacks a number", shown(text.words[k])));
    if (word == "n") count = text.points(text.words[k + 1], 2);
    if (word[0] == 'r') {
      range = {text.lines.real(text.words[k + 1], "a distance"),
               text.lines.real(text.words[k + 2], "a distance")};
      is_squared = word == "rsq";
    }
    k += word == "n" ? 2 : 3;
  }
  if (count == 0) text.lines.fail("expected N and the number of points");
  for (int64_t point = 0; point < count; ++point) {
    text.need_line(4, fmt::format("row {} of {}: an index, a distance, an energy and a force", point + 1,
                                  shown(keyword)));
    if (text.has_number_from(4))
      text.lines.fail("a row is an index, a distance, an energy and a force, and this one has more");
    double r = text.lines.real(text.words[1], "a distance");
    if (range) {
      const double share = static_cast<double>(point) / static_cast<double>(count - 1);
      const auto [low, high] = *range;
      r = is_squared ? std::sqrt(std::lerp(low * low, high * high, share)) : std::lerp(low, high, share);
    }
    if (r < 0 || (point > 0 && r <= table.distance.back()))
      text.lines.fail("the distances must rise, from zero or above");
    table.distance.push_back(r);
    table.energy.push_back(text.lines.real(text.words[2], "an energy"));
    table.force.push_back(text.lines.real(text.words[3], "a force"));
  }
}

bool is_table_row(const PotentialText& text) { return text.starts_with_number() && text.has_number_from(1); }

/// Starts at its keyword, and ends at the next one or at the end of the file.
PairTableFile::Table read_table(PotentialText& text, const std::string& keyword) {
  PairTableFile::Table table;
  try {
    read_table_points(text, keyword, table);
    if (text.next() && is_table_row(text))
      text.lines.fail("expected a table's keyword; the table above has more rows than its N");
  } catch (const InputError& error) {
    table = {.fault = error.what()};
    const int64_t line = text.lines.number();
    const auto is_its_own = [&] {
      return is_table_row(text) || (text.lines.number() == line && text.words.size() > 1);
    };
    while (is_its_own()) text.next();
  }
  return table;
}

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file) {
  const std::string contents = read_rest(input);
  std::istringstream copy(contents);
  PotentialText text(copy, name, units);
  // The comments have no mark and may be blank, so the header is found from its last line.
  constexpr int most_header_lines = 16;
  std::vector<std::string> before;
  while (true) {
    if (!text.next_raw(true) || text.lines.number() > most_header_lines)
      throw InputError(fmt::format(
          "{} is not an EAM file: no line near its top gives Nrho, drho, Nr, dr and the cutoff", name));
    if (!before.empty() && parse_integer(before[0]) && is_grid_line(text.words)) break;
    if (!text.words.empty()) before.assign(text.words.begin(), text.words.end());
  }
  if (before.size() > 1 && parse_real(before[1])) {
    read_funcfl(text, before, file);
  } else {
    read_setfl(text, before, count_numbers_after(text.lines.number(), contents, name), file);
  }
  refuse_rest_of_line(text);
  while (text.next()) {
    if (text.starts_with_number()) refuse_leftover_numbers(name, std::ssize(text.words));
  }
  check_tables_reach_cutoff(file, name);
  file.units = text.units;
  file.units.usual = UnitSystem::metal;
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file) {
  PotentialText text(input, name, units);
  size_t names = 3;
  while (text.next()) {
    for (const std::string_view word : text.words) {
      const bool is_number = parse_real(word).has_value();
      if (names == 3 && !is_number && (file.entries.empty() || !file.entries.back().values.empty())) {
        file.entries.push_back({.origin = fmt::format("{}:{}", name, text.lines.number())});
        names = 0;
      }
      if (file.entries.empty() || is_number == (names < 3) ||
          (!is_number && word.find_first_of("0123456789+-.") == 0))
        text.lines.fail(fmt::format("an entry is three elements and then its numbers, so {} is out of place",
                                    shown(word)));
      if (is_number) {
        file.entries.back().values.push_back(*parse_real(word));
      } else {
        file.entries.back().elements.at(names++) = word;
      }
    }
  }
  if (file.entries.empty()) throw InputError(name + " has no entries");
  file.units = text.units;
  if (is_atomic(units)) file.units.usual = UnitSystem::metal;
  file.names_gao_weber =
      text.names_gao_weber ||
      (lowercase(std::filesystem::path(name).filename().string()) + ".").find(".gw.") != std::string::npos;
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file) {
  PotentialText text(input, name, units);
  std::map<std::string, size_t> place_of;
  text.next();
  if (is_table_row(text)) text.lines.fail("expected a table's keyword, and then a line with its N");
  while (!text.words.empty()) {
    const std::string keyword(text.words[0]);
    const int64_t line = text.lines.number();
    PairTableFile::Table table = read_table(text, keyword);
    const auto [place, is_new] = place_of.try_emplace(keyword, file.tables.size());
    if (is_new) {
      file.tables.emplace_back(keyword, std::move(table));
      continue;
    }
    PairTableFile::Table& first = file.tables[place->second].second;
    if (first.distance != table.distance || first.energy != table.energy || first.force != table.force)
      first.fault = fmt::format("{}:{}: the keyword {} is used twice", name, line, shown(keyword));
  }
  if (file.tables.empty()) throw InputError(name + " has no tables");
  file.units = text.units;
}

}  // namespace mote
