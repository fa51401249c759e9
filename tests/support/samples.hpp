// Small systems with known answers, for the observables' tests.
#pragma once

#include "tests/support/support.hpp"

namespace mote::test {

inline Box periodic_box(Vec3d size, Vec3d tilt = {}) {
  return {{-1, 2, 0.5}, size,   tilt.x,
          tilt.y,       tilt.z, {Boundary::periodic, Boundary::periodic, Boundary::periodic}};
}

/// The basis is in fractions of the cell.
inline System crystal_of(Vec3d cell, const std::vector<Vec3d>& basis, Vec3i cells) {
  const Box box = periodic_box({cell.x * cells.x, cell.y * cells.y, cell.z * cells.z});
  std::vector<Vec3d> positions;
  for (int32_t index = 0; index < cells.x * cells.y * cells.z; ++index) {
    const Vec3i corner{index % cells.x, index / cells.x % cells.y, index / cells.x / cells.y};
    for (const Vec3d site : basis) {
      const Vec3d at = corner.as<double>() + site;
      positions.push_back(box.origin + Vec3d{at.x * cell.x, at.y * cell.y, at.z * cell.z});
    }
  }
  return system_at(box, positions);
}

inline System fcc_crystal(double constant, Vec3i cells) {
  return crystal_of({constant, constant, constant}, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}},
                    cells);
}

}  // namespace mote::test
