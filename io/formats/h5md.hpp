// H5MD 1.1 trajectories, laid out as MDAnalysis needs them. docs/files.md describes the layout.
#pragma once

#include <memory>

#include "io/formats/formats.hpp"
#include "sim/archive.hpp"
#include "sim/config.hpp"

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

/// A frame of a trajectory that Mote wrote; a negative one counts from the end. Throws InputError.
Structure read_h5md_frame(const std::filesystem::path& path, int64_t frame, WorkShare share = {});

int64_t count_h5md_frames(const std::filesystem::path& path);

/// Reads every frame, and throws InputError if the file is damaged.
TrajectorySummary inspect_h5md(const std::filesystem::path& path);

}  // namespace mote
