#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "io/folder/folder_record.hpp"
#include "io/folder/rollback.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/support/output_file.hpp"
#include "sim/engine/replica.hpp"
#include "sim/molecules/whole_molecules.hpp"

namespace mote {

/// Writes a trajectory or Gadget snapshots on its own thread, from a ring of pinned frames. The step waits
/// only for the copy off the device, or for the disk when every frame is taken. With id ranges there is no
/// thread, and every rank makes one of these and submits to it.
class SnapshotWriter {
 public:
  /// `path` is the trajectory's. Gadget snapshots go in its folder instead. Only one writer at a time may be
  /// `in_background`, since only one thread may use HDF5. A follower has no record.
  SnapshotWriter(Device& device, const std::filesystem::path& path, FolderRecord* record,
                 const RunDescription& run, const SnapshotsConfig& contents, const Archive* checkpoint,
                 bool in_background);
  SnapshotWriter(const SnapshotWriter&) = delete;
  SnapshotWriter& operator=(const SnapshotWriter&) = delete;
  /// Writes the frames that are waiting, so that a failed run keeps them.
  ~SnapshotWriter();

  /// These throw the RunError that an earlier frame met.
  void submit(Replica replica, int64_t step, double time);
  void drain() { wait_until_pending(0); }
  /// Leaves the thread idle, so that the caller may use HDF5 until the next submit().
  void save(Archive& checkpoint);
  /// Later frames are of this system, on the same device. H5MD does not allow it.
  void change_system(const System& system);
  /// Puts every frame on the disk. Nothing may follow it.
  void finish();

 private:
  void wait_until_pending(size_t most);
  /// Returns the particles that are written.
  const System& choose_particles(const System& system);
  void make_ring(int32_t particles);
  void write_frames();
  void write(State& state);
  void append(const State& state);
  void append_to_trajectory(const State& state);
  void append_text(const State& state);
  void append_molecules(const State& state);

  Device& device_;
  std::filesystem::path path_;
  FolderRecord* record_;
  UnitSystem units_;
  SnapshotsConfig contents_;
  std::optional<std::vector<int32_t>> group_;
  System chosen_;  ///< A copy, for a group or for text, since the engine's may change while frames wait.
  const System* system_ = nullptr;        ///< That copy, or the engine's.
  std::optional<H5mdWriter> trajectory_;  ///< One of these four is set, except on a follower.
  std::optional<OutputFile> text_;
  std::optional<GadgetWriter> gadget_;
  std::unique_ptr<FrameAppender> appender_;
  std::optional<WholeMolecules> molecules_;  ///< Of the whole system, since a group may lack some bonds.
  SnapshotRecord snapshots_;
  bool has_noted_a_frame_ = false;
  size_t unsynced_particles_ = 0;
  std::array<std::unique_ptr<Frame>, 2> ring_;
  std::array<Named<std::vector<double>>, 2> ring_fields_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t submitted_ = 0;
  size_t written_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace mote
