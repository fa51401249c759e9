// These sums give the energy error of bodies in an external potential, and of test bodies.
#pragma once

#include "kernels/gravity/external_potential.hpp"
#include "kernels/gravity/invariants.hpp"
#include "kernels/gravity/softening.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// Returns the scale of a unit mass's orbital energy. The potential's own value will not do, since its zero
/// is arbitrary, and it may be far deeper than the orbit ever explores.
MOTE_HOST_DEVICE double orbit_energy_scale(std::span<const ExternalPotential> potentials, Vec3d at,
                                           Vec3d velocity, double time) {
  double virial = 0;
  for (const ExternalPotential& potential : potentials)
    virial -= dot(at - potential.place_at(time).center, potential.at(at, {}, time).acceleration);
  return std::fmax(norm2(velocity), virial) / 2;
}

/// Sums the scale of the orbits' energy, then the term in dt^2 by which the energy that leapfrog conserves in
/// these potentials exceeds the true one, then the size of the tidal energy about `center`.
struct SumExternalOrbits {
  using Rule = Summed;
  ParticleView particles;
  std::span<const ExternalPotential> potentials;
  double time = 0;
  Vec3d center, pull_at_center;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const double mass = particles.mass[i];
    if (mass == 0) return {};
    const Vec3d at = particles.position.load(i);
    const Vec3d velocity = particles.velocity.load(i);
    const GravityAtBody field = external_field(potentials, at, velocity, time);
    return {mass * orbit_energy_scale(potentials, at, velocity, time),
            -mass * (dot(velocity, field.jerk) / 12 + norm2(field.acceleration) / 24),
            mass * norm(at - center) * norm(field.acceleration - pull_at_center)};
  }
};

/// Test bodies move in this steady field. With no sources, every body is a test body.
struct SteadyField {
  struct Invariant {
    double value, least_scale;
  };

  RestrictedProblem problem;
  double source_reach[2] = {};  ///< eps, or the spline's radius.
  bool is_spline = false;
  std::span<const double> reach_of_type;
  std::span<const ExternalPotential> potentials;
  double time = 0;
  bool allows_losses = false;  ///< Under friction, only a gain of energy is an error.

  MOTE_HOST_DEVICE bool is_test_body(double mass) const { return mass == 0 || problem.sources == 0; }

  template <class Vectors>
  MOTE_HOST_DEVICE Invariant invariant_of(int32_t body, int32_t type, const Vectors& at,
                                          const Vectors& moving) const {
    const RestrictedProblem::Constant own = problem.constant_of(body, at, moving, [&](int k, double r2) {
      const double reach = std::fmax(source_reach[k], reach_of_type[type]);
      const Softening<double> softening{is_spline ? 0 : reach, is_spline ? reach : 0};
      return softening.field(r2 + softening.floor()).depth;
    });
    if (potentials.empty()) return {own.value, energy_scale(0, own.depth)};
    const double outside = external_field(potentials, at(body), {}, time).potential;
    return {own.value + outside, orbit_energy_scale(potentials, at(body), moving(body), time) +
                                     own.depth / 2 + energy_resolution * std::abs(outside)};
  }

  MOTE_HOST_DEVICE double error_of(Invariant now, double first) const {
    return relative_change(allows_losses && now.value < first ? 0 : now.value - first,
                           std::fmax(now.least_scale, potentials.empty() ? std::abs(first) : 0));
  }
};

/// Gives a body's vector from the particles' arrays, which gravity alone leaves in the order of the tags.
struct VectorsIn {
  Vec3Array<double> planes;

  MOTE_HOST_DEVICE Vec3d operator()(int32_t body) const { return planes.load(body); }
};

struct StoreInvariants {
  ParticleView particles;
  SteadyField field;
  std::span<double> values;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const VectorsIn at{particles.position};
    const VectorsIn moving{particles.velocity};
    values[i] = field.is_test_body(particles.mass[i])
                    ? field.invariant_of(i, particles.type[i], at, moving).value
                    : 0;
  }
};

/// Finds the largest error, minus the smallest, and a body whose error is as large as `sought`.
struct CompareInvariants {
  using Rule = Largest;
  ParticleView particles;
  SteadyField field;
  std::span<const double> first;
  double sought = 0;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (!field.is_test_body(particles.mass[i])) return {};
    const VectorsIn at{particles.position};
    const VectorsIn moving{particles.velocity};
    const double error = field.error_of(field.invariant_of(i, particles.type[i], at, moving), first[i]);
    return {error, -error, std::abs(error) >= sought ? static_cast<double>(i) : 0};
  }
};

}  // namespace mote
