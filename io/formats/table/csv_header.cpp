#include "io/formats/table/csv_header.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "io/formats/common/stated_units.hpp"
#include "sim/base/names.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

constexpr std::array table_delimiters = {',', ';', '\t', '|', ' '};

std::optional<TableHeader::Column> table_column_named(std::string_view text) {
  static const std::map<std::string, std::string> spellings = {
      {"mass", "m"}, {"v_x", "vx"}, {"v_y", "vy"}, {"v_z", "vz"}, {"q", "charge"}, {"mol", "molecule"}};
  std::string name = lowercase(trim(text));
  if (const auto found = spellings.find(name); found != spellings.end()) name = found->second;
  const auto& names = TableHeader::column_names();
  const auto index = std::ranges::find(names, name) - names.begin();
  return index == std::ssize(names) ? std::nullopt : std::optional(static_cast<TableHeader::Column>(index));
}

struct Heading {
  TableHeader::Column column;
  std::string unit;
};

/// Parses a heading like "x" or "x (au)".
std::optional<Heading> plain_heading(std::string_view text) {
  const size_t bracket = std::min(text.find_first_of("(["), text.size());
  const std::optional<TableHeader::Column> column = table_column_named(text.substr(0, bracket));
  if (!column) return std::nullopt;
  return Heading{*column, std::string(without_brackets(text.substr(bracket)))};
}

/// Parses "x/au", "x in au" or "vx_km_s". Only a known unit tells these from columns like x_error.
std::optional<Heading> heading_with_suffix(std::string_view text) {
  constexpr std::string_view joints = "_/ ";
  const size_t end = text.find_first_of(joints, same_name(text.substr(0, 2), "v_") ? 2 : 0);
  const std::optional<TableHeader::Column> column = table_column_named(text.substr(0, end));
  const std::optional<Dimension> dimension = column ? TableHeader::dimension_of(*column) : std::nullopt;
  if (end == std::string_view::npos || !column || !dimension) return std::nullopt;
  std::string unit(trim(text.substr(end + 1)));
  if (unit.starts_with("in ") || unit.starts_with("in_")) unit.erase(0, 3);
  if (const size_t per = unit.find("_per_"); per != std::string::npos) unit.replace(per, 5, "/");
  if (dimension == dimensions::velocity) std::ranges::replace(unit, '_', '/');
  return unit_in_file(unit, *dimension) ? std::optional(Heading{*column, unit}) : std::nullopt;
}

/// Where blanks separate the fields, a heading and its unit come apart.
void join_bracketed_units(std::vector<std::string>& names) {
  std::vector<std::string> joined;
  bool is_open = false;
  for (const std::string& name : names) {
    if (!joined.empty() && (is_open || name.find_first_of("([") == 0)) {
      joined.back() += ' ' + name;
    } else {
      joined.push_back(name);
    }
    if (const size_t last = name.find_last_of("()[]"); last != std::string::npos)
      is_open = name[last] == '(' || name[last] == '[';
  }
  names = std::move(joined);
}

TableHeader parse_table_header(std::string_view line, char delimiter) {
  TableHeader header{delimiter};
  header.is_comment = trim(line).starts_with('#');
  split_fields(with_plain_spaces(without_comment_mark(line)), delimiter, header.names);
  if (delimiter == ' ') join_bracketed_units(header.names);
  std::vector<size_t> others;
  for (size_t place = 0; place < header.names.size(); ++place) {
    const std::string& name = header.names[place];
    if (const std::optional<Heading> heading = plain_heading(name)) {
      if (std::exchange(header.place[heading->column], place))
        header.repeated = TableHeader::column_names()[heading->column];
      header.unit[heading->column] = heading->unit;
    } else if (same_name(name.substr(0, 6), "mote (")) {
      header.note = name;
    } else if (!name.empty()) {
      others.push_back(place);
    }
  }
  for (const size_t place : others) {
    const std::optional<Heading> heading = heading_with_suffix(header.names[place]);
    if (heading && !header.has(heading->column)) {
      header.place[heading->column] = place;
      header.unit[heading->column] = heading->unit;
    } else {
      header.unknown_places.push_back(place);
    }
  }
  return header;
}

}  // namespace

const std::array<std::string, TableHeader::column_count>& TableHeader::column_names() {
  static const std::array<std::string, column_count> all = {
      "id", "type", "m", "x", "y", "z", "vx", "vy", "vz", "radius", "charge", "molecule"};
  return all;
}

std::optional<Dimension> TableHeader::dimension_of(Column column) {
  if (column == mass) return dimensions::mass;
  if (column == vx || column == vy || column == vz) return dimensions::velocity;
  if (column == x || column == y || column == z || column == radius) return dimensions::length;
  return std::nullopt;
}

std::optional<TableHeader> TableHeader::in(std::string_view line) {
  for (const char mark : table_delimiters) {
    TableHeader header = parse_table_header(line, mark);
    const bool is_prose = mark == ' ' && 2 * header.unknown_places.size() >= header.names.size();
    if (header.has(x) && header.has(y) && !is_prose) return header;
  }
  return std::nullopt;
}

std::string bare_column_name(std::string_view heading) {
  std::string name = lowercase(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return name;
}

bool may_name_a_mass(const std::string& name) {
  static const std::set<std::string> whole = {"gm", "mu",  "mas",     "weight", "msun",  "mstar",
                                              "mp", "mpl", "mplanet", "mjup",   "mearth"};
  return whole.contains(name) || name.find("mass") != std::string::npos ||
         (name.starts_with('m') && name.find("sini") != std::string::npos);
}

std::string_view without_comment_mark(std::string_view line) {
  return trim(line).starts_with('#') ? trim(line).substr(1) : line;
}

bool names_a_length_unit(std::string_view field) {
  const std::string_view text = without_brackets(field);
  return text.find_first_of("0123456789.") != 0 && unit_in_file(text, dimensions::length);
}

std::string_view without_brackets(std::string_view text) {
  text = trim(text);
  const bool has_them =
      text.size() > 1 && text.find_first_of("([") == 0 && text.find_last_of(")]") == text.size() - 1;
  return has_them ? trim(text.substr(1, text.size() - 2)) : text;
}

}  // namespace mote
