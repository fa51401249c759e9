#include "io/formats/table/element_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "io/formats/common/stated_units.hpp"
#include "io/formats/table/csv_header.hpp"
#include "sim/base/names.hpp"
#include "sim/base/orbital_elements.hpp"
#include "sim/base/rotation.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

enum class OrbitField : size_t {
  axis,
  pericentre,
  e,
  inclination,
  node,
  argument,
  mean_anomaly,
  true_anomaly,
  pericentre_date,
  epoch,
  mean_motion,
  mass,
  gm,
  radius,
  diameter,
  count
};

constexpr double day = 86400;
constexpr double modified_julian_zero = 2400000.5;

struct ElementColumn {
  size_t place = 0;
  std::string name, unit;
};

using ElementColumns = std::map<OrbitField, ElementColumn>;

/// The names are Mote's own, then the small-body database's, then those of Horizons.
std::optional<OrbitField> element_named_by(const std::string& name) {
  using enum OrbitField;
  static const std::map<std::string, OrbitField> names = {{"a", axis},
                                                          {"pericentre", pericentre},
                                                          {"q", pericentre},
                                                          {"qr", pericentre},
                                                          {"e", e},
                                                          {"ec", e},
                                                          {"inclination", inclination},
                                                          {"i", inclination},
                                                          {"in", inclination},
                                                          {"inc", inclination},
                                                          {"incl", inclination},
                                                          {"node", node},
                                                          {"om", node},
                                                          {"argument", argument},
                                                          {"w", argument},
                                                          {"peri", argument},
                                                          {"mean_anomaly", mean_anomaly},
                                                          {"ma", mean_anomaly},
                                                          {"true_anomaly", true_anomaly},
                                                          {"ta", true_anomaly},
                                                          {"tp", pericentre_date},
                                                          {"epoch", epoch},
                                                          {"epoch_mjd", epoch},
                                                          {"epoch.mjd", epoch},
                                                          {"jdtdb", epoch},
                                                          {"n", mean_motion},
                                                          {"mass", mass},
                                                          {"m", mass},
                                                          {"gm", gm},
                                                          {"radius", radius},
                                                          {"diameter", diameter}};
  const auto found = names.find(name);
  return found != names.end() ? std::optional(found->second) : std::nullopt;
}

ElementColumns columns_among(std::span<const std::string> headings, std::string* repeated = nullptr) {
  ElementColumns columns;
  for (size_t place = 0; place < headings.size(); ++place) {
    const std::string_view heading = headings[place];
    const size_t bracket = std::min(heading.find_first_of("(["), heading.size());
    const ElementColumn column{place, lowercase(trim(heading.substr(0, bracket))),
                               std::string(without_brackets(heading.substr(bracket)))};
    const std::optional<OrbitField> element = element_named_by(column.name);
    if (element && !columns.emplace(*element, column).second && element != OrbitField::epoch &&
        repeated != nullptr)
      *repeated = column.name;
  }
  // Only a known unit tells mass_kg from mass_error.
  for (size_t place = 0; place < headings.size(); ++place) {
    const size_t joint = headings[place].rfind('_');
    if (joint == std::string::npos) continue;
    const ElementColumn column{place, lowercase(trim(headings[place].substr(0, joint))),
                               headings[place].substr(joint + 1)};
    const std::optional<OrbitField> element = element_named_by(column.name);
    if (element &&
        (same_name(column.unit, "deg") || same_name(column.unit, "rad") ||
         unit_in_file(column.unit, element == OrbitField::mass ? dimensions::mass : dimensions::length)))
      columns.emplace(*element, column);
  }
  return columns;
}

/// Returns the delimiter, if the line is a header.
std::optional<char> split_header(std::string_view line, std::vector<std::string>& headings) {
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    split_fields(with_plain_spaces(without_comment_mark(line)), delimiter, headings);
    const ElementColumns columns = columns_among(headings);
    const bool is_prose = delimiter == ' ' && 2 * columns.size() <= headings.size();
    if (columns.contains(OrbitField::e) &&
        (columns.contains(OrbitField::axis) || columns.contains(OrbitField::pericentre)) && !is_prose)
      return delimiter;
  }
  return std::nullopt;
}

class ElementReader {
 public:
  ElementReader(LineReader& lines, std::string_view titles, std::optional<UnitSystem> units)
      : lines_(lines),
        titles_(titles),
        units_(units_of(units.value_or(UnitSystem::solar))),
        horizons_(horizons_units_in(titles)) {
    table_.units = units.value_or(UnitSystem::solar);
    const std::string text = lowercase(titles);
    const size_t center = std::min(text.find("center body name"), text.size());
    orbits_.is_barycentric =
        text.substr(center, text.find('\n', center) - center).find("barycenter") != std::string::npos;
    orbits_.gm = units_.si ? units_.gravitational_constant.value_or(1) * si::solar_mass / units_.si->mass : 1;
    orbits_.day = units_.si ? day / units_.si->time : 0;
  }

  Structure read() {
    std::vector<std::string> headings;
    const std::optional<char> delimiter = split_header(lines_.line(), headings);
    delimiter ? read_rows(headings, *delimiter) : read_labelled();
    if (table_.size() == 0) lines_.fail("the table has no rows");
    if (std::ranges::max(table_.radius) == 0) table_.radius.clear();
    table_.orbits = std::move(orbits_);
    return std::move(table_);
  }

 private:
  using enum OrbitField;

  bool has(OrbitField element) const { return columns_.contains(element); }

  void take_headings(std::span<const std::string> headings) {
    std::string repeated;
    columns_ = columns_among(headings, &repeated);
    if (!repeated.empty())
      lines_.fail(
          fmt::format("the column {} repeats another, since letter case does not count", shown(repeated)));
    // Tables in the style of the Minor Planet Center call the mean anomaly M.
    if (has(mass) && columns_[mass].name == "m" && !has(mean_anomaly) && !has(true_anomaly))
      lines_.fail("the column m may be a mass or a mean anomaly; call it mass or ma");
    std::vector<const char*> missing;
    for (const auto& [element, names] : {std::pair{inclination, "inclination, i or IN"},
                                         {node, "node or om"},
                                         {argument, "argument or w"}}) {
      if (!has(element)) missing.push_back(names);
    }
    if (!has(mean_anomaly) && !has(true_anomaly) && !has(pericentre_date))
      missing.push_back("mean_anomaly or ma, true_anomaly or TA, or tp");
    if (!missing.empty())
      lines_.fail(
          fmt::format("a table of orbital elements needs the column {}", fmt::join(missing, "; and ")));
    is_from_horizons_ = columns_[e].name == "ec";
    for (const std::string& heading : headings) {
      if (has(mass) || has(gm) || !may_name_a_mass(bare_column_name(heading))) continue;
      table_.add_doubt(
          {Doubt::Answer::ignore,
           fmt::format("{}: the column {} is ignored, but may hold masses, whose column is like mass (Mjup)",
                       lines_.name(), shown(heading)),
           heading});
    }
  }

  bool take_row_of_units(size_t width, char delimiter) {
    const ElementColumn& size = columns_.at(has(axis) ? axis : pericentre);
    if (!split_fields(with_plain_spaces(without_comment_mark(lines_.line())), delimiter, fields_) ||
        fields_.size() <= size.place || 2 * fields_.size() <= width ||
        !names_a_length_unit(fields_[size.place]))
      return false;
    if (fields_.size() != width)
      lines_.fail("the row of units needs a field for each column; write - where there is none");
    for (auto& [element, column] : columns_) {
      const std::string_view unit = without_brackets(fields_[column.place]);
      if (column.unit.empty() && unit != "-") column.unit = unit;
    }
    return true;
  }

  /// A part's `units` cannot settle such a doubt, since it has none for an angle.
  void check_titles_suit(OrbitField element, const ElementColumn& column) const {
    if (!column.unit.empty() || is_from_horizons_) return;
    MentionedUnits found;
    if (is_angle(element)) found = angle_units_mentioned_in(titles_);
    if (units_.si && element == mass)
      found = units_mentioned_in(titles_, dimensions::mass, units_.si->mass, table_.units.value());
    if (units_.si && (element == axis || element == pericentre))
      found = units_mentioned_in(titles_, dimensions::length, usual_length().value_or(units_.si->length),
                                 table_.units.value());
    // Where a title names both, the other is that of another column.
    if (found.other && !found.has_expected)
      lines_.fail(fmt::format(
          "the file speaks of {}, so the heading {} needs its unit in brackets, as in a (au) or i (rad)",
          shown(*found.other), shown(column.name)));
  }

  static bool is_angle(OrbitField element) { return element >= inclination && element <= true_anomaly; }

  void measure_units() {
    for (const auto& [element, column] : columns_) {
      check_titles_suit(element, column);
      factors_.at(static_cast<size_t>(element)) = factor_of(element, column);
    }
  }

  double stated_size(const ElementColumn& column, Dimension dimension) const {
    const std::optional<double> size = unit_in_file(column.unit, dimension);
    if (!size)
      lines_.fail(
          fmt::format("the unit {} of the column {} is not known", shown(column.unit), shown(column.name)));
    return *size;
  }

  /// Returns the size in SI of the lengths that state no unit, or nothing if they are the deck's.
  std::optional<double> usual_length() const {
    if (is_from_horizons_ && !horizons_.length)
      lines_.fail(
          "a table from JPL Horizons is in au or in km, and its line 'Output units' is missing; write the "
          "unit in the heading, as A (au)");
    if (is_from_horizons_) return horizons_.length;
    return columns_.at(node).name == "om" ? std::optional(si::astronomical_unit) : std::nullopt;
  }

  /// Returns what brings a column to the deck's units, to radians or to days.
  double factor_of(OrbitField element, const ElementColumn& column) const {
    const auto in_deck = [&](std::optional<double> size, double SiScales::*scale) {
      return size && units_.si ? *size / (*units_.si).*scale : 1;
    };
    const bool is_stated = !column.unit.empty();
    if (element == axis || element == pericentre)
      return in_deck(is_stated ? stated_size(column, dimensions::length) : usual_length(), &SiScales::length);
    if (element == radius || element == diameter) {
      const bool is_km = element == diameter && columns_.at(node).name == "om";
      if ((is_stated || is_km) && !units_.si) return 0;
      if (is_stated) return in_deck(stated_size(column, dimensions::length), &SiScales::length);
      return is_km ? in_deck(1e3, &SiScales::length) : 1;
    }
    if (element == mass && is_stated) return in_deck(stated_size(column, dimensions::mass), &SiScales::mass);
    if (element == gm && is_stated && !lowercase(column.unit).starts_with("km"))
      lines_.fail(fmt::format("the column GM must be in km^3/s^2, not {}", shown(column.unit)));
    if (element == gm)
      return 1e9 / si::gravitational_constant / (units_.si ? units_.si->mass : si::solar_mass);
    if (element == mean_motion)
      return radians_of(1) * (is_from_horizons_ && horizons_.length == 1e3 ? day : 1);
    return is_angle(element) ? radians_in(column) : 1;
  }

  double radians_in(const ElementColumn& column) const {
    const std::string unit = lowercase(column.unit);
    if (!unit.empty() && !unit.starts_with("deg") && !unit.starts_with("rad") && unit != "°")
      lines_.fail(
          fmt::format("the column {} must be in deg or rad, not {}", shown(column.name), shown(column.unit)));
    return unit.starts_with("rad") ? 1 : radians_of(1);
  }

  void read_rows(std::span<const std::string> headings, char delimiter) {
    take_headings(headings);
    while (lines_.next() && trim(lines_.line()) != "$$EOE") {
      const std::string_view line = trim(lines_.line());
      if (table_.size() == 0 && take_row_of_units(headings.size(), delimiter)) continue;
      if (table_.size() == 0 && line.starts_with('#')) (titles_ += line) += '\n';
      if (is_blank_row(line) || line == "$$SOE" ||
          line.find_first_not_of("*-= \t|") == std::string_view::npos)
        continue;
      if (!split_fields(lines_.line(), delimiter, fields_)) lines_.fail("a quote is not closed");
      while (fields_.size() > headings.size() && fields_.back().empty()) fields_.pop_back();
      while (fields_.size() < headings.size() && headings[fields_.size()].empty()) fields_.emplace_back();
      if (fields_.size() != headings.size())
        lines_.fail(
            fmt::format("the row has {} fields, but the header has {}", fields_.size(), headings.size()));
      for (const auto& [element, column] : columns_)
        mark_.normalize(fields_[column.place], delimiter, lines_);
      add_body();
    }
  }

  /// By default Horizons writes a date, and then lines such as "EC= 7.9E-02 QR= 2.5E+00".
  void read_labelled() {
    std::vector<std::string> headings;
    std::vector<std::string_view> words;
    while (true) {
      if (!lines_.next()) lines_.fail("the file ends before $$EOE");
      if (trim(lines_.line()) == "$$EOE") break;
      std::string line(lines_.line());
      std::ranges::replace(line, '=', ' ');
      split_words(line, words);
      if (words.empty()) continue;
      if (parse_real(words[0])) words = {"jdtdb", words[0]};
      if (words[0] == "jdtdb" && !headings.empty()) lines_.fail(one_body);
      for (size_t k = 0; k + 1 < words.size(); k += 2) {
        headings.emplace_back(words[k]);
        fields_.emplace_back(words[k + 1]);
      }
    }
    if (!columns_among(headings).contains(e))
      lines_.fail("this page of Horizons has no elements. For its vectors, ask for the CSV format");
    take_headings(headings);
    add_body();
  }

  /// The database leaves a field empty where it knows no value.
  std::optional<double> value_of(OrbitField element) const {
    if (!has(element) || fields_[columns_.at(element).place].empty()) return std::nullopt;
    const ElementColumn& column = columns_.at(element);
    return lines_.real(fields_[column.place], column.name) * factors_.at(static_cast<size_t>(element));
  }

  double needed(OrbitField element) const {
    const std::optional<double> value = value_of(element);
    if (!value) lines_.fail(fmt::format("the field {} is empty", shown(columns_.at(element).name)));
    return *value;
  }

  /// Returns the anomaly, and the date at which the body has it.
  std::pair<double, double> place_in_orbit(double eccentricity, double date) const {
    if (const std::optional<double> anomaly = value_of(true_anomaly)) return {*anomaly, date};
    const std::optional<double> mean = eccentricity != 1 ? value_of(mean_anomaly) : std::nullopt;
    // Near a parabola, a mean anomaly has too few digits.
    if (const std::optional<double> passage = value_of(pericentre_date);
        passage && (!mean || eccentricity > 0.99))
      return {0, *passage};
    if (!mean) lines_.fail("the row has no anomaly that its orbit can use, and no time of pericentre");
    return {true_anomaly_of(*mean, eccentricity), date};
  }

  void add_body() {
    if (table_.size() == 0) measure_units();
    const double eccentricity = needed(e);
    const std::optional<double> size = value_of(axis);
    const std::optional<double> closest = value_of(pericentre);
    // Each form has more digits where the other is ill-conditioned.
    const double distance = closest && (!size || eccentricity > 0.5)
                                ? *closest
                                : needed(has(axis) ? axis : pericentre) * (1 - eccentricity);
    if (eccentricity < 0 || !(distance > 0))
      lines_.fail("an orbit needs an e of at least 0, and a pericentre above 0. A hyperbola's a is negative");
    double date = value_of(epoch).value_or(NAN);
    if (date < 1e6 && (columns_[epoch].name.ends_with("mjd") || has(pericentre_date)))
      date += modified_julian_zero;
    if (is_from_horizons_ && !orbits_.epochs.empty() && date != orbits_.epochs.back() && !std::isnan(date))
      lines_.fail(one_body);
    const auto [anomaly, when] = place_in_orbit(eccentricity, date);
    if (!(1 + eccentricity * std::cos(anomaly) > 0)) lines_.fail("the orbit never reaches this true anomaly");
    const RelativeState state = state_of(
        {distance, eccentricity, needed(inclination), needed(node), needed(argument), anomaly}, orbits_.gm);
    table_.position.push_back(state.position);
    table_.velocity.push_back(state.velocity);
    table_.mass.push_back(value_of(mass).value_or(value_of(gm).value_or(0)));
    table_.radius.push_back(value_of(radius).value_or(value_of(diameter).value_or(0) / 2));
    if (table_.mass.back() < 0 || table_.radius.back() < 0)
      lines_.fail("a mass or a size must not be negative");
    orbits_.epochs.push_back(date);
    orbits_.dates.push_back(when);
    const std::optional<double> rate = columns_.at(node).name == "om" ? value_of(mean_motion) : std::nullopt;
    if (rate && size && orbits_.day > 0 && !orbits_.stated_gm && eccentricity < 0.9)
      orbits_.stated_gm = square(*rate / orbits_.day) * std::pow(*size, 3);
  }

  static constexpr const char* one_body =
      "Horizons lists one body at several times here; keep the one time that you want";

  LineReader& lines_;
  std::string titles_;
  const Units& units_;
  UnitSizes horizons_;
  bool is_from_horizons_ = false;
  ElementColumns columns_;
  std::array<double, static_cast<size_t>(OrbitField::count)> factors_{};
  std::vector<std::string> fields_;
  DecimalMark mark_;
  Structure table_;
  TableOrbits orbits_;
};

}  // namespace

bool begins_element_table(std::string_view line) {
  std::vector<std::string> headings;
  return trim(line) == "$$SOE" || split_header(line, headings);
}

Structure read_element_table(LineReader& lines, std::string_view titles, std::optional<UnitSystem> units) {
  return ElementReader(lines, titles, units).read();
}

}  // namespace mote
