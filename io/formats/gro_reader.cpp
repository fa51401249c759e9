#include <fmt/format.h>

#include <algorithm>

#include "io/formats/cell.hpp"
#include "io/formats/gro.hpp"
#include "io/formats/particle_rows.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

/// A row starts with a residue's number and name, and an atom's name and number, each this wide.
constexpr size_t gro_name_width = 5;
constexpr size_t gro_first_value = 4 * gro_name_width;

struct GroHeader {
  std::string title;
  RowCount count;
};

GroHeader read_gro_header(LineReader& lines) {
  GroHeader header{std::string(trim(lines.line()))};
  // After a blank title, what was taken for the title is the count.
  const bool may_be_count = parse_integer(header.title).has_value();
  if (!next_filled_line(lines)) lines.fail("the file ends before the number of atoms");
  header.count.is_on_first = may_be_count && !parse_integer(trim(lines.line()));
  header.count.rows =
      header.count.is_on_first ? parse_integer(header.title).value() : read_particle_count(lines);
  return header;
}

void move_to_gro_box(LineReader& lines) {
  if (!next_filled_line(lines)) lines.fail("the file ends before the box");
}

std::string_view value_in_gro_title(std::string_view title, std::string_view key) {
  std::vector<std::string_view> words;
  split_words(title, words);
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with(key)) continue;
    return words[i] == key && i + 1 < words.size() ? words[i + 1] : words[i].substr(key.size());
  }
  return "";
}

/// Zero where the name could mean two elements: CA is calcium as a residue of its own, and else may be
/// carbon.
double mass_of_gro_atom(std::string_view name, std::string_view residue) {
  name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
  const std::string_view letters = name.substr(0, name.find_first_of("0123456789+-'*"));
  const std::optional<Element> whole = element_in_any_case(letters);
  if (whole && (letters.size() == 1 || same_name(name, residue) || element_named(letters)))
    return whole->mass;
  const bool is_organic = letters.find_first_of("HCNOPS") == 0 && !element_in_any_case(letters.substr(0, 2));
  return is_organic ? element_named(letters.substr(0, 1)).value().mass : 0;
}

class GroReader {
 public:
  GroReader(LineReader& lines, std::optional<UnitSystem> units)
      : lines_(lines), units_(units), scales_(units ? GroScales::in(*units) : GroScales{}) {}

  Structure read() {
    const GroHeader header = read_gro_header(lines_);
    for_each_row(lines_, header.count, [&] { read_row(); });
    move_to_gro_box(lines_);
    read_box();
    frame_.step = parse_integer(value_in_gro_title(header.title, "step="));
    frame_.time = parse_real(value_in_gro_title(header.title, "t="));
    if (frame_.time) *frame_.time *= scales_.time;
    if (units_ && !units_of(*units_).si) {
      frame_.warnings.push_back(lines_.name() +
                                " is in nm and ps; in reduced units its numbers are taken as they are");
    }
    if (has_velocities_) frame_.units = units_;
    for (TypeLabel& label : frame_.labels) {
      if (label.mass == 0 || !is_atomic(units_.value_or(UnitSystem::metal))) label.mass.reset();
    }
    sort_labels(frame_);
    return std::move(frame_);
  }

 private:
  /// The values may have any width, which is the distance between their decimal points.
  void measure_first_row(std::string_view row) {
    const size_t first = row.find('.', gro_first_value);
    const size_t second = first == std::string_view::npos ? first : row.find('.', first + 1);
    if (second == std::string_view::npos || first >= gro_first_value + (second - first)) fail_row();
    width_ = second - first;
    has_velocities_ = row.size() > gro_first_value + 3 * width_;
  }

  [[noreturn]] void fail_row() const {
    lines_.fail(
        "an atom's row needs fixed columns: four of 5 characters, then three or six of equal width, like the "
        "first row's");
  }

  Vec3d vector_at(std::string_view row, size_t first, std::string_view what) const {
    Vec3d vector;
    for (int axis = 0; axis < 3; ++axis) {
      vector[axis] = lines_.real(trim(row.substr(gro_first_value + (first + axis) * width_, width_)), what);
    }
    return vector;
  }

  void read_row() {
    const std::string_view row = lines_.line().substr(0, lines_.line().find_last_not_of(" \t") + 1);
    if (width_ == 0) measure_first_row(row);
    if (row.size() != gro_first_value + (has_velocities_ ? 6 : 3) * width_) fail_row();
    frame_.position.push_back(vector_at(row, 0, "a coordinate") * scales_.length);
    if (has_velocities_)
      frame_.velocity.push_back(vector_at(row, 3, "a velocity") * (scales_.length / scales_.time));
    // Residue and atom numbers wrap after 99,999, so both are counted instead.
    const bool is_new_residue = row.substr(0, 2 * gro_name_width) != residue_;
    if (is_new_residue) residue_ = row.substr(0, 2 * gro_name_width);
    frame_.molecule.push_back(residues_ += is_new_residue ? 1 : 0);
    const std::string_view name = trim(row.substr(2 * gro_name_width, gro_name_width));
    frame_.label.push_back(labels_(name, lines_));
    weigh(frame_.label.back(), name, trim(row.substr(gro_name_width, gro_name_width)));
    sieve_.sift_last();
  }

  void weigh(int32_t label, std::string_view name, std::string_view residue) {
    last_residues_.resize(frame_.labels.size());
    std::optional<double>& known = frame_.labels[label].mass;
    if (known && last_residues_[label] == residue) return;
    last_residues_[label] = residue;
    const double guess = mass_of_gro_atom(name, residue);
    known = known.value_or(guess) == guess ? guess : 0;
  }

  void read_box() {
    std::vector<std::string_view> words;
    split_words(lines_.line(), words);
    if (words.size() != 3 && words.size() != 9) {
      lines_.fail(fmt::format("expected the box, as 3 or 9 numbers, after {} atoms", sieve_.rows()));
    }
    std::array<double, 9> v{};
    for (size_t i = 0; i < words.size(); ++i) v[i] = lines_.real(words[i], "the box") * scales_.length;
    const std::string where = fmt::format("{}:{}", lines_.name(), lines_.number());
    if (v == std::array<double, 9>{}) return;
    adopt_cell(frame_, {{Vec3d{v[0], v[3], v[4]}, Vec3d{v[5], v[1], v[6]}, Vec3d{v[7], v[8], v[2]}}}, where);
  }

  LineReader& lines_;
  std::optional<UnitSystem> units_;
  GroScales scales_;
  Structure frame_;
  LabelIndex labels_{frame_};
  RowSieve sieve_{lines_, frame_};
  int64_t residues_ = 0;
  size_t width_ = 0;
  bool has_velocities_ = false;
  std::string residue_;
  std::vector<std::string> last_residues_;  ///< For each type.
};

}  // namespace

FrameOutline skip_gro_frame(LineReader& lines) {
  for_each_row(lines, read_gro_header(lines).count, [] {});
  move_to_gro_box(lines);
  return {};
}

Structure read_gro_frame(LineReader& lines, std::optional<UnitSystem> units) {
  return GroReader(lines, units).read();
}

}  // namespace mote
