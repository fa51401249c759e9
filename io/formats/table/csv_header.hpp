// The header of a table of particles: which column is which, and in what unit.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/text/quantity.hpp"

namespace mote {

struct TableHeader {
  enum Column { id, type, mass, x, y, z, vx, vy, vz, radius, charge, molecule, column_count };
  static const std::array<std::string, column_count>& column_names();
  /// A column that cannot have a unit has no dimension.
  static std::optional<Dimension> dimension_of(Column column);

  /// A line is a header if it names the columns x and y.
  static std::optional<TableHeader> in(std::string_view line);

  bool has(Column column) const { return place[column].has_value(); }

  char delimiter = ',';
  std::vector<std::string> names;  ///< As written.
  std::array<std::optional<size_t>, column_count> place;
  std::array<std::string, column_count> unit;  ///< As written, or empty.
  std::vector<size_t> unknown_places;
  std::string repeated;
  std::string note;  ///< The heading that holds Mote's run note.
  bool is_comment = false;
};

/// Drops the unit, and keeps only letters and digits, in lower case.
std::string bare_column_name(std::string_view heading);
/// Takes a bare name.
bool may_name_a_mass(const std::string& name);
/// numpy.savetxt writes a header as a comment.
std::string_view without_comment_mark(std::string_view line);
/// This tells a row of units from a row of numbers.
bool names_a_length_unit(std::string_view field);
/// Returns "au" for "(au)" or "[au]".
std::string_view without_brackets(std::string_view text);

}  // namespace mote
