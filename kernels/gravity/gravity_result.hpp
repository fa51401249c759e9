#pragma once

#include "kernels/core/work_share.hpp"
#include "kernels/gravity/external_potential.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote {

/// Forces are wanted for the bodies on level `least` of the block steps, or on a deeper one.
struct ActiveSet {
  std::span<const std::uint8_t> levels;  ///< Empty for all.
  int least = 0;

  MOTE_HOST_DEVICE bool is_all() const { return levels.empty(); }
  MOTE_HOST_DEVICE bool has(int32_t i) const { return is_all() || levels[i] >= least; }
};

/// Leapfrog works out forces when the velocities are half a step behind, and a drag needs those of the
/// moment.
struct VelocityLag {
  std::span<const std::uint8_t> levels;  ///< Empty if they are not behind.
  double dt = 0;                         ///< Of a step on level zero.

  MOTE_HOST_DEVICE double of(int32_t i) const { return levels.empty() ? 0 : std::ldexp(dt, -1 - levels[i]); }

  /// The accelerations must hold the other forces.
  MOTE_HOST_DEVICE Vec3d velocity_of(const ParticleView& particles, int32_t i) const {
    const Vec3d velocity = particles.velocity.load(i);
    return levels.empty() ? velocity : scale_add(of(i), particles.acceleration.load(i), velocity);
  }
};

/// Every gravity solver stores its results through this.
struct GravityResult {
  ParticleView particles;
  bool adds = false;
  std::span<EnergyVirial<double>> energy_virials;
  double energy_unit = 1;  ///< Of a unit mass times a unit velocity squared.
  Vec3d origin;  ///< With no images, the sum of r (x) f over bodies equals that over pairs, about any point.
  double share = 0.5;  ///< The fraction of a body's potential energy that is counted as its own.
  bool adds_energy = false;

  MOTE_HOST_DEVICE void store(int32_t i, Vec3d acceleration, double depth) const {
    particles.acceleration.store(i, adds ? particles.acceleration.load(i) + acceleration : acceleration);
    if (energy_virials.empty()) return;
    const double weight = particles.mass[i] * energy_unit;
    EnergyVirial<double> energy_virial;
    energy_virial.energy = -weight * depth * share;
    energy_virial.add_virial(particles.position.load(i) - origin, acceleration * weight);
    if (adds_energy) energy_virial += energy_virials[i];
    energy_virials[i] = energy_virial;
  }
};

/// Clears the results outside a rank's share, so that a sum over the ranks gives each body its own.
struct KeepShare {
  WorkShare share;
  std::span<const int32_t> order;  ///< The order in which bodies were shared out. Empty for the identity.
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (share.has(slot, result.particles.count())) return;
    const int32_t i = order.empty() ? slot : order[slot];
    result.particles.acceleration.store(i, {});
    if (!result.energy_virials.empty()) result.energy_virials[i] = {};
  }
};

/// One warp can hold a system of at most this many bodies.
constexpr int32_t max_few_bodies = 32;

/// Sums unsoftened gravity within each of many small replicas.
struct SumFewBodies {
  double constant;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!active.has(i)) return;
    const ParticleView& particles = result.particles;
    const int32_t first = particles.replica_of(i) * particles.per_replica;
    const Vec3d at = particles.position.load(i);
    Vec3d pull;
    double depth = 0;
    for (int32_t j = first; j < first + particles.per_replica; ++j) {
      if (j == i || particles.mass[j] == 0) continue;
      const Vec3d apart = particles.position.load(j) - at;
      const double well = constant * particles.mass[j] / norm(apart);
      depth += well;
      pull = scale_add(well / norm2(apart), apart, pull);
    }
    GravityResult own = result;
    own.origin = particles.position.load(first);
    own.store(i, pull, depth);
  }
};

/// Adds to each source the pull of the small bodies, which a sum over the sources has left out.
struct AddPullOfSmall {
  double constant = 0, small_below = 0;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const ParticleView& particles = result.particles;
    if (particles.mass[i] < small_below) return;
    Vec3d pull;
    double depth = 0;
    for (int32_t j = 0; j < particles.count(); ++j) {
      if (particles.mass[j] == 0 || particles.mass[j] >= small_below) continue;
      const Vec3d apart = particles.position.load(j) - particles.position.load(i);
      const double well = constant * particles.mass[j] / norm(apart);
      depth += well;
      pull = scale_add(well / norm2(apart), apart, pull);
    }
    GravityResult more = result;
    more.adds = more.adds_energy = true;
    more.store(i, pull, depth);
  }
};

struct CopyValues {
  const double* from = nullptr;
  double* to = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { to[i] = from[i]; }
};

struct ReverseVelocities {
  ParticleView particles;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    particles.velocity.store(i, particles.velocity.load(i) * -1.0);
  }
};

struct ApplyExternal {
  std::span<const ExternalPotential> potentials;
  double time = 0;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!active.has(i)) return;
    const GravityAtBody field = external_field(potentials, result.particles.position.load(i), {}, time);
    result.store(i, field.acceleration, -field.potential);
  }
};

}  // namespace mote
