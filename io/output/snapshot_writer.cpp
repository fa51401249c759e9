#include "io/output/snapshot_writer.hpp"

#include "io/formats/snapshot_series.hpp"
#include "io/output_file.hpp"

namespace mote {

SnapshotWriter::SnapshotWriter(Device& device, const std::filesystem::path& path, const RunDescription& run,
                               const SnapshotsConfig& contents, const Archive* checkpoint)
    : device_(device), path_(path), contents_(contents) {
  if (contents.format == SnapshotFormat::gadget) {
    gadget_.emplace(run, contents);
    if (checkpoint != nullptr) snapshots_ = SnapshotRecord::in(*checkpoint);
  } else {
    trajectory_.emplace(path, run, contents, checkpoint);
  }
  make_ring(run.system.size());
  thread_ = std::thread([this] { write_frames(); });
}

SnapshotWriter::~SnapshotWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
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

void SnapshotWriter::submit(const Engine& engine, int64_t step, double time) {
  wait_until_pending(ring_.size() - 1);
  Frame& frame = *ring_[submitted_ % ring_.size()];
  engine.particles().capture(frame);
  if (contents_.has(SnapshotField::energy)) frame.energy = engine.particle_energies();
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
  snapshots_.save(checkpoint, path_.parent_path());
}

void SnapshotWriter::change_system(const System& system) {
  drain();
  if (!gadget_) {
    throw RunError("an H5MD trajectory cannot change its particles; set output.snapshots.format to gadget");
  }
  gadget_->change_system(system);
  make_ring(system.size());
}

void SnapshotWriter::finish() {
  drain();
  if (trajectory_) trajectory_->close();
  sync_to_disk(trajectory_ ? path_ : path_.parent_path());
}

void SnapshotWriter::write(const State& state) {
  if (trajectory_) return trajectory_->append(state);
  const std::filesystem::path file = SnapshotSeries(path_.parent_path()).file(std::ssize(snapshots_.lengths));
  gadget_.value().write(file, state);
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
