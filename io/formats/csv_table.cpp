#include "io/formats/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/formats/csv_fields.hpp"
#include "io/formats/label_index.hpp"
#include "io/formats/row_sieve.hpp"
#include "sim/names.hpp"
#include "sim/ranks/pieces.hpp"

namespace mote {
namespace {

constexpr int64_t max_lines_before_header = 100;

enum Column { id, type, mass, x, y, z, vx, vy, vz, radius, column_count };
const std::array<std::string, column_count> column_names = {"id", "type", "m",  "x",  "y",
                                                            "z",  "vx",   "vy", "vz", "radius"};

struct Header {
  char delimiter = ',';
  std::vector<std::string> names;
  std::array<std::optional<size_t>, column_count> place;
  std::vector<std::string> unknown;
  std::vector<size_t> unknown_places;
  std::string repeated;
  bool is_comment = false;
};

Header parse_header(std::string_view line, char delimiter) {
  Header header{delimiter};
  header.is_comment = trim(line).starts_with('#');
  if (header.is_comment) line = trim(line).substr(1);  // As numpy.savetxt writes it.
  split_fields(line, delimiter, header.names);
  for (size_t place = 0; place < header.names.size(); ++place) {
    const std::string name = same_name(header.names[place], "mass") ? "m" : lowercase(header.names[place]);
    const auto* const known = std::find(column_names.begin(), column_names.end(), name);
    if (known == column_names.end()) {
      if (name.empty()) continue;
      header.unknown.push_back(header.names[place]);
      header.unknown_places.push_back(place);
    } else if (std::exchange(header.place[known - column_names.begin()], place)) {
      header.repeated = name;
    }
  }
  return header;
}

std::optional<Header> as_header(std::string_view line) {
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    Header header = parse_header(line, delimiter);
    const bool is_prose = delimiter == ' ' && 2 * header.unknown.size() >= header.names.size();
    if (header.place[x] && header.place[y] && !is_prose) return header;
  }
  return std::nullopt;
}

class TableReader {
 public:
  explicit TableReader(LineReader& lines) : lines_(lines) {}

  Structure read() {
    for (bool more = find_header(); more; more = lines_.next()) {
      if (is_blank()) continue;
      if (!split_fields(lines_.line(), header_.delimiter, fields_)) lines_.fail("a quote is not closed");
      read_row();
      sieve_.sift_last();
    }
    if (sieve_.rows() == 0) lines_.fail("the table has no rows");
    sieve_.check_ids();
    std::erase_if(table_.other_fields,
                  [&](const auto& other) { return other.second.size() != table_.size(); });
    if (has(radius)) table_.other_fields.emplace_back("radius", table_.radius);
    return std::move(table_);
  }

 private:
  bool has(Column column) const { return header_.place[column].has_value(); }

  bool is_blank() const { return is_blank_row(lines_.line()); }

  /// The header is the last line before the rows that names x and y, so titles and comments may come before
  /// it, whatever they say. Returns whether the present line is the first row.
  bool find_header() {
    int64_t header_line = 0;
    bool has_row = false;
    while (!has_row && (header_line > 0 || lines_.number() < max_lines_before_header) && lines_.next()) {
      // Once there is a header, a comment does not replace it.
      const bool is_remark = header_line > 0 && !header_.is_comment && is_blank();
      if (const std::optional<Header> header = is_remark ? std::nullopt : as_header(lines_.line())) {
        header_ = *header;
        header_line = lines_.number();
      } else {
        has_row = header_line > 0 && !is_blank();
      }
    }
    check_header(fmt::format("{}:{}", lines_.name(), std::max<int64_t>(header_line, 1)));
    return has_row;
  }

  void check_header(const std::string& where) {
    const auto fail = [&](const std::string& message) { throw InputError(where + ": " + message); };
    if (!has(x)) {
      fail(
          "no header names the columns. It needs x, y and z, and may have id, type, m, vx, vy, vz and "
          "radius");
    }
    if (!header_.repeated.empty()) fail("the column '" + header_.repeated + "' is repeated");
    if (!has(z)) fail("the column 'z' is missing");
    if (has(vx) != has(vy) || has(vx) != has(vz)) {
      fail("give all three of the columns vx, vy and vz, or none");
    }
    for (const std::string& name : header_.unknown) {
      table_.other_fields.emplace_back(name, 0);
      table_.warnings.push_back(fmt::format("{}: the column {} is ignored; {}", where, shown(name),
                                            suggestion(name, column_names)));
    }
  }

  std::string& field(Column column) { return fields_[header_.place[column].value()]; }

  double real(Column column) {
    mark_.normalize(field(column), header_.delimiter, lines_);
    return lines_.real(field(column), column_names[column]);
  }

  /// A column that is not all numbers is dropped.
  void read_other_fields() {
    for (size_t index = 0; index < header_.unknown.size(); ++index) {
      std::string& text = fields_[header_.unknown_places[index]];
      if (header_.delimiter != ',') std::replace(text.begin(), text.end(), ',', '.');
      const bool is_gap = text.empty() || same_name(text, "nan");
      if (const std::optional<double> value = is_gap ? std::nan("") : parse_real(text))
        table_.other_fields[index].second.push_back(*value);
    }
  }

  void read_row() {
    const size_t width = header_.names.size();
    while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
    while (fields_.size() < width && header_.names[fields_.size()].empty()) fields_.emplace_back();
    if (fields_.size() != width) {
      lines_.fail(fmt::format("the row has {} fields, but the header has {}", fields_.size(), width));
    }
    table_.position.push_back({real(x), real(y), real(z)});
    if (has(vx)) table_.velocity.push_back({real(vx), real(vy), real(vz)});
    if (has(mass)) {
      table_.mass.push_back(real(mass));
      if (table_.mass.back() < 0) lines_.fail("m must not be negative");
    }
    if (has(radius)) {
      table_.radius.push_back(real(radius));
      if (table_.radius.back() < 0) lines_.fail("radius must not be negative");
    }
    if (has(id)) {
      table_.id.push_back(lines_.integer(field(id), "id"));
      if (table_.id.back() < 0) lines_.fail("id must not be negative");
    }
    if (has(type)) table_.label.push_back(labels_(text_of_field(field(type)), lines_));
    read_other_fields();
  }

  LineReader& lines_;
  Header header_;
  Structure table_;
  LabelIndex labels_{table_};
  std::vector<std::string> fields_;
  RowSieve sieve_{lines_, table_};
  DecimalMark mark_;
};

}  // namespace

Structure read_csv_table(LineReader& lines) { return TableReader(lines).read(); }

void write_csv_table(OutputFile& file, const System& system, const State& state) {
  std::vector<std::string> types;
  std::transform(system.type_names.begin(), system.type_names.end(), std::back_inserter(types), csv_text);
  const bool has_radii = !system.radius.empty();
  const bool has_masses = !system.mass.empty();
  const bool has_velocities = !state.velocity.empty();
  file.write(fmt::format("id,type{},x,y,z{}{}\n", has_masses ? ",m" : "", has_velocities ? ",vx,vy,vz" : "",
                         has_radii ? ",radius" : ""));
  const auto cells = [](Vec3d v) { return fmt::format(",{},{},{}", v.x, v.y, v.z); };
  for_each_piece(system, state, [&](const System& piece, const State& moment) {
    for (int32_t i = 0; i < piece.size(); ++i) {
      file.write(fmt::format("{},{}{}{}{}{}\n", piece.id[i], types[piece.type[i]],
                             has_masses ? fmt::format(",{}", piece.mass[i]) : "", cells(moment.position[i]),
                             has_velocities ? cells(moment.velocity[i]) : "",
                             has_radii ? fmt::format(",{}", piece.radius[i]) : ""));
    }
  });
}

}  // namespace mote
