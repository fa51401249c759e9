#include "io/output/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <set>

#include "io/deck/yaml.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/snapshot_series.hpp"
#include "io/output/picture_folder.hpp"
#include "io/output_file.hpp"
#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

// The summary vouches for the rest and a checkpoint for the log and trajectory, so each goes before them.
constexpr std::array fixed_names = {
    RunFolder::summary, RunFolder::previous_checkpoint, RunFolder::checkpoint, RunFolder::damaged_checkpoint,
    RunFolder::log,     RunFolder::trajectory,          RunFolder::report,     RunFolder::resolved_deck};

}  // namespace

Deck read_resolved_deck(const fs::path& folder) {
  std::ifstream text = open_input(folder / RunFolder::resolved_deck);
  return {text, folder / RunFolder::resolved_deck};
}

bool RunFolder::is_reserved(const std::string& name) {
  if (SnapshotSeries::index_of(lowercase(name))) return true;
  return std::any_of(fixed_names.begin(), fixed_names.end(),
                     [&](const char* own) { return same_name(own, name); });
}

std::vector<std::string> RunFolder::table_names(const Config& config) {
  std::vector<std::string> names;
  for (const ObservableConfig& observable : config.observe) names.push_back(observable.name.value() + ".csv");
  if (config.merges()) names.emplace_back(mergers);
  return names;
}

FolderLock::FolderLock(const fs::path& folder, IfHeld if_held) {
  std::error_code status;
  fs::create_directories(folder, status);
  if (status) {
    throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), status.message()));
  }
  if (access(folder.c_str(), W_OK) == 0) {
    descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
  // Any other failure means a file system with no locks, on which the run should still go ahead.
  if (flock(descriptor_, if_held == IfHeld::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(fmt::format("another run is using the folder {}", folder.string()));
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

std::optional<std::string> RunFolder::earlier_final_name() const {
  try {
    std::ifstream text = open_input(path_ / resolved_deck);
    const std::string name = parse_yaml(text, resolved_deck).scalar_at({"output", "final"});
    if (!name.empty() && name.find('/') == std::string::npos && !is_reserved(name)) return name;
  } catch (const InputError&) {
    // With no readable record of it, the file is not known to be ours, and stays.
  }
  return std::nullopt;
}

std::vector<fs::path> RunFolder::results(const Config& config) const {
  std::vector<std::string> names(fixed_names.begin(), fixed_names.end());
  // The resolved deck marks the others as ours, so it goes last.
  for (const auto& name : std::set{config.output.final_state, earlier_final_name()}) {
    if (name) names.insert(names.end() - 1, *name);
  }
  std::vector<std::string> tables = table_names(config);
  try {
    for (const std::string& name : table_names(read_resolved_deck(path_).config())) tables.push_back(name);
  } catch (const InputError&) {
    // As for the final file.
  }
  for (const std::string& name : std::set(tables.begin(), tables.end())) names.insert(names.end() - 1, name);
  std::vector<fs::path> found;
  for (const fs::path& picture : PictureFolder(path_ / pictures).files_from(0)) {
    names.insert(names.end() - 1, fs::path(pictures) / picture.filename());
  }
  for (const std::string& name : names) {
    if (name == resolved_deck) {
      const std::vector<fs::path> snapshots = SnapshotSeries(path_).files_from(0);
      std::remove_copy_if(snapshots.begin(), snapshots.end(), std::back_inserter(found), is_foreign_snapshot);
    }
    for (const fs::path& file : {path_ / name, partial_path(path_ / name)}) {
      const fs::file_status status = fs::symlink_status(file);
      if (fs::exists(status) && !fs::is_directory(status)) found.push_back(file);
    }
  }
  return found;
}

}  // namespace mote
