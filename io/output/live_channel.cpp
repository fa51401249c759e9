#include "io/output/live_channel.hpp"

#include <fmt/format.h>

#include <fstream>

#include "io/output/run_folder.hpp"
#include "io/support/output_file.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Opening a file is what makes a network file system fetch it again.
std::string start_of(const fs::path& path) { return first_bytes(path, 96); }

void remove_frames(const fs::path& folder) {
  std::error_code ignored;
  fs::remove(folder / RunFolder::live_frame, ignored);
  fs::remove(partial_path(folder / RunFolder::live_frame), ignored);
}

void warn(const std::exception& error) {
  fmt::print(stderr, "warning: viewers can no longer follow this run: {}\n", error.what());
}

}  // namespace

ViewFrame live_view_frame(ColumnReader& reader, const System& system, const Sample& sample) {
  ViewFrame view_frame =
      reader.view_frame(sample.step, sample.time, reader.useful_names(), LivePublisher::most_particles);
  if (view_frame.stride > 1) return view_frame;
  view_frame.bonds = system.topology.bonds.members;
  for (int32_t& tag : view_frame.bonds) tag += static_cast<int32_t>(system.id_range.first);
  view_frame.bonds = system.id_range.allgatherv(std::move(view_frame.bonds));
  AtomNames::for_each_array([&](const char* /*name*/, auto member) {
    view_frame.names.*member = system.id_range.allgatherv(system.names.*member);
  });
  view_frame.molecule = system.id_range.allgatherv(system.molecule);
  return view_frame;
}

void LivePublisher::check_room(const fs::path& folder) {
  const auto check = [&](const char* name, bool is_ours) {
    std::error_code ignored;
    if (is_ours && !fs::is_symlink(folder / name, ignored)) return;
    throw InputError(
        fmt::format("{} was not written by Mote, which needs that name for viewers. Move it, or "
                    "choose another --out",
                    (folder / name).string()));
  };
  // A job that was killed leaves both behind.
  check(RunFolder::watch_request,
        start_of(folder / RunFolder::watch_request).find_first_not_of("0123456789") == std::string::npos);
  const std::string frame = start_of(folder / RunFolder::live_frame);
  check(RunFolder::live_frame, frame.empty() || frame.starts_with("mote live frame"));
}

LivePublisher::LivePublisher(Replica replica, fs::path folder)
    : folder_(std::move(folder)), replica_(replica), reader_(replica) {
  remove_frames(folder_);
  // The job makes both files, since a network file system remembers for up to a minute that one is missing.
  for (const char* name : {RunFolder::watch_request, RunFolder::live_frame})
    std::ofstream(folder_ / name).flush();
  thread_ = std::thread([this] { answer_requests(); });
}

LivePublisher::~LivePublisher() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
  remove_frames(folder_);
  std::error_code ignored;
  fs::remove(folder_ / RunFolder::watch_request, ignored);
}

void LivePublisher::look(const Sample& sample) {
  wanted_ = false;
  const Clock::time_point started = Clock::now();
  try {
    LiveFrame frame{live_view_frame(reader_, replica_.system(), sample)};
    const std::chrono::duration<double> elapsed = started - std::exchange(last_look_, started);
    if (last_step_) frame.steps_per_second = static_cast<double>(sample.step - *last_step_) / elapsed.count();
    last_step_ = sample.step;
    const std::lock_guard lock(mutex_);
    frame_ = std::move(frame);
    cost_ = Clock::now() - started;
  } catch (const std::exception& error) {
    warn(error);
  }
  changed_.notify_all();
}

void LivePublisher::answer_requests() {
  constexpr int time_ratio = 50;  // A watched job gives the viewer one part in this many of its time.
  std::string answered;
  Clock::time_point last_request;
  Clock::duration pause = 1s;
  std::unique_lock lock(mutex_);
  while (!changed_.wait_for(lock, pause, [&] { return stopping_; })) {
    const std::string request = start_of(folder_ / RunFolder::watch_request);
    pause = Clock::now() - last_request < 5s ? 100ms : 1000ms;
    if (std::exchange(answered, request) == request) continue;
    wanted_ = true;
    changed_.wait(lock, [&] { return stopping_ || frame_; });
    if (!frame_) return;
    const LiveFrame frame = *std::exchange(frame_, std::nullopt);
    pause = std::max<Clock::duration>(100ms, time_ratio * cost_);
    last_request = Clock::now();
    lock.unlock();
    try {
      write_live_frame(folder_ / RunFolder::live_frame, frame);
    } catch (const std::exception& error) {
      remove_frames(folder_);
      return warn(error);
    }
    lock.lock();
  }
}

LiveSubscriber::LiveSubscriber(fs::path folder)
    : folder_(std::move(folder)), last_heading_(start_of(folder_ / RunFolder::live_frame)) {}

bool LiveSubscriber::may_be_running() const {
  return std::ifstream(folder_ / RunFolder::watch_request).is_open();
}

bool LiveSubscriber::request_frame() const {
  // This mode never creates the file, so a finished run's folder stays as it is.
  std::fstream file(folder_ / RunFolder::watch_request, std::ios::in | std::ios::out);
  file << std::chrono::steady_clock::now().time_since_epoch().count() << std::flush;
  return file.good();
}

std::optional<LiveFrame> LiveSubscriber::receive() {
  const fs::path path = folder_ / RunFolder::live_frame;
  const std::string heading = start_of(path);
  if (heading.empty() || std::exchange(last_heading_, heading) == heading) return std::nullopt;
  return read_live_frame(path);
}

}  // namespace mote
