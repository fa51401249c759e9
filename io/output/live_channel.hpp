// How a viewer follows a job through nothing but its folder. The viewer asks by writing a new number in
// one file, and the job answers by replacing another. No two machines' clocks are ever compared.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <thread>

#include "io/formats/live_frame.hpp"
#include "sim/view/column_reader.hpp"
#include "sim/view/live_viewer.hpp"

namespace mote {

/// Makes the frame that a viewer gets of a running job. With id ranges, every rank must call it.
ViewFrame live_view_frame(ColumnReader& reader, const System& system, const Sample& sample);

/// The job's side of the channel. Until a viewer asks, the step pays for reading one flag; a thread does the
/// rest. Trouble with a frame is a warning, and ends the publishing but not the run.
class LivePublisher final : public LiveViewer {
 public:
  static constexpr int32_t most_particles = 1 << 22;

  /// Throws InputError if someone else's file has one of the channel's names.
  static void check_room(const std::filesystem::path& folder);

  LivePublisher(Replica replica, std::filesystem::path folder);
  LivePublisher(const LivePublisher&) = delete;
  LivePublisher& operator=(const LivePublisher&) = delete;
  ~LivePublisher() override;

  bool wants_look() override { return wanted_; }
  void look(const Sample& sample) override;

 private:
  using Clock = std::chrono::steady_clock;

  void answer_requests();

  std::filesystem::path folder_;
  Replica replica_;
  ColumnReader reader_;
  std::atomic<bool> wanted_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
  std::optional<LiveFrame> frame_;
  Clock::duration cost_{};  ///< How long the last frame held up the run.
  Clock::time_point last_look_;
  std::optional<int64_t> last_step_;
  std::thread thread_;
};

/// The viewer's side of the channel.
class LiveSubscriber {
 public:
  /// A frame that is there already may be a killed job's, and is passed over.
  explicit LiveSubscriber(std::filesystem::path folder);

  /// Whether a job has the folder, or had it until it was killed.
  bool may_be_running() const;
  /// Returns false if the folder does not let this user ask.
  bool request_frame() const;
  /// Returns a frame only if it is newer than the last one returned. Throws InputError.
  std::optional<LiveFrame> receive();

 private:
  std::filesystem::path folder_;
  std::string last_heading_;
};

}  // namespace mote
