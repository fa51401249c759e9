// The files of LAMMPS's pair_style table.
#include <cmath>
#include <map>
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/parameters/potential_text.hpp"

namespace mote {
namespace {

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

/// Reading starts at the table's keyword, and ends at the next keyword or at the end of the file.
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
