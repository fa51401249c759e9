// What the builders that draw bodies at random have in common.
#pragma once

#include <functional>

#include "kernels/math/random.hpp"
#include "sim/base/orbital_elements.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// The outermost thousandth of an endless profile's mass would only make stray bodies.
constexpr double sampled_mass_share = 0.999;

Vec3d random_direction(uint32_t polar, uint32_t azimuthal);

/// Mirrored bodies come in sets that share one draw: pairs, but the last is a triple if the count is odd.
struct MirroredSets {
  int64_t bodies = 0;

  int64_t size() const { return bodies / 2; }
  int64_t set_of(int64_t body) const { return std::max<int64_t>(0, std::min(body / 2, size() - 1)); }
  bool is_triple(int64_t set) const { return bodies % 2 == 1 && set == size() - 1; }
};

/// Appends sets of bodies that each balance about the origin. Shifting a noisy sample to its centre of mass
/// would instead let a few far bodies pull a cusp off centre. A lone body rests at the origin.
void append_mirrored(Structure& part, MirroredSets sets,
                     const std::function<RelativeState(uint32_t set)>& draw);

}  // namespace mote
