#include "kernels/core/profile.hpp"

#include <algorithm>

#include "kernels/core/device.hpp"

namespace mote {

Profile::Profile(std::unique_ptr<Timeline> timeline) : timeline_(std::move(timeline)) {
  open_.reserve(2 * most_marks);
  open_.push_back(&seconds_["starting and ending"]);
  timeline_->mark();
}

double* Profile::turn_to(double* total) noexcept {
  timeline_->mark();
  open_.push_back(total);
  return open_[open_.size() - 2];
}

void Profile::read_finished() {
  const std::vector<double> intervals = timeline_->take_intervals();
  for (size_t k = 0; k < intervals.size(); ++k) *open_[k] += intervals[k];
  open_.erase(open_.begin(), open_.end() - 1);
}

Profile::Totals Profile::totals() {
  turn_to(open_.back());
  read_finished();
  Totals totals(seconds_.begin(), seconds_.end());
  std::sort(totals.begin(), totals.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  return totals;
}

Activity::Activity(Device& device, const char* name) : device_(device) {
  if (Profile* profile = device.profile()) {
    if (profile->open_.size() > Profile::most_marks) profile->read_finished();
    outer_ = profile->turn_to(&profile->seconds_[name]);
  }
  device.open_range(name);
}

Activity::~Activity() {
  device_.close_range();
  if (outer_ != nullptr) device_.profile()->turn_to(outer_);
}

}  // namespace mote
