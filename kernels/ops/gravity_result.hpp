#pragma once

#include "kernels/ops/particle_view.hpp"
#include "kernels/physics/external_potential.hpp"

namespace mote {

/// The bodies whose forces are wanted: those on this level of the block steps or a deeper one.
struct ActiveSet {
  std::span<const std::uint8_t> levels;  ///< Empty for all.
  int least = 0;

  MOTE_HOST_DEVICE bool is_all() const { return levels.empty(); }
  MOTE_HOST_DEVICE bool has(int32_t i) const { return is_all() || levels[i] >= least; }
};

/// Where each way of summing gravity puts what it found.
struct GravityResult {
  ParticleView particles;
  bool adds = false;
  std::span<Tally<double>> tallies;
  double energy_unit = 1;  ///< Of a unit mass times a unit velocity squared.
  Vec3d origin;  ///< With no images, the sum of r (x) f over bodies equals that over pairs, about any point.
  double share = 0.5;  ///< Of a body's potential energy that is its own.

  MOTE_HOST_DEVICE void store(int32_t i, Vec3d acceleration, double depth) const {
    particles.acceleration.store(i, adds ? particles.acceleration.load(i) + acceleration : acceleration);
    if (tallies.empty()) return;
    const double weight = particles.mass[i] * energy_unit;
    Tally<double> tally;
    tally.energy = -weight * depth * share;
    tally.add_virial(particles.position.load(i) - origin, acceleration * weight);
    tallies[i] = tally;
  }
};

struct ApplyExternal {
  std::span<const ExternalPotential> potentials;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!active.has(i)) return;
    const GravityAtBody field = external_field(potentials, result.particles.position.load(i), {});
    result.store(i, field.acceleration, -field.potential);
  }
};

}  // namespace mote
