// Stop conditions and mergers use these tests for close approaches and escapes.
#pragma once

#include "kernels/particles/reductions.hpp"

namespace mote {

/// Returns the squared least distance from the origin to a segment.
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

/// Whether the two-body orbit through this relative state comes within `reach`. `gm` is G times both masses.
MOTE_HOST_DEVICE bool pericentre_within(double reach, double gm, Vec3d at, Vec3d velocity) {
  const double h2 = norm2(cross(at, velocity));
  const double twice_energy = norm2(velocity) - 2 * gm / norm(at);
  return h2 <= reach * (gm + std::sqrt(std::fmax(gm * gm + twice_energy * h2, 0.0)));
}

/// No cubic follows a pair round a pericentre that takes much less than the step. That counts as a contact
/// if the two turned from closing to parting, and their orbit as seen from both ends goes that deep.
MOTE_HOST_DEVICE bool swings_within(double reach, double gm, double dt, Vec3d from, Vec3d from_velocity,
                                    Vec3d to, Vec3d to_velocity) {
  if (!(gm > 0 && dot(from, from_velocity) < 0 && dot(to, to_velocity) > 0)) return false;
  const double fall = norm(from_velocity) * dt + std::cbrt(4.5 * gm * dt * dt);
  return norm2(from) < fall * fall && pericentre_within(reach, gm, from, from_velocity) &&
         pericentre_within(reach, gm, to, to_velocity);
}

/// Whether a relative motion with these ends comes within `reach` in the time `dt`.
MOTE_HOST_DEVICE bool touches(double reach, double gm, double dt, Vec3d from, Vec3d from_velocity, Vec3d to,
                              Vec3d to_velocity) {
  return comes_within(reach, from, from_velocity * dt, to, to_velocity * dt) ||
         swings_within(reach, gm, dt, from, from_velocity, to, to_velocity);
}

struct Trail {
  Vec3Array<double> position, velocity;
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
  double constant = 0;  ///< G, or zero where softening makes orbits no conics.
  std::span<const double> radius;
  std::span<const int32_t> obstacles;
  std::span<int32_t> partners;  ///< -1 for none. One more entry counts the bodies that have a partner.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d from = trail.position.load(i);
    const Vec3d to = particles.position.load(i);
    const Vec3d from_velocity = trail.velocity.load(i);
    const Vec3d to_velocity = particles.velocity.load(i);
    partners[i] = -1;
    for (const int32_t j : obstacles) {
      if (j == i || particles.mass[i] + particles.mass[j] == 0) continue;
      if (touches(radius[i] + radius[j], constant * (particles.mass[i] + particles.mass[j]), dt,
                  trail.position.load(j) - from, trail.velocity.load(j) - from_velocity,
                  particles.position.load(j) - to, particles.velocity.load(j) - to_velocity)) {
        partners[i] = j;
        atomic_fetch_add(partners.back(), 1);
        return;
      }
    }
  }
};

/// Sums the mass and its first moment, then the same with every mass set to one.
struct SumMassMoment {
  using Rule = Summed;
  ParticleView particles;
  std::span<const std::uint8_t> left_out;  ///< Empty for none.

  /// If all bodies are massless, each counts equally.
  MOTE_HOST_DEVICE static Vec3d center_of(const Totals& sums) {
    const int first = sums[0] > 0 ? 0 : 4;
    return Vec3d{sums[first + 1], sums[first + 2], sums[first + 3]} * (1 / sums[first]);
  }

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (!left_out.empty() && left_out[i] != 0) return {};
    const Vec3d at = particles.position.load(i);
    const Vec3d moment = at * particles.mass[i];
    return {particles.mass[i], moment.x, moment.y, moment.z, 1, at.x, at.y, at.z};
  }
};

struct FindFarthest {
  using Rule = Largest;
  ParticleView particles;
  Vec3d center;
  std::span<const std::uint8_t> left_out;  ///< Empty for none.

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    return {left_out.empty() || left_out[i] == 0 ? norm2(particles.position.load(i) - center) : 0};
  }
};

}  // namespace mote
