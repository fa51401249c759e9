// What the stop conditions and merging ask of the device.
#pragma once

#include "kernels/ops/reductions.hpp"

namespace mote {

/// The least distance from the origin to a segment, squared.
MOTE_HOST_DEVICE double closest_approach2(Vec3d from, Vec3d to) {
  const Vec3d along = to - from;
  const double share = -dot(from, along) / norm2(along);
  return norm2(share >= 1 ? to : share > 0 ? scale_add(share, along, from) : from);
}

/// Whether a relative path comes within `reach` of the origin, taken as the cubic with these ends and these
/// velocities times the step.
MOTE_HOST_DEVICE bool comes_within(double reach, Vec3d from, Vec3d from_slope, Vec3d to, Vec3d to_slope) {
  const Vec3d chord = to - from;
  const Vec3d early = from_slope - chord;
  const Vec3d late = to_slope - chord;
  // The cubic strays from its chord by at most 4/27 of each end's excess slope.
  if (closest_approach2(from, to) > 2 * reach * reach + 0.09 * (norm2(early) + norm2(late))) return false;
  constexpr int pieces = 32;
  Vec3d before = from;
  for (int piece = 1; piece <= pieces; ++piece) {
    const double t = piece * (1.0 / pieces);
    const Vec3d point = from + chord * t + (early * (1 - t) - late * t) * (t * (1 - t));
    if (closest_approach2(before, point) <= reach * reach) return true;
    before = point;
  }
  return false;
}

struct Trail {
  Planes<double> position, velocity;
};

struct RememberTrail {
  ParticleView particles;
  Trail trail;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    trail.position.store(i, particles.position.load(i));
    trail.velocity.store(i, particles.velocity.load(i));
  }
};

/// Finds, for each body, the first of the obstacles that it touched since the trail was remembered.
struct FindContacts {
  ParticleView particles;
  Trail trail;
  double dt = 0;
  std::span<const double> radius;
  std::span<const int32_t> obstacles;
  std::span<int32_t> partners;  ///< Or -1. One more entry counts those that have one.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d from = trail.position.load(i);
    const Vec3d to = particles.position.load(i);
    const Vec3d from_velocity = trail.velocity.load(i);
    const Vec3d to_velocity = particles.velocity.load(i);
    partners[i] = -1;
    for (const int32_t j : obstacles) {
      if (j == i || particles.mass[i] + particles.mass[j] == 0) continue;
      if (comes_within(radius[i] + radius[j], trail.position.load(j) - from,
                       (trail.velocity.load(j) - from_velocity) * dt, particles.position.load(j) - to,
                       (particles.velocity.load(j) - to_velocity) * dt)) {
        partners[i] = j;
        atomic_fetch_add(partners.back(), 1);
        return;
      }
    }
  }
};

/// The mass, then its first moment.
struct SumMassMoment {
  using Rule = Summed;
  ParticleView particles;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Vec3d moment = particles.position.load(i) * particles.mass[i];
    return {particles.mass[i], moment.x, moment.y, moment.z};
  }
};

/// From the centre of mass, or with no mass from the origin.
struct FindFarthest {
  using Rule = Largest;
  ParticleView particles;
  const Totals* moment = nullptr;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Totals& sums = *moment;
    const Vec3d center = sums[0] > 0 ? Vec3d{sums[1], sums[2], sums[3]} * (1 / sums[0]) : Vec3d{};
    return {norm2(particles.position.load(i) - center)};
  }
};

}  // namespace mote
