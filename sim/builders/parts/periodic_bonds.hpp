// A bonded interaction may cross the periodic faces of a part's box. Each member is bonded to the nearest
// image of the next, so image flags need be neither present nor consistent. The part must have a box.
#pragma once

#include "sim/structure/structure.hpp"

namespace mote {

/// By how many edges `to` lies beyond its image that is nearest to `from`. Throws InputError if out of range.
Vec3i faces_between(const Structure& part, int32_t from, int32_t to);

/// Adds the image flags to the positions, along those of this box's edges that are periodic.
void apply_images(Structure& part, const Box& box);

/// Moves particles by whole edges until only bonded interactions that close a loop round the box cross a
/// face. The first particle of each connected set stays.
void make_molecules_whole(Structure& part);

}  // namespace mote
