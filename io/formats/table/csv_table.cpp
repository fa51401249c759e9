#include "io/formats/table/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/formats/common/note_text.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/table/csv_header.hpp"
#include "io/formats/table/element_table.hpp"
#include "sim/base/names.hpp"
#include "sim/structure/file_units.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

constexpr int64_t max_lines_before_header = 200;
constexpr size_t most_remarks = 10'000;

bool may_name_a_velocity(const std::string& name) {
  static const std::set<std::string> whole = {"u",  "v",  "w",  "v0", "v1", "v2", "v3", "ux", "uy", "uz",
                                              "px", "py", "pz", "dx", "dy", "dz", "xv", "yv", "zv"};
  return whole.contains(name) || name.ends_with("dot") || name.ends_with("dt") ||
         std::ranges::any_of(std::array{"vx", "vy", "vz", "mom"},
                             [&](const char* start) { return name.starts_with(start); }) ||
         name.find("vel") <= 1;
}

bool may_name_a_time(const std::string& name) {
  static const std::set<std::string> whole = {"jdtdb", "jd",   "mjd",      "epoch",
                                              "time",  "step", "timestep", "frame"};
  return whole.contains(name);
}

class TableReader {
 public:
  TableReader(LineReader& lines, std::optional<UnitSystem> units) : lines_(lines), units_(units) {}

  Structure read() {
    bool more = find_header();
    if (has_elements_) return read_element_table(lines_, titles_, units_);
    // JPL Horizons ends its rows with this mark, and prose follows.
    for (; more && trim(lines_.line()) != "$$EOE"; more = lines_.next()) {
      if (trim(lines_.line()).starts_with('#') && titles_.size() < most_remarks)
        (titles_ += lines_.line()) += '\n';
      if (is_blank()) continue;
      split_row();
      if (rank_rows_.count() == 0 && take_row_of_units()) continue;
      if (rank_rows_.count() == 0) measure_units();
      read_row();
      rank_rows_.keep_if_own();
    }
    if (rank_rows_.count() == 0) lines_.fail("the table has no rows");
    rank_rows_.check_ids();
    account_for_other_columns();
    std::erase_if(table_.other_fields,
                  [&](const auto& other) { return other.second.size() != table_.size(); });
    apply_units();
    if (has(radius)) table_.other_fields.emplace_back("radius", table_.radius);
    return std::move(table_);
  }

 private:
  using Column = TableHeader::Column;
  using enum TableHeader::Column;

  /// What is known of a column that a run does not use.
  struct Other {
    std::string first_text;
    bool varies = false;
  };

  bool has(Column column) const { return header_.has(column); }

  bool is_blank() const {
    const std::string_view line = trim(lines_.line());
    return is_blank_row(line) || line == "$$SOE" ||
           line.find_first_not_of("*-= \t|") == std::string_view::npos;
  }

  /// The header is the last line before the rows that names x and y, so titles and comments may come before
  /// it, whatever they say. Returns whether the present line is the first row.
  bool find_header() {
    int64_t header_line = 0;
    bool has_row = false;
    while (!has_row && (header_line > 0 || lines_.number() < max_lines_before_header) && lines_.next()) {
      // Once there is a header, a comment does not replace it.
      const bool is_remark = header_line > 0 && !header_.is_comment && is_blank();
      if (const std::optional<TableHeader> header =
              is_remark ? std::nullopt : TableHeader::in(lines_.line())) {
        titles_ += std::exchange(header_text_, lines_.line()) + '\n';
        header_ = *header;
        header_line = lines_.number();
        continue;
      }
      has_elements_ = header_line == 0 && begins_element_table(lines_.line());
      if (has_elements_) return false;
      has_row = header_line > 0 && !is_blank();
      if (!has_row && !(header_line > 0 && take_comment_of_units())) (titles_ += lines_.line()) += '\n';
    }
    where_ = fmt::format("{}:{}", lines_.name(), std::max<int64_t>(header_line, 1));
    check_header();
    return has_row;
  }

  void check_header() {
    const auto fail = [&](const std::string& message) { throw InputError(where_ + ": " + message); };
    if (!has(x)) {
      const std::string_view start = trim(titles_);
      fail(fmt::format(
          "no header names the columns x, y and z; the table starts with {}. It may also have "
          "id, type, m, vx, vy, vz, radius, charge and molecule. A table of orbits has a or q, and e",
          shown(start.substr(0, start.find('\n')))));
    }
    if (!header_.repeated.empty()) fail("the column '" + header_.repeated + "' is repeated");
    if (!has(z)) fail("the column 'z' is missing");
    if (has(vx) != has(vy) || has(vx) != has(vz))
      fail("give all three of the columns vx, vy and vz, or none");
    for (const size_t place : header_.unknown_places)
      table_.other_fields.emplace_back(header_.names[place], 0);
    others_.resize(header_.unknown_places.size());
  }

  void split_row() {
    if (!split_fields(lines_.line(), header_.delimiter, fields_)) lines_.fail("a quote is not closed");
    const size_t width = header_.names.size();
    while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
    while (fields_.size() < width && header_.names[fields_.size()].empty()) fields_.emplace_back();
    if (fields_.size() != width) {
      lines_.fail(fmt::format("the row has {} fields, but the header has {}", fields_.size(), width));
    }
  }

  bool take_row_of_units() {
    if (!header_.unit[x].empty() || !names_a_length_unit(field(x))) return false;
    for (size_t index = 0; index < column_count; ++index) {
      const auto column = static_cast<Column>(index);
      if (has(column) && header_.unit[column].empty()) header_.unit[column] = without_brackets(field(column));
    }
    return true;
  }

  bool take_comment_of_units() {
    return split_fields(with_plain_spaces(without_comment_mark(lines_.line())), header_.delimiter, fields_) &&
           fields_.size() == header_.names.size() && take_row_of_units();
  }

  /// Returns the first unit that these columns state, and sets the factors that bring the others to it.
  std::optional<double> measure(std::initializer_list<Column> columns, Doubt::Answer answer) {
    std::optional<double> shared;
    for (const Column column : columns) {
      const std::string& text = header_.unit[column];
      if (text.empty()) continue;
      const std::optional<double> size = unit_in_file(text, TableHeader::dimension_of(column).value());
      if (size) {
        shared = shared.value_or(*size);
        factor_[column] = *size / *shared;
      } else if (column == radius && shared) {
        throw InputError(fmt::format("{}: the unit {} of the radius is not known", where_, shown(text)));
      } else {
        table_.add_doubt({answer, fmt::format("{}: the unit of the column {} is not known", where_,
                                              shown(header_.names[header_.place[column].value()]))});
      }
    }
    return shared;
  }

  void measure_units() {
    factor_.fill(1);
    table_.file_units.stated = {measure({x, y, z, radius}, Doubt::Answer::units),
                                measure({vx, vy, vz}, Doubt::Answer::velocity_unit),
                                measure({mass}, Doubt::Answer::units)};
    const std::optional<double> charge_unit = charge_unit_in_file(header_.unit[charge]);
    if (!charge_unit) {
      throw InputError(fmt::format("{}: the unit of the charges must be e or C, not {}", where_,
                                   shown(header_.unit[charge])));
    }
    factor_[charge] = *charge_unit;
    // A radius in km says nothing of the positions.
    if (header_.unit[x].empty() && header_.unit[y].empty() && header_.unit[z].empty())
      radius_unit_ = std::exchange(table_.file_units.stated.length, std::nullopt);
  }

  void apply_units() {
    if (!header_.note.empty()) read_note(table_, header_.note, where_);
    UnitSizes& stated = table_.file_units.stated;
    if (!table_.units) {
      Structure titled;
      state_unit_system(titled, unit_system_in(titles_));
      if (stated == UnitSizes{}) table_.units = titled.units;
      if (!table_.units) fill_in(stated, titled.units ? sizes_of(*titled.units) : titled.file_units.stated);
      if (header_.unit[charge].empty()) table_.file_units.charge = titled.file_units.charge;
    }
    if (!table_.units) {
      fill_in(stated, horizons_units_in(titles_));
      doubt_unstated_units();
    }
    convert_stated_units(table_, units_);
    if (!radius_unit_) return;
    const std::optional<UnitSystem> system = table_.units ? table_.units : units_;
    const double length = (system ? sizes_of(*system).length : std::nullopt).value_or(*radius_unit_);
    for (double& value : table_.radius) value *= *radius_unit_ / length;
  }

  static void fill_in(UnitSizes& sizes, const UnitSizes& more) {
    if (!sizes.length) sizes.length = more.length;
    if (!sizes.velocity) sizes.velocity = more.velocity;
    if (!sizes.mass) sizes.mass = more.mass;
  }

  /// A column with no unit is in the deck's, unless something shows that the table has others.
  void doubt_unstated_units() {
    const UnitSizes& stated = table_.file_units.stated;
    const bool is_from_horizons = std::ranges::any_of(
        header_.names, [](const std::string& name) { return bare_column_name(name) == "jdtdb"; });
    const std::string horizons =
        where_ + ": a table from JPL Horizons is in au and au/day, or else km and km/s";
    if (is_from_horizons && !stated.length) table_.add_doubt({Doubt::Answer::units, horizons});
    if (is_from_horizons && !stated.velocity)
      table_.add_doubt({Doubt::Answer::velocity_unit, horizons + ", and the velocities' unit is not stated"});
    doubt_mentioned_units(table_, titles_, units_, where_);
    if (stated == UnitSizes{}) return;
    const UnitSizes deck = sizes_of(units_.value_or(usual_system_for(stated)));
    const auto differs = [](std::optional<double> a, std::optional<double> b) {
      return a && b && !is_same_unit(*a, *b);
    };
    if (!differs(stated.length, deck.length) && !differs(stated.velocity, deck.velocity) &&
        !differs(stated.mass, deck.mass))
      return;
    const auto doubt_if = [&](bool is_unstated, Doubt::Answer answer, const char* what) {
      if (is_unstated)
        table_.add_doubt(
            {answer, fmt::format("{}: other columns state their units, but the {} do not", where_, what)});
    };
    doubt_if(!stated.length, Doubt::Answer::units, "positions");
    doubt_if(has(vx) && !stated.velocity, Doubt::Answer::velocity_unit, "velocities");
    doubt_if(has(mass) && !stated.mass, Doubt::Answer::units, "masses");
  }

  /// A run goes on without a column, unless it may hold what the table otherwise lacks.
  void account_for_other_columns() {
    for (size_t index = 0; index < others_.size(); ++index) {
      const std::string& heading = header_.names[header_.unknown_places[index]];
      const std::string name = bare_column_name(heading);
      const auto doubt = [&](Doubt::Answer answer, std::string_view reason) {
        table_.add_doubt({answer,
                          fmt::format("{}: the column {} is ignored, but {}", where_, shown(heading), reason),
                          heading});
      };
      if (!has(vx) && may_name_a_velocity(name)) {
        doubt(Doubt::Answer::ignore_or_velocities, "may hold velocities, whose columns are vx, vy and vz");
      } else if (!has(mass) && may_name_a_mass(name)) {
        doubt(Doubt::Answer::ignore, "may hold masses, whose column is m");
      } else if (!has(charge) && name.find("charge") != std::string::npos) {
        doubt(Doubt::Answer::ignore, "may hold charges, whose column is charge");
      } else if (!has(type) && (name == "species" || name == "element" || name == "symbol")) {
        doubt(Doubt::Answer::ignore, "may hold types, whose column is type");
      } else if (others_[index].varies && may_name_a_time(name)) {
        doubt(Doubt::Answer::ignore, "shows that the rows are not all of one moment");
      } else {
        table_.warnings.push_back(fmt::format("{}: the column {} is ignored; {}", where_, shown(heading),
                                              suggestion(heading, TableHeader::column_names())));
      }
    }
  }

  std::string& field(Column column) { return fields_[header_.place[column].value()]; }

  double real(Column column) {
    mark_.normalize(field(column), header_.delimiter, lines_);
    return lines_.real(field(column), TableHeader::column_names()[column]) * factor_[column];
  }

  /// A column that is not all numbers is dropped.
  void read_other_fields() {
    for (size_t index = 0; index < others_.size(); ++index) {
      std::string& text = fields_[header_.unknown_places[index]];
      if (rank_rows_.count() == 0) others_[index].first_text = text;
      others_[index].varies |= text != others_[index].first_text;
      if (header_.delimiter != ',') std::ranges::replace(text, ',', '.');
      const bool is_gap = text.empty() || same_name(text, "nan");
      if (const std::optional<double> value = is_gap ? std::nan("") : parse_real(text))
        table_.other_fields[index].second.push_back(*value);
    }
  }

  void read_row() {
    const auto append_size = [&](auto& values, auto value, Column column) {
      if (value < 0) lines_.fail(TableHeader::column_names()[column] + " must not be negative");
      values.push_back(value);
    };
    table_.position.push_back({real(x), real(y), real(z)});
    if (has(vx)) table_.velocity.push_back({real(vx), real(vy), real(vz)});
    if (has(mass)) append_size(table_.mass, real(mass), mass);
    if (has(radius)) append_size(table_.radius, real(radius), radius);
    if (has(charge)) table_.charge.push_back(real(charge));
    if (has(id)) append_size(table_.id, lines_.integer(field(id), "id"), id);
    if (has(molecule)) append_size(table_.molecule, lines_.integer(field(molecule), "molecule"), molecule);
    if (has(type)) table_.label.push_back(labels_(text_of_field(field(type)), lines_));
    read_other_fields();
  }

  LineReader& lines_;
  std::optional<UnitSystem> units_;
  TableHeader header_;
  bool has_elements_ = false;
  std::string header_text_, titles_, where_;
  std::array<double, column_count> factor_{};
  std::optional<double> radius_unit_;  ///< Set only if the positions have no unit.
  std::vector<Other> others_;
  Structure table_;
  LabelIndex labels_{table_};
  std::vector<std::string> fields_;
  RankRows rank_rows_{lines_, table_};
  DecimalMark mark_;
};

}  // namespace

Structure read_csv_table(LineReader& lines, std::optional<UnitSystem> units) {
  return TableReader(lines, units).read();
}

}  // namespace mote
