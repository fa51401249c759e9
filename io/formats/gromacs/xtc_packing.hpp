// How an XTC file packs positions that have been rounded to integers. An atom is written in full, as three
// digits in the radices of the bounding box. A run of near atoms may follow, each as a short step.
#pragma once

#include <span>
#include <string>
#include <vector>
#include "kernels/math/vec3.hpp"

namespace mote {

struct XtcPositions {
  Vec3i low, high;
  int32_t small_bits = 0;  ///< Of each short step from one atom to the next, at first.
  std::string bytes;

  static XtcPositions pack(std::span<const Vec3i> points);
  /// Throws InputError if the bytes do not hold exactly this many points.
  std::vector<Vec3i> unpack(size_t count) const;
};

}  // namespace mote
