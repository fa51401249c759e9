#include "sim/builders/parts/region.hpp"

namespace mote {

bool region_contains(const RegionConfig& region, Vec3d middle, Vec3d point) {
  if (const auto& sphere = region.sphere) {
    if (norm2(point - sphere->center.value_or(middle)) > square(sphere->radius)) return false;
  }
  if (const auto& slab = region.slab) {
    const double along = point[static_cast<int>(slab->axis)];
    if (along < slab->min.value_or(along) || along > slab->max.value_or(along)) return false;
  }
  if (const auto& cylinder = region.cylinder) {
    Vec3d across = point - cylinder->center.value_or(middle);
    across[static_cast<int>(cylinder->axis)] = 0;
    if (norm2(across) > square(cylinder->radius)) return false;
  }
  return !region.block ||
         (upper(point, region.block->min) == point && lower(point, region.block->max) == point);
}

}  // namespace mote
