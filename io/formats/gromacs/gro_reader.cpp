#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/gromacs/gro.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"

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
  GroHeader header{with_plain_spaces(trim(lines.line()))};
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

std::string value_in_gro_title(std::string_view title, std::string_view key) {
  const std::vector<std::string> words = words_in(title);
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with(key)) continue;
    return words[i] == key && i + 1 < words.size() ? words[i + 1] : words[i].substr(key.size());
  }
  return "";
}

/// The title lists masses as in "OW:15.9994/HW:1.008".
void weigh_by_gro_title(std::string_view listed, std::vector<TypeLabel>& labels) {
  const std::vector<std::string> entries = words_in(listed, "/");
  for (TypeLabel& label : labels) {
    const std::string start = (label.name.empty() ? std::to_string(label.number) : label.name) + ':';
    for (const std::string_view entry : entries) {
      if (entry.starts_with(start)) label.mass = parse_real(entry.substr(start.size()));
    }
    if (label.mass < 0) label.mass.reset();
  }
}

/// Returns HB for 1HB2, and NA for NA+.
std::string_view letters_of_atom(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
  return name.substr(0, name.find_first_of("0123456789+-'*"));
}

/// What a residue's names show of the model that it belongs to.
struct ResidueMakeUp {
  int64_t atoms = 0, hydrogens = 0, carbons = 0;
  int64_t polar_places = 0;  ///< How many hydrogens its other atoms could carry.

  void add(std::string_view letters, int64_t count) {
    atoms += count;
    if (letters.starts_with('H')) hydrogens += count;
    if (letters.starts_with('C') && !same_name(letters, "CL")) carbons += count;
    if (letters.find_first_of("NOS") == 0) polar_places += count * (letters.starts_with('N') ? 2 : 1);
  }
  bool has_atoms() const { return hydrogens > 0 && atoms > hydrogens; }
  /// United-atom models have hydrogens too, but only on polar atoms and on rings.
  bool has_bare_carbons() const { return hydrogens >= carbons && hydrogens > polar_places; }
};

std::optional<Element> element_of_gro_atom(std::string_view name, std::string_view residue,
                                           const ResidueMakeUp& make_up) {
  const std::string_view letters = letters_of_atom(name);
  if (letters == "OW" || letters == "HW") return element_named(letters.substr(0, 1));
  // This is the massless site of a water with four.
  if (letters == "OM") return std::nullopt;
  if (make_up.atoms == 1 && same_name(letters, letters_of_atom(residue))) {
    // One site may stand for a whole molecule.
    if (letters == "CO" || letters == "NO" || (letters.size() == 1 && name.ends_with('2')))
      return std::nullopt;
    // Single letters, like W, are the usual names of beads.
    if (letters.size() == 2 || is_unmistakable_symbol(letters)) return element_in_any_case(letters);
  }
  if (is_unmistakable_symbol(letters)) return element_named(letters);
  // CA may be a carbon or calcium, and Os an oxygen or osmium.
  const bool is_organic = letters.find_first_of("HCNOPS") == 0 &&
                          (letters.size() == 1 || !element_in_any_case(letters.substr(0, 2)));
  if (!is_organic || !make_up.has_atoms() || (letters.starts_with('C') && !make_up.has_bare_carbons()))
    return std::nullopt;
  return element_named(letters.substr(0, 1));
}

/// A .gro file has no masses, and its names may be those of atoms, of united atoms or of coarse beads. So a
/// type gets a mass only where its name, and the residues that it is in, leave one element for it.
class GroMasses {
 public:
  /// Call for each row in turn.
  void add_atom(int32_t label, std::string_view residue, bool starts_residue) {
    if (starts_residue) distinct_.insert(std::exchange(present_, Residue(std::string(residue), {})));
    ++present_.second[label];
  }

  void weigh(std::vector<TypeLabel>& labels) {
    distinct_.insert(present_);
    bool has_atoms = false;
    std::vector<bool> is_unclear(labels.size());
    for (const auto& [residue, counts] : distinct_) {
      ResidueMakeUp make_up;
      for (const auto& [label, count] : counts) make_up.add(letters_of_atom(labels[label].name), count);
      for (const auto& [label, count] : counts) {
        TypeLabel& type = labels[label];
        const std::optional<Element> element = element_of_gro_atom(type.name, residue, make_up);
        if (!element || type.mass.value_or(element->mass) != element->mass) is_unclear[label] = true;
        if (element) type.mass = element->mass;
        has_atoms |= make_up.has_atoms() || letters_of_atom(type.name) == "OW";
      }
    }
    // Among beads, even an ion's name stands for the ion with its water.
    const bool may_be_coarse = !has_atoms && std::ranges::count(is_unclear, true) > 0;
    for (size_t label = 0; label < labels.size(); ++label) {
      if (is_unclear[label] || may_be_coarse) labels[label].mass.reset();
    }
  }

 private:
  /// A residue is known by its name and its number of atoms of each type.
  using Residue = std::pair<std::string, std::map<int32_t, int64_t>>;

  Residue present_;
  std::set<Residue> distinct_;
};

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
    frame_.file_units.stated = {1e-9, 1e-9 / 1e-12};
    if (has_velocities_) frame_.units = units_;
    if (!has_velocities_) frame_.velocity.clear();
    const bool is_own = same_name(header.title.substr(0, gro_title_start.size()), gro_title_start);
    if (is_own) read_note(frame_, header.title, lines_.name());
    if (const std::string listed = is_own ? value_in_note(header.title, "masses") : "";
        is_atomic(units_.value_or(UnitSystem::metal))) {
      if (listed.empty()) masses_.weigh(frame_.labels);
      weigh_by_gro_title(listed, frame_.labels);
    }
    std::vector<int64_t> elements;
    elements.reserve(frame_.labels.size());
    for (const TypeLabel& label : frame_.labels)
      elements.push_back(packed_name(element_weighing(label.mass.value_or(0)).value_or(Element{}).symbol));
    for (const int32_t label : frame_.label) frame_.names.element.push_back(elements[label]);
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
    // As in GROMACS, an atom that was pasted in without a velocity is at rest.
    const bool has_velocity = row.size() == gro_first_value + 6 * width_;
    if (!has_velocity && row.size() != gro_first_value + 3 * width_) fail_row();
    has_velocities_ |= has_velocity;
    frame_.position.push_back(vector_at(row, 0, "a coordinate") * scales_.length);
    frame_.velocity.push_back(has_velocity ? vector_at(row, 3, "a velocity") * (scales_.length / scales_.time)
                                           : Vec3d{});
    // Residue and atom numbers wrap after 99,999, so molecules and ids are counted instead.
    const bool is_new_residue = row.substr(0, 2 * gro_name_width) != residue_;
    if (is_new_residue) {
      residue_ = row.substr(0, 2 * gro_name_width);
      // A number that does not rise has wrapped, or begins another chain.
      const int64_t written = parse_integer(trim(row.substr(0, gro_name_width))).value_or(0);
      residue_number_ = std::max(std::clamp<int64_t>(written, 0, 99'999), residue_number_ + 1);
    }
    frame_.molecule.push_back(residues_ += is_new_residue ? 1 : 0);
    const std::string_view name = trim(row.substr(2 * gro_name_width, gro_name_width));
    frame_.label.push_back(labels_(name, lines_));
    const std::string_view residue = trim(row.substr(gro_name_width, gro_name_width));
    masses_.add_atom(frame_.label.back(), residue, is_new_residue);
    // A number is only a type's, which a deck may name.
    frame_.names.atom.push_back(parse_integer(name) ? 0 : packed_name(name));
    frame_.names.residue.push_back(packed_name(residue));
    frame_.names.residue_number.push_back(residue_number_);
    rank_rows_.keep_if_own();
  }

  void read_box() {
    const std::vector<std::string> words = words_in(lines_.line());
    if (words.size() != 3 && words.size() != 9) {
      lines_.fail(fmt::format("expected the box, as 3 or 9 numbers, after {} atoms", rank_rows_.count()));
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
  RankRows rank_rows_{lines_, frame_};
  int64_t residues_ = 0, residue_number_ = 0;
  size_t width_ = 0;
  bool has_velocities_ = false;
  std::string residue_;
  GroMasses masses_;
};

}  // namespace

std::optional<UnitSystem> skip_gro_frame(LineReader& lines) {
  for_each_row(lines, read_gro_header(lines).count, [] {});
  move_to_gro_box(lines);
  return {};
}

Structure read_gro_frame(LineReader& lines, std::optional<UnitSystem> units) {
  return GroReader(lines, units).read();
}

}  // namespace mote
