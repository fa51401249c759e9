#include "sim/text/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/base/names.hpp"

namespace mote {
namespace {

/// A spreadsheet's errors, such as #N/A, are no comments.
std::string_view without_comment(std::string_view line) {
  const size_t mark = std::min(line.find('#'), line.size());
  const std::string_view rest = line.substr(mark);
  const bool is_error = std::ranges::any_of(std::array{"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!"},
                                            [&](const char* error) { return rest.starts_with(error); });
  return is_error ? line : line.substr(0, mark);
}

bool has_fields(std::string_view line) { return line.find_first_not_of(" \t,;\"") != std::string_view::npos; }

}  // namespace

NumberTable::NumberTable(const std::filesystem::path& path) : input_(path), lines_(input_, path.string()) {
  while (!has_first_row_ && lines_.next()) {
    const std::string line = with_plain_spaces(lines_.line());
    split(without_comment(line));
    has_first_row_ = 2 * std::ranges::count_if(fields_,
                                               [](std::string field) {
                                                 std::ranges::replace(field, ',', '.');
                                                 return parse_real(field).has_value();
                                               }) >
                     std::ssize(fields_);
    if (has_first_row_ || !has_fields(line)) continue;
    headings_.push_back(lowercase(trim(line.substr(std::min(line.find_first_not_of("# \t"), line.size())))));
  }
}

void NumberTable::split(std::string_view line) {
  const auto has = [&](const char* mark) { return trim(line).find(mark) != std::string_view::npos; };
  // Between tabs a comma may be a decimal mark, but not if a tab follows it.
  const bool has_commas = has(",") && (!has("\t") || has(",\t"));
  delimiter_ = has(";") ? ';' : has_commas ? ',' : ' ';
  split_fields(line, delimiter_, fields_);
}

std::optional<std::vector<size_t>> NumberTable::find_columns(const std::vector<std::string>& names) {
  for (std::string heading : headings_) {
    std::ranges::replace_if(
        heading, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    std::vector<std::string> words;
    split_fields(heading, ' ', words);
    std::vector<size_t> places;
    places.reserve(names.size());
    for (const std::string& name : names) places.push_back(std::ranges::find(words, name) - words.begin());
    if (std::ranges::max(places) == words.size()) continue;
    width_ = words.size();
    return places;
  }
  return std::nullopt;
}

bool NumberTable::next() {
  for (bool is_found = std::exchange(has_first_row_, false); !is_found;) {
    if (!lines_.next()) return false;
    const std::string line = with_plain_spaces(without_comment(lines_.line()));
    is_found = has_fields(line);
    split(line);
  }
  if (width_ == 0) width_ = width();
  if (width() != width_)
    fail(fmt::format("this row has {} values, and the table {} columns", width(), width_));
  return true;
}

double NumberTable::value(size_t column, std::string_view what) {
  std::string field = fields_.at(column);
  decimal_mark_.normalize(field, delimiter_, lines_);
  return lines_.real(field, what);
}

}  // namespace mote
