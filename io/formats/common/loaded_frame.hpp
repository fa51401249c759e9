#pragma once

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// A file's particles as writers take them, with no deck. Nothing is made up, so masses and velocities may
/// be empty. Throws InputError.
struct LoadedFrame {
  System system;
  std::vector<Vec3d> force;
  std::vector<std::optional<double>> type_masses;

  explicit LoadedFrame(const Structure& file);
};

}  // namespace mote
