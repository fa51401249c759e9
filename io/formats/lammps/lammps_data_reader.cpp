#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/coefficient_text.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/formats/lammps/lammps_data_lines.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

constexpr int64_t max_bonded_types = 100'000;

/// The lines before the first section.
class DataHeader {
 public:
  explicit DataHeader(DataLines& lines) : lines_(lines), reader_(lines.reader()) {
    while (lines.next() && parse_real(lines.words()[0])) read_line();
    if (atoms == 0)
      reader_.fail("the header has no 'N atoms' line. The first line is a title, and is skipped");
    if (atom_types == 0) reader_.fail("the header has no 'N atom types' line");
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_edge_[axis]) reader_.fail(fmt::format("the header has no '{0}lo {0}hi' line", "xyz"[axis]));
    }
  }

  int64_t atoms = 0, atom_types = 0;
  std::array<int64_t, 4> interactions{}, bonded_types{};
  GeneralCell cell;
  int64_t cell_line = 0;

 private:
  int64_t count(const std::string& what, int64_t least, int64_t most) const {
    const int64_t value = reader_.integer(lines_.words()[0], "the number of " + what);
    if (value < least || value > most) {
      reader_.fail(fmt::format("the number of {} must be from {} to {}, not {}", what, least, most, value));
    }
    return value;
  }

  void read_line() {
    size_t numbers = 0;
    while (numbers < lines_.words().size() && parse_real(lines_.words()[numbers])) ++numbers;
    const std::string keyword = lines_.words_from(numbers);
    if (numbers == 1 && read_count(keyword)) return;
    if ((numbers == 2 && read_bounds(keyword)) || (numbers == 3 && read_vector(keyword))) {
      cell_line = reader_.number();
      return;
    }
    reader_.fail(fmt::format("cannot read the header line {}", shown(trim(reader_.line()))));
  }

  bool read_count(const std::string& keyword) {
    static const std::set<std::string> unsupported = {"ellipsoids", "lines", "triangles", "bodies",
                                                      "crossterms"};
    if (unsupported.contains(keyword) && count(keyword, 0, max_particles) > 0) {
      reader_.fail(fmt::format("the file has {}, which Mote cannot simulate", keyword));
    }
    if (keyword == "atoms") atoms = count(keyword, 1, max_particles);
    if (keyword == "atom types") atom_types = count(keyword, 1, max_types);
    for (size_t kind = 0; kind < interactions.size(); ++kind) {
      const std::string name = usual_bonded_kinds[kind];
      if (keyword == name + " types") bonded_types[kind] = count(keyword, 0, max_bonded_types);
      if (keyword != name + "s") continue;
      interactions[kind] = count(keyword, 0, max_particles);
      return true;
    }
    return keyword == "atoms" || keyword.ends_with(" types") || keyword.starts_with("extra ") ||
           unsupported.contains(keyword);
  }

  bool read_bounds(const std::string& keyword) {
    for (int axis = 0; axis < 3; ++axis) {
      if (keyword != fmt::format("{0}lo {0}hi", "xyz"[axis])) continue;
      cell.origin[axis] = reader_.real(lines_.words()[0], keyword);
      cell.edges[axis][axis] = reader_.real(lines_.words()[1], keyword) - cell.origin[axis];
      if (!(cell.edges[axis][axis] > 0)) reader_.fail(fmt::format("{0}hi must be above {0}lo", "xyz"[axis]));
      return has_edge_[axis] = true;
    }
    return false;
  }

  bool read_vector(const std::string& keyword) {
    const Vec3d vector = lines_.vector_at(0, keyword);
    for (int axis = 0; axis < 3; ++axis) {
      if (keyword != fmt::format("{}vec", "abc"[axis])) continue;
      cell.edges[axis] = vector;
      return has_edge_[axis] = true;
    }
    if (keyword == "abc origin") cell.origin = vector;
    if (keyword == "xy xz yz") {
      std::tie(cell.edges[1].x, cell.edges[2].x, cell.edges[2].y) = std::tuple(vector.x, vector.y, vector.z);
    }
    return keyword == "abc origin" || keyword == "xy xz yz";
  }

  DataLines& lines_;
  const LineReader& reader_;
  Vec3<bool> has_edge_;
};

class DataReader {
 public:
  /// `lines` must have read the title.
  DataReader(LineReader& lines, std::string title)
      : title_(std::move(title)),
        reader_(lines),
        lines_(lines),
        header_(lines_),
        types_("atom", header_.atom_types) {
    for (size_t kind = 0; kind < bonded_headings.size(); ++kind) {
      bonded_types_.emplace_back(usual_bonded_kinds[kind], header_.bonded_types[kind]);
    }
    data_.labels.resize(header_.atom_types);
  }

  Structure read() {
    for (; !lines_.words().empty(); lines_.next()) read_section();
    if (!seen_.contains("Atoms")) reader_.fail("the file has no Atoms section");
    check_interactions_are_there();
    attach_velocities();
    name_types();
    adopt_cell(data_, header_.cell, fmt::format("{}:{}", reader_.name(), header_.cell_line));
    if (same_name(title_.substr(0, data_title_start.size()), data_title_start)) {
      read_note(data_, title_, reader_.name() + ":1");
    }
    const std::string system = unit_system_in(title_);
    state_unit_system(data_, system.empty() ? lines_.unit_system() : system);
    data_.file_units.remarks = title_ + lines_.remarks();
    mark_class_two();
    if (!skipped_.empty()) {
      data_.warnings.push_back(fmt::format("{}: these cross terms of class 2 are ignored: {}", reader_.name(),
                                           fmt::join(skipped_, ", ")));
    }
    return std::move(data_);
  }

 private:
  struct Velocity {
    int64_t id;
    int64_t line;
    Vec3d value;
  };

  std::string section_name() {
    if (parse_real(lines_.words()[0]))
      reader_.fail("this row is past the count that the header gives for its section");
    const std::optional<std::string> name = lines_.section();
    if (!name) {
      reader_.fail(fmt::format("unknown section {}; {}", shown(trim(reader_.line())),
                               suggestion(lines_.words_from(0), DataLines::section_names())));
    }
    if (!seen_.insert(*name).second) reader_.fail(fmt::format("the section {} is repeated", shown(*name)));
    return *name;
  }

  void read_section() {
    const std::string name = section_name();
    if (name == "Atoms") {
      read_data_atoms(lines_, {header_.atoms, header_.interactions != std::array<int64_t, 4>{}, title_},
                      types_, data_);
    } else if (name == "Velocities") {
      lines_.read_rows(name, header_.atoms, [&] { read_velocity(); });
    } else if (name == "Masses") {
      lines_.read_rows(name, types_.size(), [&] { read_mass(); });
    } else if (name == "Atom Type Labels") {
      types_.read_labels(lines_, name);
    } else if (name == "Pair Coeffs" || name == "PairIJ Coeffs") {
      if (!data_.pair_coefficients.rows.empty())
        reader_.fail("give Pair Coeffs or PairIJ Coeffs, but not both");
      read_coefficients(name, types_, data_.pair_coefficients);
    } else if (!read_bonded_section(name)) {
      skip_cross_terms(name);
    }
  }

  bool read_bonded_section(const std::string& name) {
    for (size_t kind = 0; kind < bonded_headings.size(); ++kind) {
      const std::string stem(bonded_headings[kind]);
      BondedList& interactions = *data_.topology.kinds()[kind];
      if (name == stem + "s") {
        if (!seen_.contains("Atoms")) reader_.fail(fmt::format("the {} section must come after Atoms", name));
        lines_.read_rows(name, header_.interactions[kind],
                         [&] { read_interaction(bonded_types_[kind], interactions); });
      } else if (name == stem + " Type Labels") {
        bonded_types_[kind].read_labels(lines_, name);
      } else if (name == stem + " Coeffs") {
        read_coefficients(name, bonded_types_[kind], interactions.coefficients);
      } else {
        continue;
      }
      return true;
    }
    return false;
  }

  void skip_cross_terms(const std::string& name) {
    const bool is_of_angles = name == "BondBond Coeffs" || name == "BondAngle Coeffs";
    const size_t kind = is_of_angles ? 1 : name == "AngleAngle Coeffs" ? 3 : 2;
    lines_.read_rows(name, header_.bonded_types[kind], [] {});
    skipped_.push_back(name);
    has_cross_terms_.at(kind) = true;
  }

  /// Only the class2 style has cross terms, so they name the style where a section does not.
  void mark_class_two() {
    for (size_t kind = 0; kind < bonded_headings.size(); ++kind) {
      for (Coefficients::Row& row : data_.topology.kinds()[kind]->coefficients.rows) {
        if (has_cross_terms_.at(kind) && row.style.empty()) row.style = "class2";
      }
    }
  }

  void read_velocity() {
    lines_.expect_words(4, "id vx vy vz");
    const Velocity velocity{reader_.integer(lines_.words()[0], "the id"), reader_.number(),
                            lines_.vector_at(1, "a velocity")};
    if (reader_.share().owns_id(velocity.id)) velocities_.push_back(velocity);
  }

  void read_mass() {
    lines_.expect_words(2, "type mass");
    TypeLabel& label = data_.labels[types_.at(lines_, 0)];
    if (label.mass) reader_.fail(fmt::format("type {} already has a mass", shown(lines_.words()[0])));
    label.mass = reader_.real(lines_.words()[1], "the mass");
    if (*label.mass < 0) reader_.fail("the mass must not be negative");
    label.remark = lines_.comment();
  }

  /// Rows get their types' numbers here, and any labels at the end.
  void read_coefficients(const std::string& section, const DataTypes& types, Coefficients& target) {
    const bool has_two_types = section == "PairIJ Coeffs";
    const int64_t rows = has_two_types ? types.size() * (types.size() + 1) / 2 : types.size();
    const std::string heading(lines_.hint());
    std::set<std::pair<int32_t, int32_t>> given;
    lines_.read_rows(section, rows, [&] {
      const std::vector<std::string_view>& words = lines_.words();
      if (has_two_types && words.size() < 2) reader_.fail("the row must start with two types");
      const int32_t first = types.at(lines_, 0);
      const int32_t second = has_two_types ? types.at(lines_, 1) : first;
      if (!given.emplace(std::min(first, second), std::max(first, second)).second) {
        reader_.fail("an earlier row already gives these coefficients");
      }
      std::vector<std::string> names = {std::to_string(first + 1)};
      if (section.starts_with("Pair")) names.push_back(std::to_string(second + 1));
      add_coefficient_row(target, heading, std::move(names), std::span(words).subspan(has_two_types ? 2 : 1));
    });
  }

  const std::unordered_map<int64_t, int32_t>& atom_indices() {
    for (size_t i = atom_indices_.size(); i < data_.size(); ++i)
      atom_indices_.emplace(data_.id[i], static_cast<int32_t>(i));
    return atom_indices_;
  }

  void read_interaction(const DataTypes& types, BondedList& interactions) {
    constexpr std::array<std::string_view, 3> forms = {"id type atom atom", "id type atom atom atom",
                                                       "id type atom atom atom atom"};
    lines_.expect_words(2 + interactions.arity, forms.at(interactions.arity - 2));
    reader_.integer(lines_.words()[0], "the id");
    const int32_t type = types.at(lines_, 1);
    const WorkShare share = reader_.share();
    std::array<int64_t, 4> atoms{};
    for (int32_t member = 0; member < interactions.arity; ++member) {
      const int64_t atom = atoms.at(member) = reader_.integer(lines_.words()[2 + member], "an atom's id");
      const auto found = atom_indices().find(atom);
      if (found == atom_indices_.end() && (atom < 1 || share.owns_id(atom)))
        reader_.fail(fmt::format("atom {} is not in the Atoms section", atom));
      if (std::count(atoms.begin(), atoms.begin() + member, atom) > 0)
        reader_.fail(fmt::format("the row names atom {} twice", atom));
      if (share.ranks == 1) interactions.members.push_back(found->second);
    }
    if (!share.owns_id(atoms[0])) return;
    interactions.type.push_back(type);
    if (share.ranks > 1)
      interactions.keys.insert(interactions.keys.end(), atoms.begin(), atoms.begin() + interactions.arity);
  }

  void check_interactions_are_there() const {
    for (size_t kind = 0; kind < bonded_headings.size(); ++kind) {
      if (header_.interactions[kind] == 0 || seen_.contains(std::string(bonded_headings[kind]) + "s"))
        continue;
      reader_.fail(fmt::format("the header counts {} {}s, but the file has no {}s section",
                               header_.interactions[kind], usual_bonded_kinds[kind], bonded_headings[kind]));
    }
  }

  void attach_velocities() {
    if (velocities_.empty()) return;
    std::vector<bool> has_one(data_.size());
    data_.velocity.resize(data_.size());
    for (const Velocity& velocity : velocities_) {
      const auto atom = atom_indices().find(velocity.id);
      if (atom == atom_indices_.end() || has_one[atom->second]) {
        throw InputError(fmt::format("{}:{}: atom {} is not in the Atoms section, or already has a velocity",
                                     reader_.name(), velocity.line, velocity.id));
      }
      has_one[atom->second] = true;
      data_.velocity[atom->second] = velocity.value;
    }
  }

  static void name_rows(Coefficients& coefficients, const DataTypes& types) {
    for (Coefficients::Row& row : coefficients.rows) {
      for (std::string& name : row.types) name = types.name(types.find(name).value());
    }
  }

  void name_types() {
    for (int32_t index = 0; index < types_.size(); ++index) {
      data_.labels[index].number = index + 1;
      data_.labels[index].name = types_.label(index);
    }
    name_rows(data_.pair_coefficients, types_);
    for (size_t kind = 0; kind < bonded_types_.size(); ++kind) {
      BondedList& interactions = *data_.topology.kinds()[kind];
      for (int32_t index = 0; index < bonded_types_[kind].size(); ++index)
        interactions.type_names.push_back(bonded_types_[kind].name(index));
      name_rows(interactions.coefficients, bonded_types_[kind]);
    }
  }

  std::string title_;
  const LineReader& reader_;
  DataLines lines_;
  DataHeader header_;
  DataTypes types_;
  std::vector<DataTypes> bonded_types_;
  Structure data_;
  std::set<std::string> seen_;
  std::vector<std::string> skipped_;
  std::array<bool, 4> has_cross_terms_{};
  std::vector<Velocity> velocities_;
  std::unordered_map<int64_t, int32_t> atom_indices_;
};

}  // namespace

Structure read_lammps_data(LineReader& lines) {
  lines.next();
  return DataReader(lines, with_plain_spaces(trim(lines.line()))).read();
}

}  // namespace mote
