#pragma once

#include "sim/config/part_config.hpp"

namespace mote {

/// Surfaces count as inside. A sphere or cylinder with no centre of its own has `middle`.
bool region_contains(const RegionConfig& region, Vec3d middle, Vec3d point);

}  // namespace mote
