#include "io/output/run_folder.hpp"

#include <fmt/format.h>

#include "io/folder/snapshot_series.hpp"
#include "io/formats/common/file_format.hpp"
#include "kernels/core/errors.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// Returns the folders in which snapshots and final states go.
std::vector<fs::path> particle_folders(const fs::path& folder, const Config& config) {
  if (!config.copies) return {folder};
  std::vector<fs::path> folders;
  for (int64_t copy = 0; copy < *config.copies && (trajectory_of(config) || config.output.final_state);
       ++copy) {
    if (const fs::path own = folder / RunFolder::copy_folder(copy); fs::is_directory(own))
      folders.push_back(own);
  }
  return folders;
}

}  // namespace

Deck read_resolved_deck(const fs::path& folder) {
  std::ifstream text = open_input(folder / RunFolder::resolved_deck);
  return {text, folder / RunFolder::resolved_deck};
}

std::vector<fs::path> frame_files_in(const fs::path& folder) {
  if (!fs::exists(folder / RunFolder::resolved_deck))
    throw InputError(folder.string() + " is not the folder of a run");
  const Config config = read_resolved_deck(folder).config();
  if (std::vector<fs::path> snapshots = SnapshotSeries(folder).files(); !snapshots.empty()) return snapshots;
  const fs::path trajectory = folder / RunFolder::trajectory_name(config);
  const auto count_frames = writable_format(trajectory).count_frames;
  if (fs::exists(trajectory) &&
      (count_frames != nullptr ? count_frames(trajectory) > 0 : !fs::is_empty(trajectory)))
    return {trajectory};
  for (const std::string& name :
       {std::string(RunFolder::checkpoint), config.output.final_state.value_or("")}) {
    if (fs::is_regular_file(folder / name)) return {folder / name};
  }
  throw InputError(
      fmt::format("{} has no trajectory, checkpoint or final state; output.snapshots would keep frames",
                  folder.string()));
}

std::vector<fs::path> RunFolder::final_files_of(const Config& config) const {
  if (!config.output.final_state) return {};
  std::vector<fs::path> files = particle_folders(path_, config);
  for (fs::path& file : files) file /= *config.output.final_state;
  return files;
}

std::vector<fs::path> RunFolder::files_of(const Config& config, bool with_topology) const {
  std::vector<fs::path> files = final_files_of(config);
  for (const char* name : {resolved_deck, summary, checkpoint, previous_checkpoint})
    files.push_back(path_ / name);
  std::vector<std::string> tables = table_names(config);
  tables.emplace_back(log);
  for (const std::string& table : tables) {
    if (config.copies) files.push_back(path_ / rows_of_copies(table));
    if (!config.copies || has_means(config, table)) files.push_back(path_ / table);
  }
  if (config.copies) files.push_back(path_ / outcomes);
  if (config.tempers()) files.push_back(path_ / exchanges);
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  for (const fs::path& own : particle_folders(path_, config)) {
    if (config.copies) files.push_back(own / resolved_deck);
    if (!contents) continue;
    if (with_topology) files.push_back(own / topology);
    const std::vector<fs::path> frames = contents->format == SnapshotFormat::gadget
                                             ? SnapshotSeries(own).files_from(0)
                                             : std::vector{own / trajectory_name(config)};
    files.insert(files.end(), frames.begin(), frames.end());
  }
  return files;
}

}  // namespace mote
