// The particles at one time, as named columns of floats: all that a picture is made from.
#pragma once

#include <array>
#include <span>

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Every view frame has these columns. Positions are wrapped into the box, and types count from 0.
constexpr std::array<const char*, 5> basic_columns = {"x", "y", "z", "type", "mass"};

struct ViewFrame {
  std::optional<int64_t> step;
  std::optional<double> time;
  std::optional<Box> box;
  Vec3d origin;  ///< Positions are relative to this, so that floats serve far from zero too.
  std::vector<std::string> type_names;
  int32_t stride = 1;  ///< The columns hold one particle in this many.
  Named<std::vector<float>> columns;
  std::vector<int32_t> bonds;  ///< Two rows of the columns for each.
  // Selections read these three, by row. Each may be empty.
  AtomNames names;
  std::vector<int64_t> id, molecule;

  size_t size() const { return columns.front().second.size(); }
  /// The column is empty if there is none of this name.
  std::span<const float> column(std::string_view name) const;
  std::vector<std::string> column_names() const;
  /// What to add to a column to get its true values.
  double offset_of(std::string_view name) const;
};

/// The frame has every field that the structure has.
ViewFrame view_frame_of(const Structure& structure);
/// The frame has the basic columns, and `with_fields` adds the velocities and ids.
ViewFrame view_frame_of(const System& system, bool with_fields = false);

/// Gives a frame that has a row for each tag the system's bonds, names, ids and molecules.
void label_rows(ViewFrame& view_frame, const System& system);

/// A point among the particles, whatever their outliers.
Vec3d middle_of(const std::optional<Box>& box, std::span<const Vec3d> positions);

}  // namespace mote
