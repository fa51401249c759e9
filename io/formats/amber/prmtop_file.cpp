#include "io/formats/amber/prmtop_file.hpp"
#include <fmt/format.h>
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {

namespace {

bool is_listed_flag(const std::string& flag, std::string_view flags) {
  return flags.find(" " + flag + " ") != std::string_view::npos;
}

/// These sections have no bearing on the forces in explicit solvent or in vacuum.
bool is_unneeded_flag(const std::string& flag) {
  return is_listed_flag(flag,
                        " TITLE SOLTY HBCUT TREE_CHAIN_CLASSIFICATION JOIN_ARRAY IROTAT SOLVENT_POINTERS "
                        "ATOMS_PER_MOLECULE BOX_DIMENSIONS"
                        " RADIUS_SET RADII SCREEN RESIDUE_NUMBER RESIDUE_ICODE ATOM_OCCUPANCY ATOM_BFACTOR "
                        "ATOM_NUMBER ATOM_ELEMENT ATOM_ALTLOC"
                        " FORCE_FIELD_TYPE CMAP_COUNT ");
}

void check_flag_is_known(const std::string& flag, const LineReader& lines) {
  if (flag.starts_with("CMAP_PARAMETER_") || is_unneeded_flag(flag) ||
      is_listed_flag(flag,
                     " POINTERS ATOM_NAME CHARGE ATOMIC_NUMBER MASS ATOM_TYPE_INDEX NUMBER_EXCLUDED_ATOMS "
                     "NONBONDED_PARM_INDEX RESIDUE_LABEL"
                     " RESIDUE_POINTER RESIDUE_CHAINID BOND_FORCE_CONSTANT BOND_EQUIL_VALUE "
                     "ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE DIHEDRAL_FORCE_CONSTANT"
                     " DIHEDRAL_PERIODICITY DIHEDRAL_PHASE SCEE_SCALE_FACTOR SCNB_SCALE_FACTOR "
                     "LENNARD_JONES_ACOEF LENNARD_JONES_BCOEF"
                     " BONDS_INC_HYDROGEN BONDS_WITHOUT_HYDROGEN ANGLES_INC_HYDROGEN ANGLES_WITHOUT_HYDROGEN "
                     "DIHEDRALS_INC_HYDROGEN"
                     " DIHEDRALS_WITHOUT_HYDROGEN EXCLUDED_ATOMS_LIST HBOND_ACOEF HBOND_BCOEF "
                     "AMBER_ATOM_TYPE IPOL CMAP_RESOLUTION CMAP_INDEX "))
    return;
  const char* meaning = flag == "LENNARD_JONES_CCOEF" ? ", for 12-6-4 ions,"
                        : flag == "CTITLE" || flag.starts_with("CHARMM_")
                            ? ", of a CHARMM force field whose psf file Mote can read,"
                        : flag == "POLARIZABILITY" || flag.starts_with("AMOEBA")
                            ? ", of a polarisable force field,"
                            : "";
  lines.fail(fmt::format("the section {}{} is not supported", shown(flag), meaning));
}

}  // namespace

PrmtopFile::PrmtopFile(const std::filesystem::path& path) : name_(path.string()) {
  TextInput input(path);
  LineReader lines(input, name_);
  Section* present = nullptr;
  while (lines.next()) {
    const std::string_view line = trim(lines.line());
    if (line.empty() || line.starts_with("%VERSION") || line.starts_with("%COMMENT")) continue;
    if (line.starts_with("%FLAG")) {
      const std::string flag = uppercase(trim(line.substr(5)));
      check_flag_is_known(flag, lines);
      if (has(flag)) lines.fail("this is the second section " + flag);
      sections_[flag].line = lines.number();
      present = is_unneeded_flag(flag) ? nullptr : &sections_[flag];
    } else if (sections_.empty()) {
      lines.fail("expected %FLAG, as in a topology from AMBER 7 or later");
    } else if (present != nullptr) {
      line.starts_with("%FORMAT") ? read_format(lines, *present) : read_values(lines, *present);
    }
  }
}

void PrmtopFile::read_format(const LineReader& lines, Section& section) {
  const std::string format = lowercase(trim(lines.line()).substr(7));
  const size_t letter = std::min(format.find_first_of("aief"), format.size());
  const std::string rest = format.substr(std::min(letter + 1, format.size()));
  const int64_t width = parse_integer(rest.substr(0, rest.find_first_of(".)"))).value_or(0);
  if (width < 1) lines.fail("expected a format like (5E16.8)");
  section.width = width;
  section.is_text = format[letter] == 'a';
}

void PrmtopFile::read_values(const LineReader& lines, Section& section) {
  if (section.width == 0) lines.fail("expected %FORMAT after %FLAG");
  const std::string_view line = lines.line().substr(0, lines.line().find_last_not_of(" \t") + 1);
  if (!section.is_text && line.size() % section.width != 0)
    lines.fail(
        fmt::format("the numbers must stand in columns that are {} wide, as the format says", section.width));
  for (size_t at = 0; at < line.size(); at += section.width) {
    const std::string_view field = trim(line.substr(at, section.width));
    if (section.is_text) section.names.emplace_back(field);
    if (!section.is_text) section.numbers.push_back(lines.real(field, "a value"));
  }
}

const PrmtopFile::Section& PrmtopFile::section(const std::string& flag) const {
  if (!has(flag)) throw InputError(fmt::format("{}: the section {} is missing", name_, flag));
  return sections_.at(flag);
}

void PrmtopFile::check_count(const std::string& flag, size_t found, size_t wanted) const {
  if (found != wanted) fail(flag, fmt::format("expected {} values, but there are {}", wanted, found));
}

std::span<const double> PrmtopFile::numbers(const std::string& flag, std::optional<size_t> count) const {
  const std::vector<double>& values = section(flag).numbers;
  check_count(flag, values.size(), count.value_or(values.size()));
  return values;
}

std::span<const std::string> PrmtopFile::names(const std::string& flag, size_t count) const {
  check_count(flag, section(flag).names.size(), count);
  return section(flag).names;
}

std::string PrmtopFile::place_of(const std::string& flag) const {
  return fmt::format("{}:{}: in {}", name_, section(flag).line, flag);
}

void PrmtopFile::fail(const std::string& flag, const std::string& message) const {
  throw InputError(place_of(flag) + ": " + message);
}

}  // namespace mote
