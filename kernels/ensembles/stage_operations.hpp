// These operations act on held and moved ("driven") particles, and on a system at rest.
#pragma once

#include "kernels/ensembles/fire.hpp"
#include "kernels/ensembles/half_step.hpp"

namespace mote {

/// Gives held and moved particles their velocities as a stage begins.
struct SetDrivenVelocities {
  ParticleView particles;
  std::span<const std::uint8_t> driven_groups;
  const Vec3d* velocities;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (const int driven_group = driven_groups[particles.entry[i]]; driven_group > 0 && !particles.is_site(i))
      particles.velocity.store(i, velocities[driven_group - 1]);
  }
};

/// Gives free particles velocities from their replica's bath, less the replica's entry in `drifts`.
struct ThermalizeAll {
  ParticleView particles;
  MotionRules rules;
  const Bath* baths;
  const Vec3d* drifts;
  int64_t step;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (rules.is_driven(particles, i) || particles.is_site(i)) return;
    const int32_t replica = particles.replica_of(i);
    const Vec3d velocity = baths[replica].thermalize<double>(particles.velocity.load(i), particles.mass[i],
                                                             step, particles.tag[i]);
    particles.velocity.store(i, velocity - drifts[replica]);
  }
};

/// Shifts each particle so that the box's coming strain keeps its offset, and so the shape of its group.
struct KeepShapes {
  ParticleView particles;
  const Vec3d* offsets;
  const BoxStep* steps;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d offset = offsets[particles.data_index_of(i)];
    if (offset == Vec3d{}) return;
    const UpperTriangular back = steps[particles.replica_of(i)].half.inverse();
    particles.position.store(i, particles.position.load(i) + (back * (back * offset) - offset));
  }
};

/// Corrects the virial for driven particles that keep their offsets, in a system with no constraints.
template <class Real>
struct StoreDrivenStress {
  SumCorrections corrections;
  PerAtomStress<Real> stress;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (corrections.rules.is_driven(corrections.particles, i))
      stress.store(i, stress.components, corrections.of(i).template as<Real>(), true);
  }
};

}  // namespace mote
