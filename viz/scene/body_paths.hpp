// The orbits and trails of a gravitating system's heaviest bodies.
#pragma once

#include <deque>
#include <map>

#include "viz/scene/scene_info.hpp"

namespace mote {

class BodyPaths {
 public:
  struct Line {
    int32_t type = 0;
    std::vector<Vec3d> points;
  };

  /// Takes the next frame. One with no velocities has no orbits, and an earlier one begins the trails again.
  void take(const ViewFrame& frame, const SceneInfo& scene, const ViewConfig& view);

  const std::vector<Line>& orbits() const { return orbits_; }
  /// Each trail ends at its body.
  std::vector<Line> trails() const;

 private:
  struct Trail {
    int32_t type = 0;
    std::deque<Vec3d> points;
  };

  std::vector<Line> orbits_;
  std::map<int64_t, Trail> trails_;  ///< By id.
  std::optional<int64_t> step_;
  std::optional<double> time_;
};

}  // namespace mote
