// H5MD 1.1 trajectories, laid out as MDAnalysis needs them. docs/files.md describes the layout.
#pragma once

#include <memory>

#include "io/formats/common/file_format.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

constexpr int32_t h5md_layout_version = 1;

/// MDAnalysis knows no electron volt, so metal forces are stored in kJ/mol per angstrom.
constexpr double h5md_force_factor(UnitSystem units) {
  return units == UnitSystem::metal ? si::electron_volt * si::avogadro / 1000 : 1;
}

/// The members of bonded interactions are ids under /connectivity. H5MD has no place for their types.
struct BondPaths {
  explicit BondPaths(const std::string& kind)
      : members("connectivity/" + kind + "s"),
        types("parameters/mote/" + kind + "_types"),
        type_names("parameters/mote/" + kind + "_type_names") {}

  std::string members, types, type_names;
};

constexpr const char* other_kinds_path = "parameters/mote/other_kinds";

/// Its functions throw RunError.
class H5mdWriter {
 public:
  /// Starts a file, or with a checkpoint goes on with one that has been rolled back to it.
  H5mdWriter(std::filesystem::path path, const RunDescription& run, const SnapshotsConfig& contents,
             const Archive* checkpoint = nullptr);
  ~H5mdWriter();

  /// The file is whole after each frame, though not while one is being written.
  void append(const State& state);
  /// Syncs the file, and records how to roll it back to its present state.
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

/// Returns whether this is a readable HDF5 file that says it is H5MD.
bool is_h5md(const std::filesystem::path& path);

/// Throws InputError. Another program's file that states its units is converted to the request's.
Structure read_h5md_frame(const ReadRequest& request);

/// Counts the frames that every series has, since a running or killed job may be partway through one.
int64_t count_h5md_frames(const std::filesystem::path& path);

/// Reads every frame, and throws InputError if the file is damaged.
TrajectorySummary inspect_h5md(const std::filesystem::path& path);

}  // namespace mote
