#include "sim/builders/parts/sampling.hpp"

#include "sim/base/rotation.hpp"

namespace mote {

Vec3d random_direction(uint32_t polar, uint32_t azimuthal) {
  const double z = 2 * uniform<double>(polar) - 1;
  const double angle = 2 * std::numbers::pi * uniform<double>(azimuthal);
  const double sideways = std::sqrt(1 - z * z);
  return {sideways * std::cos(angle), sideways * std::sin(angle), z};
}

void append_mirrored(Structure& part, MirroredSets sets,
                     const std::function<RelativeState(uint32_t set)>& draw) {
  const size_t first = part.size();
  part.position.resize(first + sets.bodies);
  part.velocity.resize(first + sets.bodies);
#pragma omp parallel for if (sets.bodies > 10000)
  for (int64_t set = 0; set < sets.size(); ++set) {
    const RelativeState body = draw(static_cast<uint32_t>(set));
    Vec3d* position = &part.position[first + 2 * set];
    Vec3d* velocity = &part.velocity[first + 2 * set];
    position[0] = body.position;
    velocity[0] = body.velocity;
    if (sets.is_triple(set)) {
      const Vec3d spin = cross(body.position, body.velocity);
      const Rotation third_turn(norm2(spin) > 0 ? spin : Vec3d{0, 0, 1}, 120);
      for (int i = 1; i < 3; ++i) {
        position[i] = third_turn(position[i - 1]);
        velocity[i] = third_turn(velocity[i - 1]);
      }
    } else {
      position[1] = body.position * -1;
      velocity[1] = body.velocity * -1;
    }
  }
}

}  // namespace mote
