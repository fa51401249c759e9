#pragma once

#include "kernels/ops/half_step.hpp"
#include "sim/particles.hpp"

namespace mote {

/// How the present stage moves the particles, as far as a temperature or a pressure depends on it.
class StageMotion {
 public:
  explicit StageMotion(Device& device) : device_(device), drivers_(device), drivers_in_slice_(device) {}

  /// `drivers` is by tag in the catalogue, or empty.
  void follow(const System& system, const std::vector<std::uint8_t>& drivers, double max_speed) {
    max_speed_ = max_speed;
    if (drivers.empty() && drivers_.size() == 0) return;
    drivers_ = {device_, drivers};
    std::vector<std::uint8_t> in_slice;
    for (int32_t tag = 0; tag < system.size() && !drivers.empty(); ++tag)
      in_slice.push_back(drivers[system.slice.is_whole() ? tag : system.entry[tag]]);
    drivers_in_slice_ = {device_, in_slice};
  }

  bool drives() const { return drivers_.size() > 0; }
  bool corrects() const { return half_step > 0 || !offsets.expired(); }

  MotionRules rules() const {
    const std::shared_ptr<const Luggage> luggage = offsets.lock();
    return {half_step, max_speed_, drivers_.span(), luggage ? luggage->as<Vec3d>() : nullptr};
  }
  /// For the particles that output reads. It has no offsets.
  MotionRules rules_at_home() const { return {half_step, max_speed_, drivers_in_slice_.span()}; }

  double half_step = 0;  ///< Of the step that led to this moment.
  std::weak_ptr<const Luggage> offsets;

 private:
  Device& device_;
  double max_speed_ = INFINITY;
  Buffer<std::uint8_t> drivers_, drivers_in_slice_;
};

}  // namespace mote
