#include "io/formats/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "io/formats/csv_table.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/lammps_data.hpp"
#include "kernels/core/errors.hpp"
#include "sim/names.hpp"

namespace mote {

namespace fs = std::filesystem;

FileFormat format_of(const fs::path& path) {
  static const std::map<std::string, FileFormat> by_extension = {
      {".csv", FileFormat::csv},         {".tsv", FileFormat::csv},
      {".txt", FileFormat::csv},         {".data", FileFormat::lammps_data},
      {".lmp", FileFormat::lammps_data}, {".lammps", FileFormat::lammps_data},
      {".h5md", FileFormat::h5md},       {".yaml", FileFormat::deck},
      {".yml", FileFormat::deck},        {".json", FileFormat::deck}};
  const auto found = by_extension.find(lowercase(path.extension().string()));
  if (found != by_extension.end()) return found->second;
  return same_name(path.stem().string(), "data") ? FileFormat::lammps_data : FileFormat::unknown;
}

Structure read_structure(const fs::path& path) {
  std::ifstream input = open_input(path);
  LineReader lines(input, path.string());
  const FileFormat format = format_of(path);
  if (format == FileFormat::csv) return read_csv_table(lines);
  if (format == FileFormat::lammps_data) return read_lammps_data(lines);
  throw InputError(
      fmt::format("cannot take particles from {}: a table ends in .csv, .tsv or .txt, and a LAMMPS data "
                  "file ends in .data, .lmp or .lammps, or starts with 'data.'",
                  path.string()));
}

void check_writable_format(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  const FileFormat format = format_of(path);
  if (extension != ".csv" && format != FileFormat::lammps_data && format != FileFormat::h5md) {
    throw InputError(
        fmt::format("cannot write {}: end the name in .csv, .data or .h5md", shown(path.string())));
  }
}

void write_state(const fs::path& path, const RunDescription& run, const State& state) {
  check_writable_format(path);
  if (format_of(path) == FileFormat::h5md) {
    replace_file(path, [&](const fs::path& partial) {
      H5mdWriter writer(partial, run);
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
