// The Atoms section of a LAMMPS data file, whose columns depend on a style that the file need not name.
#include <fmt/format.h>

#include <set>

#include "io/formats/common/particle_rows.hpp"
#include "io/formats/lammps/lammps_data_lines.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

/// What lies between a row's id and its position.
struct AtomStyle {
  bool has_molecule = false, has_charge = false;

  size_t position_word() const { return 2 + (has_molecule ? 1 : 0) + (has_charge ? 1 : 0); }
};

class AtomsReader {
 public:
  AtomsReader(DataLines& lines, const AtomsSection& section, const DataTypes& types, Structure& data)
      : lines_(lines),
        reader_(lines.reader()),
        section_(section),
        types_(types),
        data_(data),
        heading_(reader_.number()) {}

  void read() {
    read_hint();
    lines_.read_rows("Atoms", section_.rows, [&] { read_row(); });
    if (is_undecided_) decide();
    rank_rows_.check_ids();
  }

 private:
  void read_hint() {
    static const std::map<std::string, AtomStyle> styles = {
        {"atomic", {false, false}}, {"charge", {false, true}},    {"bond", {true, false}},
        {"angle", {true, false}},   {"molecular", {true, false}}, {"full", {true, true}}};
    static const std::set<std::string> others = {
        "amoeba",    "body",   "bpm",  "dielectric", "dipole",   "dpd",  "edpd",      "electron",
        "ellipsoid", "hybrid", "line", "mdpd",       "oxdna",    "peri", "rheo",      "smd",
        "sph",       "sphere", "spin", "tdpd",       "template", "tri",  "wavepacket"};
    const std::string hint = lines_.hint().substr(0, lines_.hint().find('/'));
    const auto refuse_if_other = [&](const std::string& style, const char* lead) {
      if (!others.contains(style)) return;
      reader_.fail(fmt::format("{} {}, but only atomic, charge, bond, angle, molecular and full can be read",
                               lead, style));
    };
    refuse_if_other(hint, "the atom style is");
    if (styles.contains(hint)) style_ = styles.at(hint);
    if (!style_) refuse_if_other(style_in_title(), "the title gives the atom style as");
  }

  std::string style_in_title() const {
    std::string title = lowercase(section_.title);
    std::ranges::replace_if(
        title, [](unsigned char letter) { return std::isalpha(letter) == 0; }, ' ');
    const std::vector<std::string> words = words_in(title);
    for (size_t at = 2; at < words.size(); ++at) {
      if (words[at - 2] == "atom" && words[at - 1] == "style") return words[at];
    }
    return "";
  }

  /// LAMMPS takes no 1.0 for an integer. Such a value shows that the columns belong to another style.
  void check_integer(size_t word, std::string_view what) const {
    const std::string_view text = lines_.words()[word];
    if (text.find_first_not_of("+-0123456789") == std::string_view::npos || !parse_real(text)) return;
    reader_.fail(
        fmt::format("in a row of '{}', {} must be a whole number with no point, not {}. If the atoms have "
                    "another style, name it as in 'Atoms # full'",
                    form(), what, shown(text)));
  }

  [[noreturn]] void ask_for_style(std::string_view problem, std::string_view choices) const {
    throw InputError(fmt::format("{}:{}: {}; name the style on this line, as in {}", reader_.name(), heading_,
                                 problem, choices));
  }

  /// This test is stricter than reading a type, since 1.0 is a charge or a diameter.
  bool looks_like_type(std::string_view word) const {
    return types_.find(word) &&
           (!parse_real(word) || word.find_first_not_of("0123456789") == std::string::npos);
  }

  void measure_first_row() {
    const size_t words = lines_.words().size();
    if (style_) {
      has_images_ = words == style_->position_word() + 6;
      return;
    }
    if (words < 5 || words > 10) reader_.fail(fmt::format("an atom's row has 5 to 10 values, not {}", words));
    has_images_ = words >= 8;
    const size_t plain = words - (has_images_ ? 3 : 0);
    style_ = AtomStyle{plain > 5, plain == 7};
    is_undecided_ = plain == 6 && !section_.has_bonded;
    if (plain == 7 && !looks_like_type(lines_.words()[2])) {
      ask_for_style("the rows are as long as those of the full style, but their third value is not a type",
                    "'Atoms # full'");
    }
  }

  std::string form() const {
    const AtomStyle style = style_.value();
    return fmt::format("id {}type {}x y z{}", style.has_molecule ? "molecule " : "",
                       style.has_charge ? "q " : "", has_images_ ? " ix iy iz" : "");
  }

  void read_row() {
    if (rank_rows_.count() == 0) measure_first_row();
    const AtomStyle style = style_.value();
    const std::vector<std::string_view>& words = lines_.words();
    const size_t at = style.position_word();
    if (const size_t width = at + (has_images_ ? 6 : 3); words.size() != width)
      lines_.expect_words(width, form());
    check_integer(0, "the id");
    check_integer(1, style.has_molecule && !is_undecided_ ? "the molecule" : "the second value");
    if (style.has_molecule && !is_undecided_) check_integer(2, "the type");
    for (size_t flag = at + 3; flag < words.size(); ++flag) check_integer(flag, "an image flag");
    data_.id.push_back(reader_.integer(words[0], "the id"));
    if (data_.id.back() < 1) reader_.fail("the id must be at least 1");
    data_.position.push_back(lines_.vector_at(at, "a coordinate"));
    if (has_images_) {
      data_.image.push_back({read_image_flag(reader_, words[at + 3]), read_image_flag(reader_, words[at + 4]),
                             read_image_flag(reader_, words[at + 5])});
    }
    if (is_undecided_) {
      fits_charge_ &= looks_like_type(words[1]) && parse_real(words[2]);
      fits_molecular_ &= parse_integer(words[1]).value_or(-1) >= 0 && looks_like_type(words[2]);
      if (rank_rows_.keep_if_own()) undecided_.push_back({std::string(words[1]), std::string(words[2])});
      return;
    }
    if (style.has_molecule) {
      data_.molecule.push_back(reader_.integer(words[1], "the molecule"));
      if (data_.molecule.back() < 0) reader_.fail("the molecule must not be negative");
    }
    data_.label.push_back(types_.at(lines_, style.has_molecule ? 2 : 1));
    if (style.has_charge) data_.charge.push_back(reader_.real(words[at - 1], "the charge"));
    rank_rows_.keep_if_own();
  }

  /// Chooses between 'type charge' and 'molecule type', by which of them every row fits.
  void decide() {
    if (fits_charge_ == fits_molecular_) {
      ask_for_style(fits_charge_
                        ? "the rows could be 'id type q x y z' or 'id molecule type x y z'"
                        : "the rows are neither all 'id type q x y z' nor all 'id molecule type x y z'",
                    "'Atoms # charge' or 'Atoms # molecular'");
    }
    for (const std::array<std::string, 2>& words : undecided_) {
      data_.label.push_back(types_.find(words[fits_charge_ ? 0 : 1]).value());
      if (fits_charge_) data_.charge.push_back(parse_real(words[1]).value());
      if (fits_molecular_) data_.molecule.push_back(parse_integer(words[0]).value());
    }
  }

  DataLines& lines_;
  const LineReader& reader_;
  AtomsSection section_;
  const DataTypes& types_;
  Structure& data_;
  int64_t heading_;
  std::optional<AtomStyle> style_;
  bool has_images_ = false;
  bool is_undecided_ = false;
  std::vector<std::array<std::string, 2>> undecided_;
  bool fits_charge_ = true, fits_molecular_ = true;
  RankRows rank_rows_{reader_, data_};
};

}  // namespace

void read_data_atoms(DataLines& lines, const AtomsSection& section, const DataTypes& types, Structure& data) {
  AtomsReader(lines, section, types, data).read();
}

}  // namespace mote
