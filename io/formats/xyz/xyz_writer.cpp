#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/xyz/xyz.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"

namespace mote {
namespace {

std::string xyz_cell_keys(const System& system, const Box& box) {
  if (!system.has_box) return "pbc=\"F F F\"";
  const auto flag = [&](int axis) { return box.periodic(axis) ? 'T' : 'F'; };
  return fmt::format(R"(Lattice="{} 0 0 {} {} 0 {} {} {}" Origin="{} {} {}" pbc="{} {} {}")", box.size.x,
                     box.xy, box.size.y, box.xz, box.yz, box.size.z, box.origin.x, box.origin.y, box.origin.z,
                     flag(0), flag(1), flag(2));
}

/// Returns each type's element, by its name or else its mass, or X.
std::vector<std::string> elements_of_types(const TextFrame& frame) {
  const System& system = frame.system;
  std::vector<std::string> symbols(system.type_names.size(), "X");
  if (frame.units && !is_atomic(*frame.units)) return symbols;
  const std::vector<TypeCensus> types = system.type_census();
  for (size_t index = 0; index < symbols.size(); ++index) {
    // A mass of exactly 1 is a reduced one, and no hydrogen.
    std::optional<Element> element = element_named(system.type_names[index]);
    const double mass = types[index].heaviest;
    // After repartitioning, a hydrogen may weigh as much as helium, and an oxygen as much as nitrogen.
    const std::optional<double> shifted = system.note.hydrogen_mass;
    if (!element && mass != 1 && (!shifted || mass < *shifted)) element = element_weighing(mass);
    if (!element && mass == shifted) element = element_named("H");
    if (element) symbols[index] = element->symbol;
  }
  return symbols;
}

/// ASE takes its velocities only from momenta.
std::vector<Vec3d> momenta_for_ase(const TextFrame& frame) {
  if (!frame.units || !is_atomic(*frame.units) || frame.system.mass.empty()) return {};
  const double speed = ase_speed_in(*frame.units);
  std::vector<Vec3d> momenta(frame.velocity.size());
  for (size_t i = 0; i < momenta.size(); ++i) momenta[i] = frame.velocity[i] * (frame.system.mass[i] / speed);
  return momenta;
}

std::string xyz_note_keys(const TextFrame& frame) {
  RunNote note = note_beside_box(frame.system);
  note.units = frame.units;
  const bool is_moving = frame.units && is_atomic(*frame.units) && !frame.velocity.empty();
  std::string keys = is_moving ? " velocity_unit=\"A/fs\"" : "";
  for (const auto& [key, value] : note_entries(note)) keys += fmt::format(" mote_{}={}", key, value);
  return keys;
}

void check_xyz_fits(const System& system, std::optional<UnitSystem> /*units*/) {
  for (const std::string& name : system.type_names) {
    if (name.find_first_of(" \"\\") == std::string::npos) continue;
    throw InputError(
        fmt::format("an XYZ file cannot hold the type {}, which has a space, quote or backslash; rename it, "
                    "or use .csv or .h5md",
                    shown(name)));
  }
}

void write_xyz_frame(OutputFile& file, const TextFrame& frame) {
  const System& system = frame.system;
  const State& state = frame.state;
  const std::vector<std::string> elements = elements_of_types(frame);
  // ASE takes only elements for species, and OVITO takes its types from the first column that could be one.
  const bool has_species_first = names_are_elements(system, frame.units);
  RowWriter rows(frame);
  rows.add_by_type(has_species_first ? "species:S:1" : "type:S:1", system.type_names);
  rows.add("pos:R:3", state.position);
  if (!has_species_first) rows.add_by_type("species:S:1", elements);
  rows.add("id:I:1", system.id);
  rows.add("masses:R:1", system.mass);
  rows.add("molecule:I:1", system.molecule);
  rows.add("charge:R:1", system.charge);
  rows.add("radius:R:1", system.radius);
  // libAtoms, whose format this is, has velocities in angstroms per femtosecond.
  rows.add("velo:R:3", frame.velocity, frame.units == UnitSystem::metal ? -3 : 0);
  const std::vector<Vec3d> momenta = momenta_for_ase(frame);
  if (!momenta.empty()) rows.add("momenta:R:3", momenta);
  rows.add("forces:R:3", frame.force);
  rows.add("energies:R:1", state.energy);
  for (const auto& [name, values] : state.fields) rows.add(name + ":R:1", values);
  if (!frame.is_first()) return rows.write(file);
  file.write(fmt::format("{}\n{} Properties={} Time={} Step={} mote_types=\"{}\"{}\n", system.total(),
                         xyz_cell_keys(system, state.box), fmt::join(rows.headings(), ":"), state.time,
                         state.step, fmt::join(system.type_names, " "), xyz_note_keys(frame)));
  rows.write(file);
}

}  // namespace

void add_xyz_format(FileFormats& formats) {
  formats.push_back({.name = "xyz",
                     .title = "XYZ file",
                     .extensions = std::vector<std::string>{".xyz", ".extxyz"},
                     .contents = std::vector{FileFormat::charges, FileFormat::molecules, FileFormat::radii,
                                             FileFormat::box, FileFormat::extra_columns},
                     .can_be_divided = true,
                     .names_elements = true,
                     .is_in_nanometres = false,
                     .is_ours =
                         [](const std::filesystem::path& /*path*/, std::string_view start) {
                           return start.find(":S:1:pos:R:3:") != std::string_view::npos &&
                                  start.find(":id:I:1:masses:R:1") != std::string_view::npos;
                         },
                     .text_frames = {{skip_xyz_frame, read_xyz_frame, write_xyz_frame, false}},
                     .check_fits = check_xyz_fits});
}

}  // namespace mote
