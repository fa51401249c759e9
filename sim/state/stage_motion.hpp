#pragma once

#include "kernels/ensembles/half_step.hpp"
#include "sim/state/particles.hpp"

namespace mote {

/// How the present stage moves the particles, as far as a temperature or a pressure depends on it.
class StageMotion {
 public:
  explicit StageMotion(Device& device) : device_(device), driven_groups_(device), driven_in_range_(device) {}

  /// `driven_groups` is by tag in the table of molecule templates, or empty.
  void follow(const System& system, const std::vector<std::uint8_t>& driven_groups, double max_speed) {
    max_speed_ = max_speed;
    if (driven_groups.empty() && driven_groups_.size() == 0) return;
    driven_groups_ = {device_, driven_groups};
    std::vector<std::uint8_t> in_id_range;
    for (int32_t tag = 0; tag < system.size() && !driven_groups.empty(); ++tag)
      in_id_range.push_back(driven_groups[system.id_range.is_whole() ? tag : system.entry[tag]]);
    driven_in_range_ = {device_, in_id_range};
  }

  bool drives() const { return driven_groups_.size() > 0; }
  bool corrects() const { return half_step > 0 || !offsets.expired(); }

  MotionRules rules() const {
    const std::shared_ptr<const MigratingData> migrating_data = offsets.lock();
    return {half_step, max_speed_, driven_groups_.span(),
            migrating_data ? migrating_data->as<Vec3d>() : nullptr};
  }
  /// These rules are for the particles that output reads, and have no offsets.
  MotionRules rules_for_output() const { return {half_step, max_speed_, driven_in_range_.span()}; }

  double half_step = 0;  ///< Of the step that led to this time point.
  std::weak_ptr<const MigratingData> offsets;

 private:
  Device& device_;
  double max_speed_ = INFINITY;
  Buffer<std::uint8_t> driven_groups_, driven_in_range_;
};

}  // namespace mote
