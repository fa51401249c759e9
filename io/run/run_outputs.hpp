#pragma once

#include "io/output/log_writer.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/snapshot_writer.hpp"
#include "sim/run/run_listener.hpp"

namespace mote {

/// Returns an event's file, and its columns there.
std::pair<const char*, Named<double>> row_of(const BodyEvent& event);

/// A job's log and the tables of its observables, events and exchanges. Its copies all write to the same
/// ones.
class RunTables {
 public:
  /// With `goes_on`, appends to files that have been rolled back to a checkpoint.
  RunTables(const RunFolder& folder, const Config& config, bool goes_on);

  void add_sample(int64_t copy, const Sample& sample) { write(0, copy, sample); }
  void add_rows(int64_t copy, size_t observable, TimePoint now, const Rows& rows);
  void add_events(int64_t copy, std::span<const BodyEvent> events);
  void add_exchanges(TimePoint now, std::span<const int64_t> walkers);

  void flush();
  void save(Archive& checkpoint);
  /// Puts the tables on the disk.
  void close();

 private:
  void write(size_t file, int64_t copy, const Sample& row);

  bool has_copies_;
  std::vector<std::string> names_;
  /// The log, each observable's, and then those of the events or the exchanges.
  std::vector<LogWriter> files_;
};

/// What is written of one system's particles: its snapshots and its final state. With id ranges every rank
/// has one, and only the leader saves and closes it.
class ParticleFiles {
 public:
  static bool has_topology(const System& system);

  /// The system must last until the next change_system(). With `saved`, the files must have been rolled back
  /// to that. A follower has no record.
  ParticleFiles(std::filesystem::path folder, FolderRecord* record, Device& device, const System& system,
                const Config& config, const Archive* saved, std::string resolved_deck, bool in_background);

  void add_snapshot(Replica replica, TimePoint now) {
    snapshots_.value().submit(replica, now.step, now.time);
  }
  void change_system(const System& system);
  void save(Archive& checkpoint);
  /// Puts the snapshots on the disk.
  void close();
  void write_final_state(Replica replica, TimePoint now) const;

 private:
  std::filesystem::path folder_;
  FolderRecord* record_;
  const Config& config_;
  std::string resolved_deck_;
  std::optional<SnapshotWriter> snapshots_;
};

}  // namespace mote
