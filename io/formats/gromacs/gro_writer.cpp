#include <fmt/format.h>

#include <algorithm>

#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/gromacs/gro.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::string gro_columns(Vec3d vector, int decimals, int64_t particle) {
  constexpr size_t width = 8;
  std::string text = fmt::format("{1:8.{0}f}{2:8.{0}f}{3:8.{0}f}", decimals, vector.x, vector.y, vector.z);
  if (text.size() == 3 * width) return text;
  throw InputError(
      fmt::format("particle {} is too far away or too fast for the columns of a .gro file", particle));
}

/// The format has no masses, so the title lists as many as its readers have room for.
std::string masses_for_gro_title(const System& system) {
  constexpr size_t longest = 200;
  if (system.mass.empty() || system.has_force_field) return "";
  const std::vector<TypeCensus> types = system.type_census();
  std::string listed;
  for (size_t type = 0; type < types.size() && listed.size() < longest; ++type) {
    const std::string& name = system.type_names[type];
    if (types[type].lightest != types[type].heaviest || name.find_first_of(" ,()=/:") != std::string::npos)
      continue;
    listed += fmt::format("{}{}:{}", listed.empty() ? "" : "/", name, types[type].lightest);
  }
  return ", masses = " + (listed.empty() ? "none" : listed);
}

void check_gro_fits(const System& system, std::optional<UnitSystem> units) {
  if (!is_atomic(units.value_or(UnitSystem::metal)))
    throw InputError("a .gro file is in nm, so it needs metal or real units");
  const auto is_wide = [](unsigned char letter) { return letter > 0x7f; };
  if (system.has_force_field) return;
  for (const std::string& name : system.type_names) {
    if (name.size() <= 5 && std::ranges::none_of(name, is_wide)) continue;
    throw InputError("a .gro file's names have at most 5 ASCII characters, which rules out the type " +
                     shown(name));
  }
}

void write_gro_frame(OutputFile& file, const TextFrame& frame) {
  constexpr int64_t wrap = 100'000;
  const System& system = frame.system;
  const State& state = frame.state;
  const GroScales scales = GroScales::in(frame.units.value_or(UnitSystem::metal));
  if (frame.is_first()) {
    RunNote note = system.note;
    note.units.reset();
    file.write(fmt::format("{}{} ({}{}) t= {} step= {}\n{}\n", gro_title_start, version, note_text(note),
                           masses_for_gro_title(system), state.time / scales.time, state.step,
                           system.total()));
  }
  for (int32_t i = 0; i < system.size(); ++i) {
    const AtomNames& names = system.names;
    const std::string name = AtomNames::text(names.atom, i, system.type_names[system.type[i]]);
    const int64_t number = system.id_range.first + i + 1;
    const bool is_alone = system.molecule.empty() || system.molecule[i] == 0;
    const int64_t residue = !names.residue_number.empty() ? std::max<int64_t>(names.shown_residue(i), -9999)
                            : is_alone                    ? number
                                                          : system.molecule[i];
    // Columns count bytes, where fmt counts characters.
    const std::string residue_name =
        (AtomNames::text(names.residue, i, is_alone ? name : "MOL") + "     ").substr(0, 5);
    file.write(fmt::format("{:5}{}{:>5.5}{:5}", residue % wrap, residue_name, name, number % wrap));
    file.write(gro_columns(state.position[i] * (1 / scales.length), 3, system.id[i]));
    if (!frame.velocity.empty())
      file.write(gro_columns(frame.velocity[i] * (scales.time / scales.length), 4, system.id[i]));
    file.write("\n");
  }
  if (system.id_range.first + system.size() < system.total()) return;
  const Box& box = state.box;
  std::vector<double> values = {box.size.x, box.size.y, box.size.z};
  if (box.tilted()) values.insert(values.end(), {0, 0, box.xy, 0, box.xz, box.yz});
  for (const double value : values)
    file.write(fmt::format(" {:9.5f}", system.has_box ? value / scales.length : 0));
  file.write("\n");
}

}  // namespace

void add_gro_format(FileFormats& formats) {
  formats.push_back({.name = "gro",
                     .title = "GROMACS .gro file, in nm",
                     .extensions = std::vector<std::string>{".gro"},
                     .contents = std::vector{FileFormat::molecules, FileFormat::residues, FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = true,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.starts_with("From mote"); },
                     .text_frames = {{skip_gro_frame, read_gro_frame, write_gro_frame, false}},
                     .check_fits = check_gro_fits,
                     .is_for_molecules = true});
}

}  // namespace mote
