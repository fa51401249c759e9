#include "io/formats/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/checkpoint/run_identity.hpp"
#include "io/deck/deck.hpp"
#include "io/formats/csv_table.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/hdf5.hpp"
#include "io/formats/lammps_data.hpp"
#include "kernels/core/errors.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/names.hpp"

namespace mote {

namespace fs = std::filesystem;

FileFormat format_of(const fs::path& path) {
  static const std::map<std::string, FileFormat> by_extension = {
      {".csv", FileFormat::csv},         {".tsv", FileFormat::csv},
      {".txt", FileFormat::csv},         {".data", FileFormat::lammps_data},
      {".lmp", FileFormat::lammps_data}, {".lammps", FileFormat::lammps_data},
      {".h5md", FileFormat::h5md},       {".h5", FileFormat::checkpoint},
      {".yaml", FileFormat::deck},       {".yml", FileFormat::deck},
      {".json", FileFormat::deck},       {".hdf5", FileFormat::gadget}};
  const auto found = by_extension.find(lowercase(path.extension().string()));
  if (found != by_extension.end()) return found->second;
  return same_name(path.stem().string(), "data") ? FileFormat::lammps_data : FileFormat::unknown;
}

FileFormat format_of_input(const fs::path& path) {
  const FileFormat by_name = format_of(path);
  const bool is_gadget = is_gadget_binary(path) || (by_name != FileFormat::h5md && h5::starts_as_hdf5(path));
  return is_gadget ? FileFormat::gadget : by_name;
}

Structure read_structure(const fs::path& path, std::optional<int64_t> frame,
                         std::optional<UnitSystem> units) {
  std::ifstream input = open_input(path);
  LineReader lines(input, path.string());
  const FileFormat format = format_of_input(path);
  if (format == FileFormat::gadget) return read_gadget(path, units).bodies;
  if (format == FileFormat::csv) return read_csv_table(lines);
  if (format == FileFormat::lammps_data) return read_lammps_data(lines);
  if (format == FileFormat::h5md) return read_h5md_frame(path, frame.value_or(-1));
  if (format == FileFormat::checkpoint) return structure_in(read_checkpoint(path));
  throw InputError(fmt::format(
      "cannot tell the format of {}: a table ends in .csv, .tsv or .txt; a LAMMPS data file ends in "
      ".data, .lmp or .lammps, or starts with 'data.'; a trajectory ends in .h5md, and a checkpoint in .h5. "
      "Nor does it start like a Gadget file",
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
  std::istringstream text(deck);
  const Config config = Deck(text, "the file's own deck").config();
  structure.units = config.units;
  if (config.has_thermostat()) structure.langevin_seed = config.seed;
  structure.knows_boundaries = true;
  structure.deck = deck;
}

void check_writable_format(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  const FileFormat format = format_of(path);
  if (extension != ".csv" && format != FileFormat::lammps_data && format != FileFormat::h5md &&
      format != FileFormat::gadget) {
    throw InputError(
        fmt::format("cannot write {}: end the name in .csv, .data, .h5md or .hdf5", shown(path.string())));
  }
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
  const auto write = format_of(path) == FileFormat::csv ? write_csv_table : write_lammps_data;
  write_text_file(path, [&](OutputFile& file) { write(file, run.system, state); });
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
