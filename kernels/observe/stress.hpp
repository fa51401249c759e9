// Tensors are in the order xx, yy, zz, xy, xz, yz.
#pragma once

#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// Sums m v (x) v, plus the per-atom virials if they are given, in units of energy.
struct SumMomentumFlux {
  using Rule = Summed;
  ParticleView particles;
  Members members;
  std::span<const EnergyVirial<double>> shares;
  double mv2_to_energy = 1;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (members.slot(particles.tag[i]) < 0) return {};
    EnergyVirial<double> flux = shares.empty() ? EnergyVirial<double>{} : shares[i];
    const Vec3d velocity = particles.velocity.load(i);
    flux.add_virial(velocity, velocity * (particles.mass[i] * mv2_to_energy));
    return {flux.diagonal.x,     flux.diagonal.y,     flux.diagonal.z,
            flux.off_diagonal.x, flux.off_diagonal.y, flux.off_diagonal.z};
  }
};

struct SumForces {
  using Rule = Summed;
  ParticleView particles;
  Members members;
  double mv2_to_energy = 1;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (members.slot(particles.tag[i]) < 0) return {};
    const Vec3d force = particles.acceleration.load(i) * (particles.mass[i] * mv2_to_energy);
    return {force.x, force.y, force.z};
  }
};

struct StoreStress {
  SumMomentumFlux flux;
  int component = 0;
  double energy_density_to_pressure = 1;
  std::span<double> by_tag;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    by_tag[flux.particles.tag[i]] = -flux(i)[component] * energy_density_to_pressure;
  }
};

}  // namespace mote
