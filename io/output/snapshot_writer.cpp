#include "io/output/snapshot_writer.hpp"

#include "io/folder/snapshot_series.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/text_trajectory.hpp"
#include "io/output/output_checks.hpp"
#include "sim/base/vectors.hpp"
#include "sim/model/leader_output.hpp"
#include "sim/observables/common/particle_fields.hpp"

namespace mote {
namespace {

void keep_group(State& state, const std::vector<int32_t>& tags) {
  keep_only(state.position, tags);
  keep_only(state.velocity, tags);
  keep_only(state.acceleration, tags);
  keep_only(state.energy, tags);
  for (auto& field : state.fields) keep_only(field.second, tags);
}

}  // namespace

SnapshotWriter::SnapshotWriter(Device& device, const std::filesystem::path& path, FolderRecord* record,
                               const RunDescription& run, const SnapshotsConfig& contents,
                               const Archive* checkpoint, bool in_background)
    : device_(device), path_(path), record_(record), units_(run.units), contents_(contents) {
  const RunDescription written{choose_particles(run.system), run.units, run.resolved_deck};
  if (contents.is_for_molecules()) molecules_.emplace(run.system.topology, run.system.size());
  with_pieces(written.system, {}, [&] {
    if (contents.format == SnapshotFormat::gadget) {
      gadget_.emplace(written, contents);
      if (checkpoint != nullptr) snapshots_ = SnapshotRecord::in(*checkpoint);
    } else if (contents.format == SnapshotFormat::h5md) {
      if (checkpoint == nullptr) record->begin(path);
      trajectory_.emplace(path, written, contents, checkpoint);
      if (checkpoint == nullptr) record->note_growing(path, hdf5_signature);
    } else if (contents.is_for_molecules()) {
      if (checkpoint == nullptr) record->begin(path);
      appender_ = writable_format(path).open_appender(
          path, {written.system.total(), run.system.has_box, contents.has(SnapshotField::velocity),
                 checkpoint != nullptr});
      record->note_growing(path, Rollback::of_appended(path, appender_->changing_bytes()).witness);
    } else {
      text_ = open_growing(path, *record, checkpoint != nullptr);
      has_noted_a_frame_ = !std::filesystem::is_empty(path);
    }
  });
  // Only the main thread may ask the other ranks for their pieces.
  if (!in_background || !run.system.id_range.is_whole()) return;
  make_ring(run.system.size());
  thread_ = std::thread([this] { write_frames(); });
}

SnapshotWriter::~SnapshotWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

const System& SnapshotWriter::choose_particles(const System& system) {
  if (const std::vector<int32_t>* tags = snapshot_group(contents_, system)) {
    group_ = *tags;
    chosen_ = system.collective_subset(*tags);
  } else if (writable_format(path_).text_frames && system.id_range.is_whole()) {
    chosen_ = system;
  } else {
    return *(system_ = &system);
  }
  return *(system_ = &chosen_);
}

void SnapshotWriter::make_ring(int32_t particles) {
  for (std::unique_ptr<Frame>& frame : ring_) {
    frame = std::make_unique<Frame>(device_, particles, contents_.has(SnapshotField::force));
  }
}

void SnapshotWriter::wait_until_pending(size_t most) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || submitted_ - written_ <= most; });
  if (failure_) std::rethrow_exception(failure_);
}

void SnapshotWriter::submit(Replica replica, int64_t step, double time) {
  std::vector<double> energy =
      contents_.has(SnapshotField::energy) ? replica.particle_energies() : std::vector<double>();
  if (!thread_.joinable()) {
    State state = replica.state(contents_.has(SnapshotField::force));
    state.step = step;
    state.time = time;
    state.energy = std::move(energy);
    state.fields = particle_fields(replica, contents_.fields);
    return write(state);
  }
  wait_until_pending(ring_.size() - 1);
  Frame& frame = *ring_[submitted_ % ring_.size()];
  replica.capture(frame);
  frame.energy = std::move(energy);
  ring_fields_[submitted_ % ring_.size()] = particle_fields(replica, contents_.fields);
  frame.step = step;
  frame.time = time;
  {
    const std::lock_guard lock(mutex_);
    ++submitted_;
  }
  changed_.notify_all();
}

void SnapshotWriter::save(Archive& checkpoint) {
  drain();
  if (trajectory_) return trajectory_->save(checkpoint);
  if (text_) return Rollback::of_appended(path_).save(checkpoint, path_);
  if (appender_) return Rollback::of_appended(path_, appender_->changing_bytes()).save(checkpoint, path_);
  snapshots_.save(checkpoint, path_.parent_path());
}

void SnapshotWriter::change_system(const System& system) {
  drain();
  if (trajectory_) {
    throw RunError("an H5MD trajectory cannot change its particles; set output.snapshots.format to gadget");
  }
  const System& written = choose_particles(system);
  if (gadget_) gadget_->change_system(written);
  if (thread_.joinable()) make_ring(system.size());
}

void SnapshotWriter::finish() {
  drain();
  if (trajectory_) trajectory_->close();
  if (text_) text_->close();
  appender_.reset();
  sync_to_disk(gadget_ ? path_.parent_path() : path_);
}

void SnapshotWriter::write(State& state) {
  if (molecules_) molecules_->wrap(state);
  if (group_) keep_group(state, *group_);
  with_pieces(*system_, state, [&] { append(state); });
}

void SnapshotWriter::append_to_trajectory(const State& state) {
  trajectory_->append(state);
  if (std::exchange(has_noted_a_frame_, true)) return;
  // The bytes by which a checkpoint would know the file serve the record too.
  Archive saved;
  trajectory_->save(saved);
  record_->note_growing(path_, Rollback::in(saved, path_).witness);
}

/// Each frame is flushed, so that a job can be watched.
void SnapshotWriter::append_text(const State& state) {
  if (!has_noted_a_frame_) record_->begin(path_);
  write_text_state(*text_, writable_format(path_), *system_, state, units_, contents_);
  text_->flush();
  if (!std::exchange(has_noted_a_frame_, true)) record_->note_growing(path_);
  // Syncing as the file grows leaves little for a checkpoint to wait for.
  constexpr size_t particles_between_syncs = 1 << 19;
  unsynced_particles_ += system_->total();
  if (unsynced_particles_ < particles_between_syncs) return;
  sync_to_disk(path_);
  unsynced_particles_ = 0;
}

void SnapshotWriter::append_molecules(const State& state) {
  if (!has_noted_a_frame_) record_->begin(path_);
  appender_->append(MolecularFrame::of(*system_, state, units_));
  if (!std::exchange(has_noted_a_frame_, true))
    record_->note_growing(path_, Rollback::of_appended(path_, appender_->changing_bytes()).witness);
}

void SnapshotWriter::append(const State& state) {
  if (trajectory_) return append_to_trajectory(state);
  if (text_) return append_text(state);
  if (appender_) return append_molecules(state);
  const std::filesystem::path file = SnapshotSeries(path_.parent_path()).file(std::ssize(snapshots_.lengths));
  record_->write(file, [&] { gadget_.value().write(file, state); });
  snapshots_.lengths.push_back(static_cast<int64_t>(std::filesystem::file_size(file)));
}

void SnapshotWriter::write_frames() {
  State state;
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return stopping_ || written_ < submitted_; });
    if (written_ == submitted_) return;
    lock.unlock();
    std::exception_ptr failure;
    try {
      ring_[written_ % ring_.size()]->unpack(state);
      state.fields = std::move(ring_fields_[written_ % ring_.size()]);
      write(state);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    ++written_;
    changed_.notify_all();
  }
}

}  // namespace mote
