// A small table of numbers in a text file, such as a spectrum or the tracks of stars.
#pragma once

#include "sim/text/csv_fields.hpp"

namespace mote {

/// Commas, semicolons or blanks part the fields. Every failure is an InputError that names the line.
class NumberTable {
 public:
  explicit NumberTable(const std::filesystem::path& path);

  const std::string& name() const { return lines_.name(); }
  /// These are the lines before the first row of numbers, in lower case and with no comment marks.
  const std::vector<std::string>& headings() const { return headings_; }
  /// Returns the places of these columns, if one heading has them all. Every row must then be as wide as it.
  std::optional<std::vector<size_t>> find_columns(const std::vector<std::string>& names);

  /// Goes to the next row, or returns false at the file's end.
  bool next();
  size_t width() const { return fields_.size(); }
  double value(size_t column, std::string_view what);
  [[noreturn]] void fail(std::string_view message) const { lines_.fail(message); }

 private:
  void split(std::string_view line);

  TextInput input_;
  LineReader lines_;
  std::vector<std::string> headings_, fields_;
  char delimiter_ = ' ';
  DecimalMark decimal_mark_;
  size_t width_ = 0;
  bool has_first_row_ = false;  ///< It has been read, but next() has not yet gone to it.
};

}  // namespace mote
