// Reading the rows of a text frame: a particle on each, with blanks between its values.
#pragma once

#include <array>
#include <functional>

#include "io/formats/common/label_index.hpp"
#include "io/formats/common/rank_rows.hpp"
#include "sim/base/elements.hpp"

namespace mote {

constexpr size_t max_row_values = 4096;

/// Moves to the next line that is not blank. False at the end of the input.
bool next_filled_line(LineReader& lines);
/// The number of particles, which must be all that the present line holds.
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

class ParticleRows {
 public:
  /// Columns go by a LAMMPS dump's names; one with an empty name is skipped, and one with any other name is
  /// kept for the viewer. Fails on the present line if they do not fit together.
  ParticleRows(LineReader& lines, const std::vector<std::string>& names, bool allows_more_values = false);

  /// Before reading: velocities are taken times this power of ten.
  void set_velocity_power(int power) { velocity_power_ = power; }
  /// Of every row that has been read, whichever rank has kept it.
  double mean_speed() const { return speeds_ / static_cast<double>(std::max<int64_t>(sieve_.rows(), 1)); }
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
  RowSieve sieve_{lines_, frame_};
};

}  // namespace mote
