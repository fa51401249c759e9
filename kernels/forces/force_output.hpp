// A short-range term puts its results in these arrays.
#pragma once

#include "kernels/integrate/verlet.hpp"

namespace mote {

/// Holds each particle's virial and m v (x) v, for a thermostat or barostat to sum every step.
template <class Real>
struct PerAtomStress {
  Real* data = nullptr;  ///< One array for each component of m v (x) v, then of the virial.
  size_t stride = 0;
  int32_t components = 1;  ///< The trace, the diagonal, or all six.
  bool with_virial = false, with_motion = false;
  double kick_duration = 0;  ///< The half kick that closes the step, applied before taking m v (x) v.
  double half_step = 0;      ///< m v (x) v is the mean of its values this long before and after.
  /// Held and moved particles have no m v (x) v. The array is indexed by template entry, or is empty.
  std::span<const std::uint8_t> driven_groups;

  MOTE_HOST_DEVICE void store(int32_t i, int32_t first_plane, const EnergyVirial<Real>& tensor,
                              bool adds) const {
    const auto put = [&](int32_t plane, Real value) {
      Real& target = data[(first_plane + plane) * stride + i];
      target = adds ? target + value : value;
    };
    if (components == 1) return put(0, tensor.diagonal.x + tensor.diagonal.y + tensor.diagonal.z);
    for (int axis = 0; axis < 3; ++axis) {
      put(axis, tensor.diagonal[axis]);
      if (components == 6) put(3 + axis, tensor.off_diagonal[axis]);
    }
  }

  MOTE_HOST_DEVICE void store_motion(const ParticleView& particles, int32_t i, Vec3d acceleration) const {
    EnergyVirial<Real> motion;
    if (driven_groups.empty() || driven_groups[particles.entry[i]] == 0) {
      const auto mass = static_cast<Real>(particles.mass[i]);
      const Vec3<Real> velocity = kick(particles.velocity.load(i), acceleration, kick_duration).as<Real>();
      const Vec3<Real> half_kick = (acceleration * half_step).as<Real>();
      motion.add_virial(velocity, velocity * mass);
      motion.add_virial(half_kick, half_kick * mass);
    }
    store(i, 0, motion, false);
  }
};

template <class Real>
struct ForceOutput {
  ParticleView particles;
  double acceleration_unit = 1;                  ///< Of a unit force on a unit mass.
  bool adds = false;                             ///< Whether to add to what an earlier pass gave.
  std::span<EnergyVirial<Real>> energy_virials;  ///< Empty unless energy and virial are wanted.
  bool adds_energy_virials = false;
  Real weight = 1;  ///< For the energies and virials of scaled pairs. The acceleration unit has it already.
  PerAtomStress<Real> stress;

  MOTE_HOST_DEVICE bool wants_energy_virial() const { return !energy_virials.empty() || stress.with_virial; }

  MOTE_HOST_DEVICE bool wants_only_trace() const {
    return energy_virials.empty() && stress.with_virial && stress.components == 1;
  }

  MOTE_HOST_DEVICE Vec3d acceleration_from(int32_t i, Vec3<Real> force) const {
    const Vec3d acceleration = force.template as<double>() * (acceleration_unit / particles.mass[i]);
    return adds ? acceleration + particles.acceleration.load(i) : acceleration;
  }

  MOTE_HOST_DEVICE void store(int32_t i, Vec3<Real> force, const EnergyVirial<Real>& energy_virial) const {
    store(i, force, energy_virial,
          energy_virial.diagonal.x + energy_virial.diagonal.y + energy_virial.diagonal.z);
  }

  MOTE_HOST_DEVICE void store(int32_t i, Vec3<Real> force, EnergyVirial<Real> energy_virial,
                              Real trace) const {
    const Vec3d acceleration = acceleration_from(i, force);
    if (stress.with_motion) stress.store_motion(particles, i, acceleration);
    particles.acceleration.store(i, acceleration);
    energy_virial = energy_virial * weight;
    if (stress.with_virial)
      stress.store(i, stress.components,
                   stress.components == 1 ? EnergyVirial<Real>{0, {trace * weight}} : energy_virial, adds);
    if (energy_virials.empty()) return;
    if (adds_energy_virials) energy_virial += energy_virials[i];
    energy_virials[i] = energy_virial;
  }
};

}  // namespace mote
