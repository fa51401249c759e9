// These operations act on held and moved ("driven") particles, and as a stage begins.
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

/// Gives each particle of a group one kinetic energy, along one direction.
struct Recoil {
  ParticleView particles;
  const std::uint8_t* is_member;  ///< By template entry.
  Vec3d direction;
  double mv2;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (is_member[particles.entry[i]] != 0)
      particles.velocity.store(i, direction * std::sqrt(mv2 / particles.mass[i]));
  }
};

/// Finds the largest squares of the speeds, and of the free particles' accelerations.
struct FindFastest {
  using Rule = Largest;
  ParticleView particles;
  MotionRules rules;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (particles.is_site(i)) return {};
    return {norm2(particles.velocity.load(i)),
            rules.is_driven(particles, i) ? 0 : norm2(particles.acceleration.load(i))};
  }
};

/// This and StrainBoxes, which comes after it, keep each box's middle in place.
struct StrainParticles {
  ParticleView particles;
  UpperTriangular map;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Box& box = particles.boxes[particles.replica_of(i)];
    const Vec3d middle = box.origin + box.along_edges({0.5, 0.5, 0.5});
    particles.position.store(i, middle + map * (particles.position.load(i) - middle));
  }
};

struct StrainBoxes {
  std::span<Box> boxes;
  UpperTriangular map;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const {
    Box& box = boxes[replica];
    const Vec3d half = box.along_edges({0.5, 0.5, 0.5});
    box.origin += half - map * half;
    (map * UpperTriangular::edges_of(box)).become_edges_of(box);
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
