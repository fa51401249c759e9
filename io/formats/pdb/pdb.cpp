// Files of the Protein Data Bank, of which the atoms and the cell are read.
#include <fmt/format.h>
#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/named_rows.hpp"
#include "io/version.hpp"
#include "sim/base/names.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {

namespace {

bool is_pdb_atom(std::string_view line) {
  return same_name(line.substr(0, 4), "ATOM") || same_name(line.substr(0, 6), "HETATM");
}

/// Calls visit(frame) on each line, and counts the frames. END or ENDMDL closes one that has atoms.
int64_t for_each_pdb_line(LineReader& lines, const std::function<void(int64_t)>& visit) {
  int64_t frame = 0;
  bool has_atoms = false;
  while (lines.next()) {
    visit(frame);
    has_atoms |= is_pdb_atom(lines.line());
    const std::string record = uppercase(columns_of(lines.line(), 0, 6));
    if ((record == "END" || record == "ENDMDL") && std::exchange(has_atoms, false)) ++frame;
  }
  return frame + (has_atoms ? 1 : 0);
}

int64_t count_pdb_frames(const std::filesystem::path& path) {
  TextInput input(path);
  LineReader lines(input, path.string());
  return for_each_pdb_line(lines, [](int64_t /*frame*/) {});
}

Vec3d pdb_vector(const LineReader& lines, size_t first, size_t width, const char* what) {
  Vec3d vector;
  for (int axis = 0; axis < 3; ++axis)
    vector[axis] = lines.real(columns_of(lines.line(), first + axis * width, width), what);
  return vector;
}

Structure read_pdb(const ReadRequest& request) {
  LineReader& lines = request.lines;
  const int64_t frames = count_pdb_frames(request.path);
  if (frames == 0) throw InputError(lines.name() + " has no ATOM or HETATM lines");
  const int64_t wanted = frame_index(lines.name(), request.frame, frames);
  Structure frame{.units = UnitSystem::metal};
  NamedRows rows(lines, frame);
  CellShape cell;
  std::string first_location;
  for_each_pdb_line(lines, [&](int64_t index) {
    const auto at = [&](size_t first, size_t count) { return columns_of(lines.line(), first, count); };
    if (index <= wanted && same_name(at(0, 6), "CRYST1"))
      cell = {pdb_vector(lines, 6, 9, "an edge"), pdb_vector(lines, 33, 7, "an angle")};
    if (index != wanted || !is_pdb_atom(lines.line())) return;
    // Of an atom's alternative locations, the one with the file's first letter counts.
    if (first_location.empty()) first_location = at(16, 1);
    if (!at(16, 1).empty() && at(16, 1) != first_location) return;
    rows.add({at(12, 4), at(17, 4), at(22, 5), at(72, 4).empty() ? at(21, 1) : at(72, 4), at(76, 2),
              pdb_vector(lines, 30, 8, "a coordinate in columns 31 to 54")});
  });
  // A structure that is not from a crystal has a cube of 1 angstrom.
  if (cell.lengths != Vec3d{1, 1, 1}) cell.give_to(frame, lines.name());
  return share_of_rows(std::move(frame), lines.share());
}

std::string pdb_atom_line(const System& system, int32_t tag, Vec3d at) {
  const AtomNames& names = system.names;
  const std::string element = uppercase(AtomNames::text(names.element, tag, ""));
  std::string name = AtomNames::text(names.atom, tag, system.type_names[system.type[tag]]);
  // An element's symbol ends in the second of the name's columns.
  if (name.size() < 4 && element.size() < 2) name.insert(0, " ");
  const std::string chain = AtomNames::text(names.chain, tag, "");
  const int64_t resid = !names.residue_number.empty() ? names.shown_residue(tag)
                        : system.molecule.empty()     ? 1
                                                      : system.molecule[tag];
  const std::string place = fmt::format("{:8.3f}{:8.3f}{:8.3f}", at.x, at.y, at.z);
  if (place.size() != 24)
    throw InputError(
        fmt::format("particle {} is too far away for the columns of a .pdb file", system.id[tag]));
  return fmt::format("ATOM  {:5} {:<4.4} {:<4.4}{:1}{:4}{:1.1}   {}  1.00  0.00      {:<4.4}{:>2.2}\n",
                     (system.id_range.first + tag + 1) % 100'000, name,
                     fmt::format("{:>3}", AtomNames::text(names.residue, tag, "MOL")),
                     chain.size() == 1 ? chain : "", std::max<int64_t>(resid, -999) % 10'000,
                     AtomNames::text(names.insertion_code, tag, ""), place, chain, element);
}

void write_pdb(OutputFile& file, const System& system, const State& state, const TextExtras& /*extras*/) {
  file.write(fmt::format("REMARK   1 From mote {}\n", version));
  if (system.has_box) {
    const auto [lengths, angles] = CellShape::of(state.box);
    file.write(fmt::format("CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n", lengths.x,
                           lengths.y, lengths.z, angles.x, angles.y, angles.z));
  }
  for_each_piece(system, state, [&](const System& piece, const State& own) {
    for (int32_t tag = 0; tag < piece.size(); ++tag) file.write(pdb_atom_line(piece, tag, own.position[tag]));
  });
  file.write("END\n");
}

}  // namespace

void add_pdb_format(FileFormats& formats) {
  formats.push_back(
      {.name = "pdb",
       .title = "PDB file",
       .extensions = std::vector<std::string>{".pdb", ".ent"},
       .contents = std::vector{FileFormat::molecules, FileFormat::residues, FileFormat::box},
       .can_be_divided = true,
       .names_elements = true,
       .is_in_nanometres = false,
       .is_ours = [](const std::filesystem::path& /*path*/,
                     std::string_view start) { return start.starts_with("REMARK   1 From mote"); },
       .read = read_pdb,
       .write_text = write_pdb,
       .count_frames = count_pdb_frames,
       .check_fits = check_units_are_atomic,
       .is_for_molecules = true});
}

}  // namespace mote
