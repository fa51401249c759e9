#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "io/formats/formats.hpp"
#include "io/formats/label_index.hpp"
#include "io/formats/lammps_data.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

/// Keeps the volume finite.
constexpr double max_length = 1e100;

const std::vector<std::string> section_names = {"Atoms",       "Velocities",    "Masses",
                                                "Pair Coeffs", "PairIJ Coeffs", "Atom Type Labels"};

class DataReader {
 public:
  explicit DataReader(LineReader& lines) : lines_(lines) {}

  Structure read() {
    lines_.next();  // The title.
    while (next_line() && parse_real(words_[0])) read_header_line();
    check_header();
    while (!words_.empty()) {
      read_section();
      next_line();
    }
    if (data_.size() == 0) lines_.fail("the file has no Atoms section");
    check_unique_ids(data_.id, atom_lines_, lines_.name());
    attach_velocities();
    return std::move(data_);
  }

 private:
  struct Velocity {
    int64_t id;
    int64_t line;
    Vec3d value;
  };

  /// Skips blank lines and comments. At the end of the file, leaves no words.
  bool next_line() {
    words_.clear();
    while (words_.empty() && lines_.next()) {
      const size_t comment = lines_.line().find('#');
      comment_ = comment == std::string::npos ? "" : trim(lines_.line().substr(comment + 1));
      split_words(lines_.line().substr(0, comment), words_);
    }
    return !words_.empty();
  }

  std::string words_from(size_t first) const {
    return lowercase(
        fmt::format("{}", fmt::join(words_.begin() + static_cast<std::ptrdiff_t>(first), words_.end(), " ")));
  }

  Vec3d vector_at(size_t first, std::string_view what) const {
    return {lines_.real(words_[first], what), lines_.real(words_[first + 1], what),
            lines_.real(words_[first + 2], what)};
  }

  int64_t count(std::string_view what, int64_t limit) const {
    const int64_t value = lines_.integer(words_[0], what);
    if (value < 1 || value > limit) {
      lines_.fail(fmt::format("{} must be from 1 to {}, not {}", what, limit, value));
    }
    return value;
  }

  void read_header_line() {
    size_t numbers = 0;
    while (numbers < words_.size() && parse_real(words_[numbers])) ++numbers;
    const std::string keyword = words_from(numbers);
    for (int axis = 0; axis < 3; ++axis) {
      if (numbers != 2 || keyword != fmt::format("{0}lo {0}hi", "xyz"[axis])) continue;
      box_.origin[axis] = lines_.real(words_[0], keyword);
      box_.size[axis] = lines_.real(words_[1], keyword) - box_.origin[axis];
      if (!(box_.size[axis] > 0)) lines_.fail(fmt::format("{0}hi must be above {0}lo", "xyz"[axis]));
      if (box_.size[axis] > max_length) lines_.fail("the box is too large");
      has_bounds_[axis] = true;
      return;
    }
    if (numbers == 3 && keyword == "xy xz yz") {
      const Vec3d tilt = vector_at(0, "a tilt");
      std::tie(box_.xy, box_.xz, box_.yz) = std::tuple(tilt.x, tilt.y, tilt.z);
    } else if (numbers == 1 && keyword == "atoms") {
      atoms_ = count("the number of atoms", max_particles);
    } else if (numbers == 1 && keyword == "atom types") {
      types_ = count("the number of atom types", max_types);
    } else {
      check_unused_count(numbers, keyword);
    }
  }

  void check_unused_count(size_t numbers, const std::string& keyword) const {
    static const std::set<std::string> topology = {"bonds",      "angles", "dihedrals", "impropers",
                                                   "ellipsoids", "lines",  "triangles", "bodies"};
    if (numbers == 1 && topology.contains(keyword)) {
      if (lines_.integer(words_[0], keyword) == 0) return;
      lines_.fail(fmt::format("the file has {}, but only the atomic style can be read", keyword));
    }
    if (numbers == 1 && (keyword.ends_with(" types") || keyword.starts_with("extra "))) return;
    lines_.fail(fmt::format("cannot read the header line {}", shown(trim(lines_.line()))));
  }

  void check_header() {
    if (atoms_ == 0) {
      lines_.fail("the header has no 'N atoms' line. The first line is a title, and is skipped");
    }
    if (types_ == 0) lines_.fail("the header has no 'N atom types' line");
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_bounds_[axis]) lines_.fail(fmt::format("the header has no '{0}lo {0}hi' line", "xyz"[axis]));
    }
    data_.box = box_;
    for (int64_t type = 1; type <= types_; ++type) labels_(std::to_string(type), lines_);
  }

  /// Arrays grow with the rows that are there, never with the count that the header claims.
  template <class ReadRow>
  void read_rows(std::string_view section, int64_t rows, ReadRow read_row) {
    for (int64_t row = 0; row < rows; ++row) {
      if (!next_line() || is_section_name()) {
        lines_.fail(fmt::format("the {} section ends after {} of its {} rows", section, row, rows));
      }
      read_row();
    }
  }

  bool is_section_name() const {
    if (parse_real(words_.back())) return false;
    const std::string name = words_from(0);
    return std::any_of(section_names.begin(), section_names.end(),
                       [&](const auto& known) { return same_name(known, name); });
  }

  void read_section() {
    const std::string name = words_from(0);
    if (parse_real(words_[0])) {
      lines_.fail("this row is past the count that the header gives for its section");
    }
    if (!seen_.insert(name).second) lines_.fail(fmt::format("the section {} is repeated", shown(name)));
    if (name == "atoms") {
      read_atoms();
    } else if (name == "velocities") {
      read_rows("Velocities", atoms_, [&] {
        expect_words(4, "id vx vy vz");
        velocities_.push_back(
            {lines_.integer(words_[0], "the id"), lines_.number(), vector_at(1, "a velocity")});
      });
    } else if (name == "masses") {
      read_rows("Masses", types_, [&] { read_mass(); });
    } else if (name == "atom type labels") {
      read_rows("Atom Type Labels", types_, [&] { read_type_name(); });
    } else if (name == "pair coeffs" || name == "pairij coeffs") {
      data_.warnings.push_back(
          fmt::format("{}:{}: pair coefficients come from the deck, so this section is ignored",
                      lines_.name(), lines_.number()));
      read_rows("pair coefficients", name == "pair coeffs" ? types_ : types_ * (types_ + 1) / 2, [] {});
    } else {
      lines_.fail(
          fmt::format("unknown section {}; {}", shown(trim(lines_.line())), suggestion(name, section_names)));
    }
  }

  void expect_words(size_t count, std::string_view form) const {
    if (words_.size() != count) {
      lines_.fail(fmt::format("expected '{}', but the row has {} values", form, words_.size()));
    }
  }

  int32_t type_at(size_t word) {
    const int32_t label = labels_(words_[word], lines_);
    if (label >= types_) {
      lines_.fail(fmt::format("{} is not one of the {} atom types", shown(words_[word]), types_));
    }
    return label;
  }

  void read_mass() {
    expect_words(2, "type mass");
    std::optional<double>& mass = data_.labels[type_at(0)].mass;
    if (mass) lines_.fail(fmt::format("type {} already has a mass", shown(words_[0])));
    mass = lines_.real(words_[1], "the mass");
    if (*mass < 0) lines_.fail("the mass must not be negative");
  }

  void read_type_name() {
    expect_words(2, "type label");
    if (parse_real(words_[1]) || !is_plain_text(words_[1])) {
      lines_.fail("a type label must be a name in UTF-8");
    }
    labels_.add_name(type_at(0), words_[1]);
  }

  void read_atoms() {
    static const std::set<std::string> other_styles = {"angle",     "bond", "charge",    "dipole", "hybrid",
                                                       "ellipsoid", "full", "molecular", "sphere", "spin"};
    const std::string style = lowercase(comment_.substr(0, comment_.find_first_of(" /")));
    if (other_styles.contains(style)) {
      lines_.fail(fmt::format("the atom style is {}, but only atomic can be read", style));
    }
    size_t width = 0;
    read_rows("Atoms", atoms_, [&] {
      if (width == 0) width = words_.size() == 8 ? 8 : 5;
      expect_words(width, width == 8 ? "id type x y z ix iy iz" : "id type x y z");
      data_.id.push_back(lines_.integer(words_[0], "the id"));
      if (data_.id.back() < 1) lines_.fail("the id must be at least 1");
      atom_lines_.push_back(lines_.number());
      data_.label.push_back(type_at(1));
      data_.position.push_back(vector_at(2, "a coordinate"));
      if (width == 8) data_.image.push_back({image_at(5), image_at(6), image_at(7)});
    });
  }

  int32_t image_at(size_t word) const {
    constexpr int64_t max_image = 1'000'000'000;
    const int64_t image = lines_.integer(words_[word], "an image flag");
    if (image > max_image || image < -max_image) lines_.fail("the image flag is out of range");
    return static_cast<int32_t>(image);
  }

  void attach_velocities() {
    if (velocities_.empty()) return;
    std::unordered_map<int64_t, size_t> waiting;
    for (size_t i = 0; i < data_.size(); ++i) waiting.emplace(data_.id[i], i);
    data_.velocity.resize(data_.size());
    for (const Velocity& velocity : velocities_) {
      const auto atom = waiting.extract(velocity.id);
      if (atom.empty()) {
        throw InputError(fmt::format("{}:{}: atom {} is not in the Atoms section, or already has a velocity",
                                     lines_.name(), velocity.line, velocity.id));
      }
      data_.velocity[atom.mapped()] = velocity.value;
    }
  }

  LineReader& lines_;
  std::vector<std::string_view> words_;
  std::string_view comment_;
  Structure data_;
  LabelIndex labels_{data_};
  Box box_;
  Vec3<bool> has_bounds_;
  int64_t atoms_ = 0;
  int64_t types_ = 0;
  std::set<std::string> seen_;
  std::vector<int64_t> atom_lines_;
  std::vector<Velocity> velocities_;
};

}  // namespace

Structure read_lammps_data(LineReader& lines) { return DataReader(lines).read(); }

}  // namespace mote
