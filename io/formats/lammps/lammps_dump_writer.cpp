#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/lammps/lammps_dump.hpp"

namespace mote {
namespace {

void write_dump_bounds(OutputFile& file, const Box& box) {
  const auto flag = [&](int axis) { return box.periodic(axis) ? "pp" : "ff"; };
  file.write(fmt::format("ITEM: BOX BOUNDS {}{} {} {}\n", box.tilted() ? "xy xz yz " : "", flag(0), flag(1),
                         flag(2)));
  const TiltOverhang overhang(box);
  const Vec3d low = box.origin + overhang.low;
  const Vec3d high = box.origin + box.size + overhang.high;
  const Vec3d tilt{box.xy, box.xz, box.yz};
  for (int axis = 0; axis < 3; ++axis) {
    file.write(
        fmt::format("{} {}{}\n", low[axis], high[axis], box.tilted() ? fmt::format(" {}", tilt[axis]) : ""));
  }
}

void write_dump_frame(OutputFile& file, const TextFrame& frame) {
  const System& system = frame.system;
  const State& state = frame.state;
  const Box box = system.has_box ? state.box : frame.bounds ? *frame.bounds : enclosing_box(system, state);
  std::vector<Vec3d> wrapped = state.position;
  std::vector<Vec3i> images(box.any_periodic() ? wrapped.size() : 0);
  for (size_t i = 0; i < images.size(); ++i) {
    images[i] = box.image_of(wrapped[i]);
    wrapped[i] -= box.shift(images[i]);
  }
  std::vector<std::string> numbers;
  while (numbers.size() < system.type_names.size()) numbers.push_back(std::to_string(numbers.size() + 1));

  RowWriter rows(frame);
  rows.add("id", system.id);
  rows.add_by_type("type", numbers);
  // Other names would go in a typelabel column, on which ASE fails.
  if (names_are_elements(system, frame.units)) rows.add_by_type("element", system.type_names);
  rows.add("x y z", wrapped);
  rows.add("ix iy iz", images);
  rows.add("mass", system.mass);
  rows.add("mol", system.molecule);
  rows.add("q", system.charge);
  rows.add("radius", system.radius);
  rows.add("vx vy vz", frame.velocity);
  rows.add("fx fy fz", frame.force);
  rows.add("energy", state.energy);
  for (const auto& [name, values] : state.fields) rows.add(name, values);
  if (!frame.is_first()) return rows.write(file);
  // MDAnalysis counts on exactly nine lines, so there is no TIME or UNITS item. The note goes in the count's
  // heading, the one place that LAMMPS and the other readers all pass over.
  RunNote note = note_beside_box(system);
  note.units = frame.units;
  file.write(fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS (mote {})\n{}\n", state.step,
                         note_text(note, "=", " "), system.total()));
  write_dump_bounds(file, box);
  file.write(fmt::format("ITEM: ATOMS {}\n", fmt::join(rows.headings(), " ")));
  rows.write(file);
}

std::vector<std::string> dump_caveats(const System& system, std::optional<UnitSystem> units) {
  const auto is_number = [](const std::string& name) { return parse_integer(name).has_value(); };
  if (names_are_elements(system, units) || std::ranges::all_of(system.type_names, is_number)) return {};
  return {"has no place for the types' names"};
}

}  // namespace

void add_lammps_dump_format(FileFormats& formats) {
  formats.push_back({.name = "lammps_dump",
                     .title = "LAMMPS dump",
                     .extensions = std::vector<std::string>{".dump", ".lammpstrj", ".lammpsdump", "dump.*"},
                     .contents = std::vector{FileFormat::charges, FileFormat::molecules, FileFormat::radii,
                                             FileFormat::box, FileFormat::extra_columns},
                     .can_be_divided = true,
                     .names_elements = true,
                     .is_in_nanometres = false,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.starts_with("ITEM: "); },
                     .text_frames = {{skip_dump_frame, read_dump_frame, write_dump_frame, true}},
                     .recognizes =
                         [](const std::filesystem::path& /*path*/, std::string_view start) {
                           return start.find("item: time") <= 3 || start.find("item: unit") <= 3;
                         },
                     .caveats = dump_caveats});
}

}  // namespace mote
