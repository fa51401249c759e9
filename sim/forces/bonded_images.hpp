// A pair's special factor goes to its nearest image. That is the image which its bonds lead to only while the
// pair spans less than half the box. Beyond that it is harmless only if no image is within range of a term.
#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

class BondedImages {
 public:
  /// Every rank must call it. The system must outlive this.
  BondedImages(const ForcesConfig& forces, const System& system);

  /// Whether any pair has a special factor in a periodic box.
  bool matter() const { return reach_ > 0; }
  /// Whether a special pair could span half of this box.
  bool are_at_risk(const Box& box) const;
  /// Describes a special pair that spans half the box, if there is one.
  std::optional<std::string> find_too_wide(const State& state) const;

 private:
  const System* system_;
  int depth_;
  double reach_ = 0;
  double range_;  ///< The terms' range, which with charges is infinite.
};

}  // namespace mote
