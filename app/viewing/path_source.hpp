#pragma once

#include "app/viewing/opening.hpp"
#include "app/viewing/stored_frames.hpp"
#include "io/output/live_channel.hpp"
#include "io/support/time_series.hpp"

namespace mote {

/// What `mote view` shows. It follows the job in a folder while that answers, and otherwise replays what is
/// stored.
class PathSource final : public Source {
 public:
  /// Throws InputError, unless a job may yet give something to show.
  explicit PathSource(ViewOptions options);

  std::shared_ptr<const Opening> opening() override;
  void poll(const std::string& field, const std::function<void(const RenderInput&)>& show) override;
  Playback playback() override;
  const TimeSeries& curves() override;
  void set_paused(bool paused) override;
  void step(int direction) override;
  void seek(int64_t frame) override;

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Config> notice_new_deck();
  void follow_job();
  void open_stored(bool at_end);
  void play();
  void accept(ViewFrame view_frame, const Config* config);

  ViewOptions options_;
  std::optional<LiveSubscriber> job_;
  std::optional<StoredFrames> stored_;  ///< While the job does not answer.
  std::shared_ptr<const Opening> opening_;
  std::string deck_;  ///< The folder's, when the opening was made.
  ViewFrame view_frame_;
  std::optional<std::string> shown_field_;
  std::filesystem::path log_;
  TimeSeries curves_;
  std::uintmax_t log_bytes_ = 0;
  int64_t frame_ = 0, wanted_frame_ = 0;
  bool paused_ = false, owes_frame_ = false, can_knock_ = true;
  double steps_per_second_ = 0;
  std::string trouble_;
  Clock::time_point next_knock_, next_frame_, next_log_, last_answer_ = Clock::now();
};

}  // namespace mote
