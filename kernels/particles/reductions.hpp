#pragma once

#include <limits>

#include "kernels/core/device.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote {

struct Summed {
  static constexpr double identity = 0;
  MOTE_HOST_DEVICE static double combine(double a, double b) { return a + b; }
};

struct Largest {
  static constexpr double identity = -std::numeric_limits<double>::infinity();
  MOTE_HOST_DEVICE static double combine(double a, double b) { return a > b ? a : b; }
};

template <class Rule>
MOTE_HOST_DEVICE Totals empty_totals() {
  Totals totals;
  for (double& total : totals) total = Rule::identity;
  return totals;
}

template <class Rule>
MOTE_HOST_DEVICE Totals combined(Totals a, const Totals& b) {
  for (size_t k = 0; k < a.size(); ++k) a[k] = Rule::combine(a[k], b[k]);
  return a;
}

/// Runs on a single element, and takes the parts in order.
template <class Rule>
struct CombineTotals {
  std::span<const Totals> parts;
  Totals* result;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    Totals totals = parts[0];
    for (size_t part = 1; part < parts.size(); ++part) totals = combined<Rule>(totals, parts[part]);
    *result = totals;
  }
};

/// Sums m v^2, then the momentum.
struct SumMotion {
  using Rule = Summed;
  ParticleView particles;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Vec3d velocity = particles.velocity.load(i);
    const Vec3d momentum = velocity * particles.mass[i];
    return {dot(momentum, velocity), momentum.x, momentum.y, momentum.z};
  }
};

/// The totals are the energy, then the six components of the virial.
MOTE_HOST_DEVICE Totals totals_of(const EnergyVirial<double>& energy_virial) {
  const Vec3d on = energy_virial.diagonal;
  const Vec3d off = energy_virial.off_diagonal;
  return {energy_virial.energy, on.x, on.y, on.z, off.x, off.y, off.z};
}

template <class Real>
struct SumEnergyVirial {
  using Rule = Summed;
  std::span<const EnergyVirial<Real>> energy_virials;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    return totals_of(energy_virials[i].template as<double>());
  }
};

/// Adds one term's energies and virials to those of all terms.
template <class Real>
struct AddPerAtom {
  ParticleView particles;
  std::span<const EnergyVirial<Real>> energy_virials;
  std::span<const double> energy_by_type;  ///< For each replica, or empty.
  std::span<EnergyVirial<double>> shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    shares[i] += energy_virials[i].template as<double>();
    const size_t types = energy_by_type.size() / particles.boxes.size();
    if (types > 0) shares[i].energy += energy_by_type[particles.replica_of(i) * types + particles.type[i]];
  }
};

struct Bounds {
  Vec3d low, high;

  /// Unpacks the result of FindBounds.
  MOTE_HOST_DEVICE static Bounds from(const Totals& t) { return {{-t[0], -t[1], -t[2]}, {t[3], t[4], t[5]}}; }
  MOTE_HOST_DEVICE Vec3d center() const { return (low + high) * 0.5; }
};

struct FindBounds {
  using Rule = Largest;
  ParticleView particles;
  bool fractional = false;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    Vec3d at = particles.position.load(i);
    if (fractional) at = particles.boxes[particles.replica_of(i)].fractional(at);
    return {-at.x, -at.y, -at.z, at.x, at.y, at.z};
  }
};

}  // namespace mote
