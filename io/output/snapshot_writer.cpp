#include "io/output/snapshot_writer.hpp"

namespace mote {

SnapshotWriter::SnapshotWriter(Device& device, const std::filesystem::path& path, const RunDescription& run,
                               const SnapshotsConfig& contents, const Archive* checkpoint)
    : file_(path, run, contents, checkpoint),
      with_energy_(contents.has(SnapshotField::energy)),
      ring_{Frame(device, run.system.size(), contents.has(SnapshotField::force)),
            Frame(device, run.system.size(), contents.has(SnapshotField::force))},
      thread_([this] { write_frames(); }) {}

SnapshotWriter::~SnapshotWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void SnapshotWriter::wait_until_pending(size_t most) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || submitted_ - written_ <= most; });
  if (failure_) std::rethrow_exception(failure_);
}

void SnapshotWriter::submit(const Engine& engine, int64_t step, double time) {
  wait_until_pending(ring_.size() - 1);
  Frame& frame = ring_[submitted_ % ring_.size()];
  engine.particles().capture(frame);
  if (with_energy_) frame.energy = engine.particle_energies();
  frame.step = step;
  frame.time = time;
  {
    const std::lock_guard lock(mutex_);
    ++submitted_;
  }
  changed_.notify_all();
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
      ring_[written_ % ring_.size()].unpack(state);
      file_.append(state);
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
