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

/// The cubic through the position and velocity at each end of a step. Its parameter runs from 0 to 1.
struct Path {
  Vec3d from, from_velocity, to, to_velocity;
  double dt = 0;

  MOTE_HOST_DEVICE Path operator-(const Path& other) const {
    return {from - other.from, from_velocity - other.from_velocity, to - other.to,
            to_velocity - other.to_velocity, dt};
  }

  /// These are what the slopes at the two ends have beyond the chord's.
  MOTE_HOST_DEVICE Vec3d early() const { return from_velocity * dt - (to - from); }
  MOTE_HOST_DEVICE Vec3d late() const { return to_velocity * dt - (to - from); }

  MOTE_HOST_DEVICE Vec3d position(double t) const {
    return from + (to - from) * t + (early() * (1 - t) - late() * t) * (t * (1 - t));
  }
  MOTE_HOST_DEVICE Vec3d velocity(double t) const {
    return (to - from + early() * ((1 - t) * (1 - 3 * t)) + late() * (t * (3 * t - 2))) * (1 / dt);
  }

  /// The cubic strays from its chord by at most 4/27 of each end's excess slope.
  MOTE_HOST_DEVICE bool may_come_within(double reach) const {
    return closest_approach2(from, to) <= 2 * reach * reach + 0.09 * (norm2(early()) + norm2(late()));
  }
  /// Whether it turns from closing to parting, at a distance that may be within `reach`.
  MOTE_HOST_DEVICE bool passes_within(double reach) const {
    return dot(from, from_velocity) < 0 && dot(to, to_velocity) >= 0 && may_come_within(reach);
  }

  MOTE_HOST_DEVICE bool comes_within(double reach) const {
    if (!may_come_within(reach)) return false;
    constexpr int pieces = 32;
    Vec3d before = from;
    MOTE_ROLLED
    for (int piece = 1; piece <= pieces; ++piece) {
      const Vec3d point = position(piece * (1.0 / pieces));
      if (closest_approach2(before, point) <= reach * reach) return true;
      before = point;
    }
    return false;
  }
};

/// Whether the two-body orbit through this relative state comes within `reach`. `gm` is G times both masses.
MOTE_HOST_DEVICE bool pericentre_within(double reach, double gm, Vec3d at, Vec3d velocity) {
  const double h2 = norm2(cross(at, velocity));
  const double twice_energy = norm2(velocity) - 2 * gm / norm(at);
  return h2 <= reach * (gm + std::sqrt(std::fmax(gm * gm + twice_energy * h2, 0.0)));
}

/// No cubic follows a pair round a pericentre that takes much less than the step. That counts as a contact
/// if the two turned from closing to parting, and their orbit as seen from both ends goes that deep.
MOTE_HOST_DEVICE bool swings_within(double reach, double gm, const Path& path) {
  if (!(gm > 0 && dot(path.from, path.from_velocity) < 0 && dot(path.to, path.to_velocity) > 0)) return false;
  const double fall = norm(path.from_velocity) * path.dt + std::cbrt(4.5 * gm * path.dt * path.dt);
  return norm2(path.from) < fall * fall && pericentre_within(reach, gm, path.from, path.from_velocity) &&
         pericentre_within(reach, gm, path.to, path.to_velocity);
}

/// Whether a pair on this relative path comes within `reach`.
MOTE_HOST_DEVICE bool touches(double reach, double gm, const Path& path) {
  return path.comes_within(reach) || swings_within(reach, gm, path);
}

struct Trail {
  Vec3Array<double> position, velocity;
  double direction = 1;  ///< Of time.

  MOTE_HOST_DEVICE Path path_of(const ParticleView& particles, int32_t i, double dt) const {
    return {position.load(i), velocity.load(i) * direction, particles.position.load(i),
            particles.velocity.load(i) * direction, dt};
  }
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
    const Path own = trail.path_of(particles, i, dt);
    partners[i] = -1;
    for (const int32_t j : obstacles) {
      if (j == i || particles.mass[i] + particles.mass[j] == 0) continue;
      if (touches(radius[i] + radius[j], constant * (particles.mass[i] + particles.mass[j]),
                  trail.path_of(particles, j, dt) - own)) {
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
