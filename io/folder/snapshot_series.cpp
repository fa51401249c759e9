#include "io/folder/snapshot_series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/text/text_input.hpp"

namespace mote {

namespace fs = std::filesystem;

std::string SnapshotSeries::name_of(std::int64_t index) { return fmt::format("snapshot_{:04}.hdf5", index); }

std::optional<std::int64_t> SnapshotSeries::index_of(const std::string& name) {
  const std::string stem = fs::path(name).stem().string();
  const std::int64_t index = parse_integer(stem.substr(stem.find('_') + 1)).value_or(-1);
  if (index < 0 || name != name_of(index)) return std::nullopt;
  return index;
}

std::vector<fs::path> SnapshotSeries::files_from(std::int64_t first) const {
  std::vector<std::int64_t> indices;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    const std::optional<std::int64_t> index = index_of(entry.path().filename().string());
    if (index && *index >= first && !entry.is_directory(ignored)) indices.push_back(*index);
  }
  std::ranges::sort(indices, std::greater());
  std::vector<fs::path> found(indices.size());
  std::ranges::transform(indices, found.begin(), [&](std::int64_t index) { return file(index); });
  return found;
}

std::vector<fs::path> SnapshotSeries::files() const {
  std::vector<fs::path> found = files_from(0);
  std::ranges::reverse(found);
  return found;
}

std::int64_t SnapshotSeries::first_missing() const {
  std::int64_t index = 0;
  while (fs::exists(file(index))) ++index;
  return index;
}

}  // namespace mote
