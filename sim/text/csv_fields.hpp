// What every CSV reader and writer shares.
#pragma once

#include "sim/text/text_input.hpp"

namespace mote {

/// A delimiter of ' ' stands for any run of blanks. Returns false if a quote is left open.
bool split_fields(std::string_view line, char delimiter, std::vector<std::string>& fields);

/// A comment, or a row of empty fields, counts as blank.
bool is_blank_row(std::string_view line);

/// Where commas do not separate fields, a spreadsheet may use one for the decimal point. Between commas,
/// "1,234" could as well be a thousand, so it is refused; and so is a table with both marks.
class DecimalMark {
 public:
  /// Rewrites the field with a point, and with the keyboard's minus sign.
  void normalize(std::string& field, char delimiter, const LineReader& lines);

 private:
  bool commas_ = false;
  bool points_ = false;
};

/// These turn a user's text into one field that a spreadsheet will not take for a formula, and back.
std::string csv_text(std::string_view text);
std::string_view text_of_field(std::string_view field);

}  // namespace mote
