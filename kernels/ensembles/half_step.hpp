// Verlet's velocities at whole steps are too small in a stiff vibration, by (omega dt)^2 / 8. Those half a
// step before and after obey the virial theorem exactly, so temperatures and pressures use the mean of their
// m v (x) v. That is the whole step's plus m w (x) w, where w is the half kick.
#pragma once

#include "kernels/integrate/strain.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// These rules give a stage's corrections to each particle's m v (x) v and virial.
struct MotionRules {
  double half_step = 0;
  double max_speed = 0;
  /// The group is not zero for a held or moved particle. The array is indexed by template entry, or is empty.
  std::span<const std::uint8_t> driven_groups;
  /// A driven particle keeps this offset from a point that follows the box. Null, or at data_index_of().
  const Vec3d* offsets = nullptr;

  MOTE_HOST_DEVICE bool is_driven(const ParticleView& particles, int32_t i) const {
    return !driven_groups.empty() && driven_groups[particles.entry[i]] != 0;
  }

  MOTE_HOST_DEVICE Vec3d half_kick(Vec3d acceleration) const {
    return limited(acceleration * half_step, max_speed);
  }

  /// The correction is in mass times velocity squared. A free particle has the half kick's tensor and kinetic
  /// energy. A driven one gives back the virial of a strain that it does not undergo.
  MOTE_HOST_DEVICE EnergyVirial<double> correction(const ParticleView& particles, int32_t i,
                                                   Vec3d acceleration) const {
    EnergyVirial<double> energy_virial;
    const double mass = particles.mass[i];
    if (!is_driven(particles, i)) {
      const Vec3d kick = half_kick(acceleration);
      energy_virial.add_virial(kick, kick * mass);
      energy_virial.energy = mass * norm2(kick) / 2;
    } else if (offsets != nullptr) {
      energy_virial.add_virial(acceleration * -mass, offsets[particles.data_index_of(i)]);
    }
    return energy_virial;
  }
};

/// Sums the corrections of a system with no constraints, in the order of SumEnergyVirial.
struct SumCorrections {
  using Rule = Summed;
  ParticleView particles;
  MotionRules rules;
  double mv2_to_energy;

  MOTE_HOST_DEVICE EnergyVirial<double> of(int32_t i) const {
    return rules.correction(particles, i, particles.acceleration.load(i)) * mv2_to_energy;
  }

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const { return totals_of(of(i)); }
};

/// Adds the corrections to the per-atom virials. The per-atom energies stay purely potential.
struct AddCorrections {
  SumCorrections corrections;
  std::span<EnergyVirial<double>> shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    EnergyVirial<double> own = corrections.of(i);
    own.energy = 0;
    shares[i] += own;
  }
};

}  // namespace mote
