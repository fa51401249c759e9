#include "io/formats/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/stored_system.hpp"
#include "io/formats/csv_table.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/hdf5.hpp"
#include "io/formats/lammps_data.hpp"
#include "io/formats/stated_units.hpp"
#include "io/formats/text_trajectory.hpp"
#include "kernels/core/errors.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"
#include "sim/ranks/division.hpp"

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

int64_t frame_index(const std::string& file, int64_t wanted, int64_t frames) {
  if (wanted >= frames || wanted < -frames)
    throw InputError(fmt::format("{} has {} frames, so there is no frame {}", file, frames, wanted));
  return wanted < 0 ? frames + wanted : wanted;
}

FileFormat format_of(const fs::path& path) {
  static const std::map<std::string, FileFormat> by_extension = {{".csv", FileFormat::csv},
                                                                 {".tsv", FileFormat::csv},
                                                                 {".txt", FileFormat::csv},
                                                                 {".data", FileFormat::lammps_data},
                                                                 {".lmp", FileFormat::lammps_data},
                                                                 {".lammps", FileFormat::lammps_data},
                                                                 {".h5md", FileFormat::h5md},
                                                                 {".h5", FileFormat::checkpoint},
                                                                 {".yaml", FileFormat::deck},
                                                                 {".yml", FileFormat::deck},
                                                                 {".json", FileFormat::deck},
                                                                 {".xyz", FileFormat::xyz},
                                                                 {".extxyz", FileFormat::xyz},
                                                                 {".gro", FileFormat::gro},
                                                                 {".dump", FileFormat::lammps_dump},
                                                                 {".lammpstrj", FileFormat::lammps_dump},
                                                                 {".lammpsdump", FileFormat::lammps_dump},
                                                                 {".hdf5", FileFormat::gadget}};
  if (same_name(path.extension().string(), ".gz")) return format_of(path.stem());
  const auto found = by_extension.find(lowercase(path.extension().string()));
  if (found != by_extension.end()) return found->second;
  const std::string name = lowercase(path.filename().string()) + '.';
  if (name.starts_with("dump.")) return FileFormat::lammps_dump;
  return name.starts_with("data.") ? FileFormat::lammps_data : FileFormat::unknown;
}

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
                         Ranks* ranks) {
  const WorkShare share = Slice{ranks}.share();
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

void check_unique_ids(const std::vector<int64_t>& ids, const std::vector<int64_t>& lines,
                      const std::string& name) {
  std::vector<size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return ids[a] < ids[b]; });
  const auto twin =
      std::adjacent_find(order.begin(), order.end(), [&](size_t a, size_t b) { return ids[a] == ids[b]; });
  if (twin == order.end()) return;
  throw InputError(fmt::format("{}:{}: the id {} is already used on line {}", name, lines[twin[1]],
                               ids[*twin], lines[*twin]));
}

}  // namespace mote
