#include "io/formats/read_structure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/stored_system.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/formats/table/csv_table.hpp"
#include "io/formats/text_trajectory.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/domain/division.hpp"

namespace mote {

namespace fs = std::filesystem;

namespace {

Structure with_element_masses(Structure structure, std::optional<UnitSystem> units) {
  if (!units || !is_atomic(structure.units.value_or(*units)) || !structure.mass.empty()) return structure;
  const bool are_elements = std::ranges::all_of(
      structure.labels, [](const TypeLabel& label) { return element_named(label.name).has_value(); });
  for (TypeLabel& label : structure.labels) {
    if (!label.mass && (are_elements || is_unmistakable_symbol(label.name)))
      label.mass = element_named(label.name).value().mass;
  }
  return structure;
}

/// Some kilobytes in lower case, or nothing from a pipe, where looking would use them up.
std::string start_of_text(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  std::string start(4096, '\0');
  start.resize(TextInput(path).rdbuf()->sgetn(start.data(), std::ssize(start)));
  return lowercase(start);
}

FileFormat format_by_text(const std::string& start) {
  if (start.find("item: time") <= 3 || start.find("item: unit") <= 3) return FileFormat::lammps_dump;
  const auto has = [&](std::string_view words) { return start.find(words) != std::string::npos; };
  return has("atoms") && has("atom types") && has("xlo xhi") ? FileFormat::lammps_data : FileFormat::unknown;
}

Structure read_text_structure(std::istream& input, const std::string& name, FileFormat format, int64_t frame,
                              std::optional<UnitSystem> units, WorkShare share) {
  // Looking at the next frame too shows whether this one has more rows than it counts.
  constexpr int64_t all = std::numeric_limits<int64_t>::max();
  return TextTrajectory(input, name, format, frame < 0 || frame > all - 2 ? all : frame + 2, share)
      .read(frame, units);
}

}  // namespace

FileFormat format_of_input(const fs::path& path) {
  const FileFormat by_name = format_of(path);
  if (is_gadget_binary(path)) return FileFormat::gadget;
  if (h5::starts_as_hdf5(path))
    return by_name == FileFormat::h5md || is_h5md(path) ? FileFormat::h5md : FileFormat::gadget;
  const std::string start = start_of_text(path);
  if (start.starts_with("\x89hdf") ||
      (same_name(path.extension().string(), ".gz") && by_name == FileFormat::checkpoint))
    throw InputError(fmt::format("cannot read {}: only text can be read while it is compressed; run gunzip",
                                 path.string()));
  const FileFormat by_text = by_name == FileFormat::deck || by_name == FileFormat::checkpoint
                                 ? FileFormat::unknown
                                 : format_by_text(start);
  return by_text == FileFormat::unknown ? by_name : by_text;
}

Structure read_structure(const fs::path& path, std::optional<int64_t> frame, std::optional<UnitSystem> units,
                         Communicator* ranks) {
  const WorkShare share = IdRange{ranks}.share();
  TextInput input(path);
  LineReader lines(input, path.string(), 0, share);
  const FileFormat format = format_of_input(path);
  if (frame && !holds_many_frames(format) && format != FileFormat::unknown)
    throw InputError(fmt::format("{}: {}", path.string(), only_some_have_frames));
  if (format == FileFormat::gadget && ranks != nullptr)
    refuse_on_ranks("", "a short-range system in a Gadget file");
  if (format == FileFormat::gadget) return read_gadget(path, units).bodies;
  if (format == FileFormat::csv) return with_element_masses(read_csv_table(lines, units), units);
  if (format == FileFormat::lammps_data) {
    Structure data = read_lammps_data(lines);
    if (!data.units) doubt_mentioned_units(data, data.file_units.remarks, units, path.string());
    convert_stated_units(data, units);
    return with_element_masses(std::move(data), units);
  }
  if (has_text_frames(format)) {
    Structure text = read_text_structure(input, path.string(), format, frame.value_or(-1), units, share);
    return format == FileFormat::gro ? std::move(text) : with_element_masses(std::move(text), units);
  }
  if (format == FileFormat::h5md)
    return with_element_masses(read_h5md_frame(path, frame.value_or(-1), share, units), units);
  if (format == FileFormat::checkpoint) return structure_in(read_checkpoint(path, ranks != nullptr), ranks);
  throw InputError(fmt::format(
      "cannot tell the format of {}: a table ends in .csv, .tsv or .txt; a LAMMPS data file ends in "
      ".data, .lmp or .lammps, or starts with 'data.'; others end in .xyz, .extxyz, .dump, .lammpstrj, .gro "
      "or .h5md, and a checkpoint in .h5. "
      "Nor does it start like a Gadget file, or one of LAMMPS's. Text may be compressed with gzip; unpack "
      "anything else",
      path.string()));
}

}  // namespace mote
