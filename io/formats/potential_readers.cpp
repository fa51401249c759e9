#include "io/formats/potential_readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

constexpr int64_t max_table_points = 1'000'000;

/// A file's words, without comments.
class PotentialText {
 public:
  PotentialText(std::istream& input, const std::string& name) : lines(input, name) {}

  /// Blank lines count.
  bool next_raw() {
    if (!lines.next()) return false;
    if (lines.number() == 1) note_units();
    split_words(lines.line().substr(0, lines.line().find('#')), words);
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

  /// The file's energy unit in the deck's. Without a UNITS tag, the file is in `untagged`.
  double energy_unit(UnitSystem deck, UnitSystem untagged) const {
    constexpr double kcal_per_ev = 23.060549;  // LAMMPS's
    const UnitSystem own = tagged_.value_or(untagged);
    if (own == deck) return 1;
    if (own == UnitSystem::metal && deck == UnitSystem::real) return kcal_per_ev;
    if (own == UnitSystem::real && deck == UnitSystem::metal) return 1 / kcal_per_ev;
    throw InputError(fmt::format("{} is in {}, which the deck's units cannot express", lines.name(),
                                 units_of(own).energy_name));
  }

  LineReader lines;
  std::vector<std::string_view> words;

 private:
  void note_units() {
    const std::string line = lowercase(lines.line());
    const size_t tag = line.find("units:");
    if (tag == std::string::npos) return;
    const std::string_view rest = trim(std::string_view(line).substr(tag + 6));
    if (rest.starts_with("metal")) tagged_ = UnitSystem::metal;
    if (rest.starts_with("real")) tagged_ = UnitSystem::real;
    if (rest.starts_with("lj")) tagged_ = UnitSystem::lj;
  }

  size_t taken_ = 0;
  std::optional<UnitSystem> tagged_;
};

bool is_grid_line(const std::vector<std::string_view>& words) {
  return words.size() >= 5 && parse_integer(words[0]) && parse_real(words[1]) && parse_integer(words[2]) &&
         parse_real(words[3]) && parse_real(words[4]);
}

/// Returns the numbers of densities and of distances.
std::pair<int64_t, int64_t> read_eam_grid(const PotentialText& text, EamFile& file) {
  file.density_step = text.lines.real(text.words[1], "drho");
  file.distance_step = text.lines.real(text.words[3], "dr");
  file.cutoff = text.lines.real(text.words[4], "the cutoff");
  if (!(file.density_step > 0 && file.distance_step > 0 && file.cutoff > 0))
    text.lines.fail("drho, dr and the cutoff must be above zero");
  return {text.points(text.words[0], 5), text.points(text.words[2], 5)};
}

void read_setfl_body(PotentialText& text, EamFile& file, int64_t densities, int64_t distances, bool is_fs) {
  const size_t count = file.elements.size();
  file.density.resize(count * count);
  file.r_times_pair.resize(count * count);
  for (size_t from = 0; from < count; ++from) {
    const std::string& name = file.elements[from];
    text.need_line(2, fmt::format("the atomic number and mass of {}", name));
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

/// How many words the rest of the input has. It is left where it was.
int64_t count_words_ahead(std::istream& input, const std::string& name) {
  const std::istream::pos_type start = input.tellg();
  PotentialText text(input, name);
  int64_t count = 0;
  while (text.next()) count += std::ssize(text.words);
  input.clear();
  input.seekg(start);
  return count;
}

void read_table_points(PotentialText& text, const std::string& keyword, PairTableFile::Table& table) {
  text.need_line(2, fmt::format("N and the number of points of {}", shown(keyword)));
  int64_t count = 0;
  std::optional<std::array<double, 2>> range;
  bool is_squared = false;
  for (size_t k = 0; k < text.words.size();) {
    const std::string word = lowercase(text.words[k]);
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

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file) {
  const int64_t words = count_words_ahead(input, name);
  PotentialText text(input, name);
  // The comments have no mark and may be blank, so the header is found from its last line.
  constexpr int most_header_lines = 16;
  std::vector<std::string> before;
  while (true) {
    if (!text.next_raw() || text.lines.number() > most_header_lines)
      throw InputError(fmt::format(
          "{} is not an EAM file: no line near its top gives Nrho, drho, Nr, dr and the cutoff", name));
    if (!before.empty() && parse_integer(before[0]) && is_grid_line(text.words)) break;
    if (!text.words.empty()) before.assign(text.words.begin(), text.words.end());
  }
  file.energy_unit = text.energy_unit(units, UnitSystem::metal);
  const auto [densities, distances] = read_eam_grid(text, file);
  if (before.size() > 1 && parse_real(before[1])) {
    const std::optional<Element> element = element_numbered(*parse_integer(before[0]));
    file.elements = {std::string(element ? element->symbol : "")};
    file.embedding = {text.numbers(densities, "the embedding energy")};
    file.charge = text.numbers(distances, "the effective charge");
    file.density = {text.numbers(distances, "the density")};
    return;
  }
  file.elements.assign(before.begin() + 1, before.end());
  const int64_t count = std::ssize(file.elements);
  constexpr int64_t max_values = 200'000'000;
  if (count == 0 || parse_integer(before[0]) != count)
    text.lines.fail("the line above must give the number of elements, then that many names");
  if (count * count * distances > max_values)
    text.lines.fail(fmt::format("a file may have {} values for its pairs of elements", max_values));
  const int64_t for_setfl = count * (densities + distances) + count * (count + 1) / 2 * distances;
  const int64_t more_for_fs = count * (count - 1) * distances;
  read_setfl_body(text, file, densities, distances,
                  words - for_setfl > more_for_fs / 2 + 8 * count + 100 ||
                      (count > 1 && words - for_setfl >= more_for_fs));
  int64_t extra = 0;
  while (text.next())
    extra += std::count_if(text.words.begin(), text.words.end(),
                           [](auto word) { return parse_real(word).has_value(); });
  if (extra >= distances)
    throw InputError(fmt::format(
        "{} has {} numbers after its last table; ADP and other extensions of EAM are not supported", name,
        extra));
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file) {
  PotentialText text(input, name);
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
  file.energy_unit = text.energy_unit(units, units == UnitSystem::real ? UnitSystem::metal : units);
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file) {
  PotentialText text(input, name);
  while (text.next()) {
    if (text.words.size() == 4 && parse_real(text.words[1]))
      text.lines.fail("expected a table's keyword; the table above has more rows than its N");
    const std::string keyword(text.words[0]);
    const auto is_same = [&](const auto& table) { return table.first == keyword; };
    if (std::any_of(file.tables.begin(), file.tables.end(), is_same))
      text.lines.fail(fmt::format("the keyword {} is used twice", shown(keyword)));
    read_table_points(text, keyword, file.tables.emplace_back(keyword, PairTableFile::Table{}).second);
  }
  if (file.tables.empty()) throw InputError(name + " has no tables");
  file.energy_unit = text.energy_unit(units, units);
}

}  // namespace mote
