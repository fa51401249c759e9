#include "io/support/time_series.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/base/names.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

/// Returns the delimiter.
std::optional<char> find_header(LineReader& lines, std::vector<std::string>& names) {
  constexpr int64_t most_title_lines = 20;
  while (lines.number() < most_title_lines && lines.next()) {
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
      split_fields(lines.line(), delimiter, names);
      while (names.size() > 2 && names.back().empty()) names.pop_back();
      if (names.size() > 2 && same_name(names[0], "step") && same_name(names[1], "time")) return delimiter;
    }
  }
  return std::nullopt;
}

/// A job ends each row with its line break, so a row without one is only whole if no job is writing it.
bool ends_in_mid_row(const std::filesystem::path& path, const std::string& text) {
  return !text.ends_with('\n') && !std::filesystem::exists(path.parent_path() / "summary.json");
}

}  // namespace

std::optional<TimeSeries> read_time_series(const std::filesystem::path& path) {
  std::vector<std::string> fields;
  std::ifstream file = open_input(path);
  // The header alone decides, so that a large table of particles is not read.
  if (LineReader start(file, path.string()); !find_header(start, fields)) return std::nullopt;
  file = open_input(path);
  std::string text = read_rest(file);
  if (ends_in_mid_row(path, text)) text.resize(std::min(text.size(), text.find_last_of("\r\n")));
  std::istringstream input(text);
  LineReader lines(input, path.string());
  const char delimiter = find_header(lines, fields).value_or(',');
  TimeSeries series;
  for (const std::string& name : fields) series.emplace_back(lowercase(name), 0);
  DecimalMark mark;
  while (lines.next()) {
    if (is_blank_row(lines.line())) continue;
    if (!split_fields(lines.line(), delimiter, fields)) lines.fail("a quote is not closed");
    while (fields.size() > series.size() && fields.back().empty()) fields.pop_back();
    if (fields.size() != series.size()) {
      lines.fail(fmt::format("the row has {} fields, but the header has {}", fields.size(), series.size()));
    }
    for (size_t index = 0; index < fields.size(); ++index) {
      std::string& field = fields[index];
      mark.normalize(field, delimiter, lines);
      const bool is_gap = index >= 2 && (field.empty() || field.ends_with("nan") || field.ends_with("inf"));
      series[index].second.push_back(is_gap ? std::nan("") : lines.real(field, series[index].first));
    }
  }
  return series;
}

}  // namespace mote
