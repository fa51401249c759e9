#include "io/formats/common/file_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace fs = std::filesystem;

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

void check_writable_format(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  const FileFormat format = format_of(path);
  const bool is_known = extension == ".csv" || format == FileFormat::lammps_data ||
                        holds_many_frames(format) || format == FileFormat::gadget;
  if (!is_known || extension == ".gz") {
    throw InputError(
        fmt::format("cannot write {}: end the name in .csv, .data, .xyz, .dump, .gro, .h5md or .hdf5",
                    shown(path.string())));
  }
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
