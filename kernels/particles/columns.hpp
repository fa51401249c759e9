// These operations give the viewer one float for each particle.
#pragma once

#include "kernels/particles/particle_view.hpp"

namespace mote {

enum class ParticleColumn { x, y, z, type, mass, speed, vx, vy, vz, force, fx, fy, fz, given };

struct ReadColumn {
  ParticleView particles;
  ParticleColumn column = ParticleColumn::x;
  Vec3d origin;
  double force_unit = 1;
  std::span<const float> given;  ///< By tag.
  /// If this is above 1, only tags that it divides are read, so that every frame has the same particles.
  int32_t stride = 1;
  std::span<float> values;
  bool by_tag = false;  ///< Tag order even with a stride of 1. Bonds need it, but it is slower.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (stride == 1 && !by_tag) {
      values[i] = static_cast<float>(value(i));
    } else if (const int32_t tag = particles.tag[i]; tag % stride == 0) {
      values[tag / stride] = static_cast<float>(value(i));
    }
  }

  MOTE_HOST_DEVICE double value(int32_t i) const {
    if (column <= ParticleColumn::z) {
      const Box& box = particles.boxes[0];
      const Vec3d at = particles.position.load(i);
      return (at - box.shift(box.image_of(at)) - origin)[static_cast<int>(column)];
    }
    if (column == ParticleColumn::type) return particles.type[i];
    if (column == ParticleColumn::mass) return particles.mass[i];
    if (column == ParticleColumn::given) return static_cast<double>(given[particles.tag[i]]);
    if (column <= ParticleColumn::vz) return part_of(particles.velocity.load(i), ParticleColumn::speed);
    return part_of(particles.acceleration.load(i), ParticleColumn::force) * particles.mass[i] * force_unit;
  }

  /// A vector's columns are its length, then its components.
  MOTE_HOST_DEVICE double part_of(Vec3d vector, ParticleColumn length) const {
    return column == length ? norm(vector) : vector[static_cast<int>(column) - static_cast<int>(length) - 1];
  }
};

struct NarrowToFloat {
  std::span<const double> from;
  std::span<float> to;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { to[i] = static_cast<float>(from[i]); }
};

}  // namespace mote
