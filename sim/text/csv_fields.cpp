#include "sim/text/csv_fields.hpp"

#include <algorithm>

namespace mote {
namespace {

/// A spreadsheet may first drop spaces of any kind.
bool starts_like_formula(std::string_view text) {
  // In UTF-8: the no-break space, the general punctuation with its many spaces, the ideographic space, and
  // the byte-order mark.
  while (!text.empty()) {
    const size_t space =
        static_cast<unsigned char>(text.front()) <= ' '                                            ? 1
        : text.starts_with("\u00a0")                                                               ? 2
        : text.starts_with("\xe2\x80") || text.starts_with("\u3000") || text.starts_with("\ufeff") ? 3
                                                                                                   : 0;
    if (space == 0) break;
    text.remove_prefix(std::min(space, text.size()));
  }
  return text.find_first_of("=+-@") == 0;
}

}  // namespace

bool split_fields(std::string_view line, char delimiter, std::vector<std::string>& fields) {
  fields.assign(1, {});
  if (delimiter == ' ') line = trim(line);
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char letter = delimiter == ' ' && line[i] == '\t' ? ' ' : line[i];
    if (letter == '"' && quoted && line.substr(i + 1).starts_with('"')) {
      fields.back() += line[++i];
    } else if (letter == '"' && (quoted || trim(fields.back()).empty())) {
      quoted = !quoted;
    } else if (letter != delimiter || quoted) {
      fields.back() += letter;
    } else if (delimiter != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  for (std::string& field : fields) field = std::string(trim(field));
  return !quoted;
}

bool is_blank_row(std::string_view line) {
  return trim(line).starts_with('#') || trim(line).find_first_not_of(" \t,;|\"") == std::string_view::npos;
}

void DecimalMark::normalize(std::string& field, char delimiter, const LineReader& lines) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  if (field.starts_with(typeset_minus)) field.replace(0, typeset_minus.size(), "-");
  if (field.find('.') != std::string::npos) {
    points_ = true;
  } else if (const size_t comma = field.find(','); delimiter != ',' && comma != std::string::npos) {
    field[comma] = '.';
    commas_ = true;
  }
  if (commas_ && points_) lines.fail("the table has both decimal commas and decimal points");
}

std::string csv_text(std::string_view text) {
  std::string field = starts_like_formula(text) ? "'" : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field.find_first_of(",;\"\n\r") == std::string::npos ? field : '"' + field + '"';
}

std::string_view text_of_field(std::string_view field) {
  return field.starts_with('\'') && starts_like_formula(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace mote
