// H5MD 1.1 trajectories, laid out as MDAnalysis needs them. docs/files.md describes the layout.
#pragma once

#include <memory>

#include "io/formats/formats.hpp"

namespace mote {

constexpr int32_t h5md_layout_version = 1;

/// Throws RunError.
class H5mdWriter {
 public:
  H5mdWriter(std::filesystem::path path, const RunDescription& run);
  ~H5mdWriter();

  /// The file is whole on disk after each frame.
  void append(const State& state);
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

/// Reads every frame, and throws InputError if the file is damaged.
TrajectorySummary inspect_h5md(const std::filesystem::path& path);

}  // namespace mote
