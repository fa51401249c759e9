// Reading the rows of a text file that has a particle on each.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

constexpr size_t max_row_values = 4096;

/// Splits text at blanks and at any of the `separators`. Rows use split_words(), which copies nothing.
std::vector<std::string> words_in(std::string_view text, std::string_view separators = "");

/// Moves to the next line that is not blank, and returns false at the end of the input.
bool next_filled_line(LineReader& lines);
/// The count must be all that the present line holds.
int64_t read_particle_count(const LineReader& lines);
int32_t read_image_flag(const LineReader& lines, std::string_view word);

struct RowCount {
  int64_t rows = 0;
  bool is_on_first = false;  ///< Whether reading the header has already reached the first row.
};

/// Calls `visit` with the reader on each row in turn.
void for_each_row(LineReader& lines, RowCount count, const std::function<void()>& visit);

/// Orders the types by number and name, so that they do not depend on the order of the rows.
void sort_labels(Structure& structure);

/// Collects the types that a file mentions into its structure's labels.
class LabelIndex {
 public:
  explicit LabelIndex(Structure& structure) : labels_(structure.labels) {}

  /// Returns the label for a type as the present line spells it.
  int32_t operator()(std::string_view text, const LineReader& lines) {
    if (const auto known = index_.find(text); known != index_.end()) return known->second;
    if (labels_.size() == max_types) {
      lines.fail("there are more than " + std::to_string(max_types) + " types");
    }
    const std::optional<int64_t> number = parse_integer(text);
    if (!number && parse_real(text))
      lines.fail("a type must be a whole number or a name, not " + shown(text));
    const std::string spelling = number ? std::to_string(*number) : std::string(text);
    if (const auto known = index_.find(spelling); known != index_.end()) return known->second;
    try {
      labels_.push_back(parse_type_label(spelling));
    } catch (const InputError& error) {
      lines.fail(error.what());
    }
    return index_[spelling] = static_cast<int32_t>(labels_.size()) - 1;
  }

 private:
  std::vector<TypeLabel>& labels_;
  std::map<std::string, int32_t, std::less<>> index_;
};

/// Every rank parses and checks every row of a text file, and keeps only its share. Rows go by their ids if
/// they have any, so that a repeated id meets its twin on one rank.
class RankRows {
 public:
  RankRows(const LineReader& lines, Structure& structure) : lines_(lines), structure_(structure) {}

  /// Drops the row that was just appended if it is another rank's. Returns whether the row stays.
  bool keep_if_own() {
    const bool has_id = !structure_.id.empty();
    const int64_t row = rows_++;
    if (lines_.share().owns_id(has_id ? structure_.id.back() : row)) {
      if (has_id) id_lines_.push_back(lines_.number());
      if (!has_id && lines_.share().ranks > 1) structure_.row.push_back(row);
      return true;
    }
    const auto drop = [size = structure_.size()](auto& values) {
      if (values.size() == size) values.pop_back();
    };
    structure_.for_each_array(drop);
    drop(structure_.force);
    for (auto& field : structure_.other_fields) drop(field.second);
    return false;
  }

  /// The count includes the rows that other ranks keep.
  int64_t count() const { return rows_; }
  /// Throws InputError, with both lines, if an id is used twice.
  void check_ids() const;

 private:
  const LineReader& lines_;
  Structure& structure_;
  int64_t rows_ = 0;
  std::vector<int64_t> id_lines_;
};

/// Reads rows that have blanks between their values.
class ParticleRows {
 public:
  /// Columns go by a LAMMPS dump's names; one with an empty name is skipped, and one with any other name is
  /// kept for the viewer. Fails on the present line if they do not fit together.
  ParticleRows(LineReader& lines, const std::vector<std::string>& names, bool allows_more_values = false);

  /// Later reading multiplies the velocities by this power of ten.
  void set_velocity_power(int power) { velocity_power_ = power; }
  /// The mean includes the rows that other ranks keep, so that all ranks agree on it.
  double mean_speed() const {
    return speeds_ / static_cast<double>(std::max<int64_t>(rank_rows_.count(), 1));
  }
  bool has_more_values() const { return has_more_values_; }

  /// With `weighs_elements`, a type whose element is known gets its mass, unless the rows have masses.
  Structure read(RowCount count, bool weighs_elements);

 private:
  using Place = std::optional<size_t>;
  using Places = std::optional<std::array<size_t, 3>>;

  /// What the other columns say of a type.
  struct Aliases {
    std::string name, element;
  };

  void read_row();
  void read_type();
  void read_scalars();
  void read_other_fields();
  Vec3d vector_at(const Places& places, std::string_view what, int power = 0) const;
  void name_types(bool weighs_elements);
  std::optional<Element> element_of(const std::string& name, bool all_are_elements) const;

  LineReader& lines_;
  size_t width_;
  bool allows_more_values_;
  bool has_more_values_ = false;
  int velocity_power_ = 0;
  double speeds_ = 0;
  Place id_, type_, name_, element_, atomic_number_, mass_, charge_, molecule_, radius_;
  Places position_, velocity_, force_, image_;
  std::vector<size_t> other_places_;
  Structure frame_;
  LabelIndex labels_{frame_};
  std::vector<Aliases> aliases_;
  std::vector<std::string_view> words_;
  RankRows rank_rows_{lines_, frame_};
};

/// Returns this rank's run of the rows of a frame that every rank has read whole.
Structure share_of_rows(Structure frame, WorkShare share);

}  // namespace mote
