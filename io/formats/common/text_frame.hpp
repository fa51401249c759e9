// What the formats that hold one text frame after another have in common.
#pragma once

#include <functional>
#include <span>

#include "io/support/output_file.hpp"
#include "sim/base/units.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// A frame to write. Whatever is empty here, in the state or in the system gets no column. The system may
/// be one piece of a larger one, and then only the first has a header.
struct TextFrame {
  const System& system;
  const State& state;
  std::optional<UnitSystem> units;
  std::span<const Vec3d> velocity, force;
  bool is_single = false;     ///< Writes only the digits of a float.
  std::optional<Box> bounds;  ///< Of all the pieces, where a format needs a box and they have none.

  bool is_first() const { return system.id_range.first == 0; }
};

/// Types that have no particles do not count.
bool names_are_elements(const System& system, std::optional<UnitSystem> units);

/// Collects columns, whose values must outlive it, and writes them row by row.
class RowWriter {
 public:
  explicit RowWriter(const TextFrame& frame) : system_(frame.system), is_single_(frame.is_single) {}

  /// Each of these adds `heading` to the headings, unless there are no values.
  void add_by_type(std::string_view heading, std::span<const std::string> texts);
  void add(std::string_view heading, std::span<const int64_t> values);
  void add(std::string_view heading, std::span<const double> values);
  /// The text is that of the values times a power of ten.
  void add(std::string_view heading, std::span<const Vec3d> values, int power = 0);
  void add(std::string_view heading, std::span<const Vec3i> values);

  const std::vector<std::string>& headings() const { return headings_; }
  void write(OutputFile& file) const;

 private:
  using Append = std::function<void(std::string&, int32_t)>;

  void add_column(std::string_view heading, bool is_empty, Append append);

  const System& system_;
  bool is_single_;
  std::vector<std::string> headings_;
  std::vector<Append> columns_;
};

}  // namespace mote
