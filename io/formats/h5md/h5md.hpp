// H5MD 1.1 trajectories, laid out as MDAnalysis needs them. docs/files.md describes the layout.
#pragma once

#include <memory>

#include "io/formats/common/file_format.hpp"
#include "sim/comm/archive.hpp"
#include "sim/config/config.hpp"

namespace mote {

constexpr int32_t h5md_layout_version = 1;

/// MDAnalysis knows no electron volt, so metal forces are stored in kJ/mol per angstrom.
constexpr double h5md_force_factor(UnitSystem units) {
  return units == UnitSystem::metal ? si::electron_volt * si::avogadro / 1000 : 1;
}

/// Throws RunError.
class H5mdWriter {
 public:
  /// Starts a file, or with a checkpoint goes on with one that has been rolled back to it.
  H5mdWriter(std::filesystem::path path, const RunDescription& run, const SnapshotsConfig& contents,
             const Archive* checkpoint = nullptr);
  ~H5mdWriter();

  /// The file is whole after each frame, though not while one is being written.
  void append(const State& state);
  /// Syncs the file, and records how to roll it back to this moment.
  void save(Archive& checkpoint) const;
  void close();

 private:
  struct File;
  std::filesystem::path path_;
  std::unique_ptr<File> file_;
};

struct TrajectorySummary {
  std::string creator;
  int64_t particles = 0;
  int64_t frames = 0;
  int64_t first_step = 0, last_step = 0;
  double first_time = 0, last_time = 0;
};

/// Whether this is a readable HDF5 file that says it is H5MD.
bool is_h5md(const std::filesystem::path& path);

/// A negative frame counts from the end. Another program's file is converted to `units` if it states its own.
/// Throws InputError.
Structure read_h5md_frame(const std::filesystem::path& path, int64_t frame, WorkShare share = {},
                          std::optional<UnitSystem> units = std::nullopt);

/// Those that every series has, since a run that is going on, or was killed, may be partway through one.
int64_t count_h5md_frames(const std::filesystem::path& path);

/// Reads every frame, and throws InputError if the file is damaged.
TrajectorySummary inspect_h5md(const std::filesystem::path& path);

}  // namespace mote
