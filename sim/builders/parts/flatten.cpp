#include "sim/builders/parts/flatten.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote {

void flatten(System& system) {
  State& state = system.state;
  double plane = INFINITY;
  for (const Vec3d position : state.position) plane = std::min(plane, position.z);
  plane = system.id_range.allreduce_min(plane);
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (!is_one_plane(plane, state.position[tag].z)) {
      throw KeyError("dimensions",
                     fmt::format("in two dimensions all particles need one z, but particle {} has {} "
                                 "and another has {}",
                                 system.id[tag], state.position[tag].z, plane));
    }
    if (leaves_plane(state.velocity[tag], 2)) {
      throw KeyError(
          "dimensions",
          fmt::format("particle {} moves along z; `velocities` draws new ones in the plane", system.id[tag]));
    }
    state.position[tag].z = plane;
    state.velocity[tag].z = 0;
  }
  Box& box = state.box;
  box.boundary.z = Boundary::open;
  box.origin.z = plane - 0.5;
  box.size.z = 1;
  box.xz = box.yz = 0;
}

}  // namespace mote
