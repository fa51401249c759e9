// A thermostat on a group acts once a step, on the velocities that the step ends with, and counts the energy
// that it adds. A change at the half step would also do work through the kick that follows.
#pragma once

#include "kernels/ensembles/thermostats.hpp"
#include "kernels/integrate/verlet.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// Holds one group's thermostat in one replica, for one step.
struct GroupBath {
  Bath bath;
  /// It is Bussi's, about the group's own centre of mass. Otherwise it is Langevin's.
  bool rescales = false;
  double kt = 0, degrees = 0;
};

struct GroupScaling {
  Vec3d drift;
  double factor = 1;
  bool rescales = false;
};

/// Its arrays go by group and replica.
struct GroupBaths {
  ParticleView particles;
  const std::uint8_t* groups;  ///< By template entry: zero, or one more than the group's number.
  const GroupBath* baths;
  const Control* control;
  int32_t step_offset;
  double kick_duration;  ///< Of the half kick that the velocities still lack.

  MOTE_HOST_DEVICE int32_t group_of(int32_t i) const {
    return particles.is_site(i) ? -1 : groups[particles.entry[i]] - 1;
  }
  MOTE_HOST_DEVICE size_t place_of(int32_t i) const {
    return group_of(i) * particles.boxes.size() + particles.replica_of(i);
  }
  MOTE_HOST_DEVICE int64_t step() const { return control->first_step + step_offset; }
  MOTE_HOST_DEVICE Vec3d velocity(int32_t i) const {
    return kick(particles.velocity.load(i), particles.acceleration.load(i), kick_duration);
  }
  MOTE_HOST_DEVICE Vec3d thermalized(int32_t i) const {
    return baths[place_of(i)].bath.thermalize<double>(velocity(i), particles.mass[i], step(),
                                                      particles.tag[i]);
  }
};

/// For one group, sums m v^2, the momentum and the mass, and what Langevin's thermostat would add to the
/// first.
struct SumGroupMotion {
  using Rule = Summed;
  GroupBaths all;
  int32_t group;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (all.group_of(i) != group) return {};
    const double mass = all.particles.mass[i];
    const Vec3d v = all.velocity(i);
    return {mass * norm2(v), mass * v.x, mass * v.y,
            mass * v.z,      mass,       mass * (norm2(all.thermalized(i)) - norm2(v))};
  }
};

struct AdvanceGroupBaths {
  GroupBaths all;
  const Totals* sums;
  double mv2_to_energy;
  GroupScaling* scalings;
  double* added;

  MOTE_HOST_DEVICE void operator()(int32_t place) const {
    const GroupBath own = all.baths[place];
    const Totals motion = sums[place];
    scalings[place] = {};
    // A particle that has blown up must stay the only one.
    if (!std::isfinite(motion[0])) return;
    const Vec3d drift = Vec3d{motion[1], motion[2], motion[3]} * (1 / motion[4]);
    const double twice_kinetic = (motion[0] - motion[4] * norm2(drift)) * mv2_to_energy;
    // A group at rest has nothing to scale, so it takes a step of Langevin's.
    if (!own.rescales || twice_kinetic < 1e-6 * own.degrees * own.kt) {
      added[place] += motion[5] * mv2_to_energy / 2;
      return;
    }
    const double factor = bussi_factor(twice_kinetic, own.kt, own.degrees, own.bath.retained,
                                       own.bath.stream.seed, all.step() + own.bath.stream.steps_ahead);
    scalings[place] = {drift, factor, true};
    added[place] += twice_kinetic * (factor * factor - 1) / 2;
  }
};

struct ApplyGroupBaths {
  GroupBaths all;
  const GroupScaling* scalings;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (all.group_of(i) < 0) return;
    const GroupScaling own = scalings[all.place_of(i)];
    const Vec3d velocity =
        own.rescales ? scale_add(own.factor, all.velocity(i) - own.drift, own.drift) : all.thermalized(i);
    all.particles.velocity.store(i, kick(velocity, all.particles.acceleration.load(i), -all.kick_duration));
  }
};

}  // namespace mote
