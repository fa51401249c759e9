// An adaptive stage divides each step into as many equal *substeps* as its fastest particle needs. The steps
// themselves stay as they are, and with them the times of all output.
#pragma once

#include "sim/integrators/common/integrator.hpp"

namespace mote {

class Substeps {
 public:
  Substeps(const Engine& engine, double max_distance) : engine_(engine), max_distance_(max_distance) {}

  /// Chooses the number for the step that starts here, and returns the last step for which that holds. The
  /// accelerations must be current. Throws RunError if no number is enough.
  int64_t choose(int64_t step, const StageClock& clock);
  /// This is a power of two.
  int32_t count() const { return count_; }

  void persist(Archive& archive) {
    archive.keep("adaptive/substeps", count_);
    archive.keep("adaptive/is_calm", is_calm_);
  }

 private:
  const Engine& engine_;
  double max_distance_;
  Buffer<Totals> largest_{engine_.device(), 1};
  int32_t count_ = 1;
  bool is_calm_ = false;
};

}  // namespace mote
