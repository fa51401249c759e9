#pragma once

#include "kernels/particles/particle_view.hpp"

namespace mote {

/// Each member of a set of particles has a slot that stays the same however the particles are sorted.
struct Members {
  std::span<const int32_t> slot_of_tag;  ///< Negative outside the set. Empty if the set is everything.

  MOTE_HOST_DEVICE int32_t slot(int32_t tag) const { return slot_of_tag.empty() ? tag : slot_of_tag[tag]; }
};

MOTE_HOST_DEVICE Vec3d unwrapped_position(const ParticleView& particles, int32_t i) {
  return particles.position.load(i) + particles.boxes[0].shift(particles.image.load(i));
}

}  // namespace mote
