#include "io/formats/common/text_frame.hpp"

#include <array>
#include <charconv>

#include "sim/base/elements.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

/// Appends the shortest digits that read back exactly, and a blank.
template <class Number>
void append_row_value(std::string& row, Number value) {
  std::array<char, 32> digits{};
  row.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  row += ' ';
}

void append_row_real(std::string& row, double value, bool is_single) {
  if (is_single) return append_row_value(row, static_cast<float>(value));
  append_row_value(row, value);
}

}  // namespace

bool names_are_elements(const System& system, std::optional<UnitSystem> units) {
  const std::vector<int64_t> counts = system.type_counts();
  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0 && !element_named(system.type_names[index])) return false;
  }
  return is_atomic(units.value_or(UnitSystem::metal));
}

void RowWriter::add_column(std::string_view heading, bool is_empty, Append append) {
  if (is_empty && system_.size() > 0) return;
  headings_.emplace_back(heading);
  columns_.push_back(std::move(append));
}

void RowWriter::add_by_type(std::string_view heading, std::span<const std::string> texts) {
  add_column(heading, texts.empty(),
             [this, texts](std::string& row, int32_t i) { (row += texts[system_.type[i]]) += ' '; });
}

void RowWriter::add(std::string_view heading, std::span<const int64_t> values) {
  add_column(heading, values.empty(),
             [values](std::string& row, int32_t i) { append_row_value(row, values[i]); });
}

void RowWriter::add(std::string_view heading, std::span<const double> values) {
  add_column(heading, values.empty(),
             [this, values](std::string& row, int32_t i) { append_row_real(row, values[i], is_single_); });
}

void RowWriter::add(std::string_view heading, std::span<const Vec3d> values, int power) {
  add_column(heading, values.empty(), [this, values, power](std::string& row, int32_t i) {
    for (int axis = 0; axis < 3; ++axis) {
      const size_t start = row.size();
      append_row_real(row, values[i][axis], is_single_);
      if (power == 0) continue;
      const size_t length = row.size() - 1 - start;
      row.replace(start, length, times_power_of_ten(std::string_view(row).substr(start, length), power));
    }
  });
}

void RowWriter::add(std::string_view heading, std::span<const Vec3i> values) {
  add_column(heading, values.empty(), [values](std::string& row, int32_t i) {
    for (int axis = 0; axis < 3; ++axis) append_row_value(row, values[i][axis]);
  });
}

void RowWriter::write(OutputFile& file) const {
  std::string row;
  for (int32_t i = 0; i < system_.size(); ++i) {
    row.clear();
    for (const Append& append : columns_) append(row, i);
    row.back() = '\n';
    file.write(row);
  }
}

}  // namespace mote
