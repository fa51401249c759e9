#include "io/formats/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/stored_system.hpp"
#include "io/deck/deck.hpp"
#include "io/formats/csv_table.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/gro.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/hdf5.hpp"
#include "io/formats/lammps_data.hpp"
#include "io/formats/lammps_dump.hpp"
#include "io/formats/text_trajectory.hpp"
#include "io/formats/xyz.hpp"
#include "kernels/core/errors.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"
#include "sim/ranks/division.hpp"

namespace mote {

namespace fs = std::filesystem;

namespace {

Structure with_element_masses(Structure structure, std::optional<UnitSystem> units) {
  if (!units || !is_atomic(*units) || !structure.mass.empty()) return structure;
  for (TypeLabel& label : structure.labels) {
    if (const std::optional<Element> element = element_named(label.name); element && !label.mass)
      label.mass = element->mass;
  }
  return structure;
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

const std::vector<std::string>& unit_system_names() {
  static const std::vector<std::string> names = {"lj", "metal", "real", "nbody", "solar", "galactic"};
  return names;
}

std::string name_of(UnitSystem units) { return unit_system_names().at(static_cast<size_t>(units)); }

std::optional<UnitSystem> unit_system_named(std::string_view name) {
  const std::vector<std::string>& names = unit_system_names();
  const auto found = std::find(names.begin(), names.end(), lowercase(name));
  return found == names.end() ? std::nullopt : std::optional(static_cast<UnitSystem>(found - names.begin()));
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
  const auto found = by_extension.find(lowercase(path.extension().string()));
  if (found != by_extension.end()) return found->second;
  const std::string name = lowercase(path.filename().string()) + '.';
  if (name.starts_with("dump.") && path.extension() != ".gz") return FileFormat::lammps_dump;
  return same_name(path.stem().string(), "data") ? FileFormat::lammps_data : FileFormat::unknown;
}

FileFormat format_of_input(const fs::path& path) {
  const FileFormat by_name = format_of(path);
  const bool is_gadget = is_gadget_binary(path) || (by_name != FileFormat::h5md && h5::starts_as_hdf5(path));
  return is_gadget ? FileFormat::gadget : is_lammps_dump(path) ? FileFormat::lammps_dump : by_name;
}

Structure read_structure(const fs::path& path, std::optional<int64_t> frame, std::optional<UnitSystem> units,
                         Ranks* ranks) {
  const WorkShare share = Slice{ranks}.share();
  std::ifstream input = open_input(path);
  LineReader lines(input, path.string(), 0, share);
  const FileFormat format = format_of_input(path);
  if (format == FileFormat::gadget && ranks != nullptr)
    refuse_on_ranks("", "a short-range system in a Gadget file");
  if (format == FileFormat::gadget) return read_gadget(path, units).bodies;
  if (format == FileFormat::csv) return with_element_masses(read_csv_table(lines), units);
  if (format == FileFormat::lammps_data) return with_element_masses(read_lammps_data(lines), units);
  if (has_text_frames(format)) {
    return with_element_masses(
        read_text_structure(input, path.string(), format, frame.value_or(-1), units, share), units);
  }
  if (format == FileFormat::h5md) return read_h5md_frame(path, frame.value_or(-1), share);
  if (format == FileFormat::checkpoint) return structure_in(read_checkpoint(path, ranks != nullptr), ranks);
  throw InputError(fmt::format(
      "cannot tell the format of {}: a table ends in .csv, .tsv or .txt; a LAMMPS data file ends in "
      ".data, .lmp or .lammps, or starts with 'data.'; others end in .xyz, .extxyz, .dump, .lammpstrj, .gro "
      "or .h5md, and a checkpoint in .h5. "
      "Nor does it start like a Gadget file or a LAMMPS dump",
      path.string()));
}

void describe_own_structure(Structure& structure, const std::vector<std::string>& type_names,
                            const std::string& deck) {
  if (type_names.size() > max_types) throw InputError("the file has too many types");
  for (const std::string& name : type_names) {
    TypeLabel& label = structure.labels.emplace_back(parse_type_label(name));
    label.number = static_cast<int32_t>(structure.labels.size());
  }
  const auto is_unnamed = [&](int32_t label) { return label < 0 || label >= std::ssize(type_names); };
  if (std::any_of(structure.label.begin(), structure.label.end(), is_unnamed)) {
    throw InputError("a particle in the file has a type that the file does not name");
  }
  const Config config = config_in_file(deck);
  structure.units = config.units;
  if (config.has_langevin()) structure.langevin_seed = config.seed;
  structure.knows_boundaries = true;
  if (deck != deck_of_units_alone(config.units)) structure.deck = deck;
}

std::string deck_of_units_alone(UnitSystem units) { return fmt::format("units: {}\n", name_of(units)); }

Config config_in_file(const std::string& deck) {
  for (const std::string& name : unit_system_names()) {
    const UnitSystem units = unit_system_named(name).value();
    if (deck == deck_of_units_alone(units)) return {.units = units};
  }
  std::istringstream text(deck);
  return Deck(text, "the file's own deck").config();
}

void check_writable_format(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  const FileFormat format = format_of(path);
  if (extension != ".csv" && format != FileFormat::lammps_data && !holds_many_frames(format) &&
      format != FileFormat::gadget) {
    throw InputError(
        fmt::format("cannot write {}: end the name in .csv, .data, .xyz, .dump, .gro, .h5md or .hdf5",
                    shown(path.string())));
  }
}

void check_format_fits(FileFormat format, const System& system, std::optional<UnitSystem> units) {
  if (format == FileFormat::lammps_data) check_lammps_data_fits(system);
  if (format == FileFormat::xyz) check_xyz_fits(system);
  if (format == FileFormat::gro) check_gro_fits(system, units);
}

void write_state(const fs::path& path, const RunDescription& run, const State& state) {
  check_writable_format(path);
  if (format_of(path) == FileFormat::gadget) return GadgetWriter(run, {}).write(path, state);
  if (format_of(path) == FileFormat::h5md) {
    replace_file(path, [&](const fs::path& partial) {
      H5mdWriter writer(partial, run, {});
      writer.append(state);
      writer.close();
    });
    return;
  }
  write_text_file(path, [&](OutputFile& file) {
    const FileFormat format = format_of(path);
    if (format == FileFormat::csv) return write_csv_table(file, run.system, state);
    if (format == FileFormat::lammps_data) return write_lammps_data(file, run.system, state);
    write_text_state(file, format, run.system, state, run.units, {});
  });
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
