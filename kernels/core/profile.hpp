// A profile says where a device's time goes. Each interval is charged to the innermost Activity that was
// alive when its work was queued, so the parts add up to the whole.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace mote {

class Device;

/// A timeline records time stamps in a device's queue.
class Timeline {
 public:
  virtual ~Timeline() = default;
  virtual void mark() noexcept = 0;
  /// Waits, and gives the seconds from each mark to the next. The last mark becomes the first.
  virtual std::vector<double> take_intervals() = 0;
};

class Profile {
 public:
  using Totals = std::vector<std::pair<std::string, double>>;

  explicit Profile(std::unique_ptr<Timeline> timeline);

  /// Returns the seconds of each activity so far, longest first.
  Totals totals();

 private:
  friend class Activity;
  static constexpr size_t most_marks = 4096;

  /// Charges what follows to this total, and returns the one before.
  double* turn_to(double* total) noexcept;
  void read_finished();

  std::unique_ptr<Timeline> timeline_;
  std::map<std::string, double> seconds_;
  std::vector<double*> open_;  ///< The total for the time after each mark.
};

/// Names the work that is queued while it lives, for the profile and as an NVTX range.
class Activity {
 public:
  Activity(Device& device, const char* name);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

 private:
  Device& device_;
  double* outer_ = nullptr;
};

}  // namespace mote
