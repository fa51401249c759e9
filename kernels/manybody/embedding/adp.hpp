// The angular-dependent potential (Mishin, Mehl & Papaconstantopoulos 2005) adds to the embedded-atom method
// half the squares of a dipole and of a traceless quadrupole. Those are sums over the harmonics of degrees 1
// and 2.
#pragma once

#include "kernels/manybody/centers.hpp"
#include "kernels/manybody/eam_passes.hpp"
#include "kernels/math/harmonics.hpp"

namespace mote {

template <class Real>
struct DifferentiateAdp {
  using Y = Harmonics<Real, 2>;

  CenterGradients<Real> centers;
  EamTables<Real> eam;
  const Cubic<Real>*dipole, *quadrupole;  ///< For each pair of elements.
  EamRange range;
  ParticleView particles;

  /// Holds what one neighbour adds, as functions of its distance.
  struct Radial {
    ValueAndSlope<Real> density, pair;
    std::array<ValueAndSlope<Real>, 2> of_degree;
  };

  MOTE_HOST_DEVICE Radial radial(int32_t element, const Neighbor<Real>& neighbor) const {
    const TablePlace<Real> place = eam.distances.locate(neighbor.r);
    const auto read = [&](const Cubic<Real>* tables) {
      const Cubic<Real> cubic = tables[eam.table_of(element, neighbor.element) + place.interval];
      return ValueAndSlope<Real>{cubic.value(place.share), cubic.slope(place.share) * eam.distances.per_step};
    };
    const ValueAndSlope<Real> r{neighbor.r, 1};
    return {read(eam.density),
            read(eam.r_times_pair) * ValueAndSlope<Real>{neighbor.per_r, -square(neighbor.per_r)},
            {read(dipole) * r, read(quadrupole) * r * r}};
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t element = centers.near.element_of(i);
    Real density = 0;
    Real energy = 0;
    typename Y::Values moments{};
    centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& neighbor) {
      const Radial own = radial(element, neighbor);
      density += own.density.value;
      energy += own.pair.value / 2;
      const typename Y::Values harmonics = Y(neighbor.unit()).values();
      Y::for_each([&](int l, int /*m*/, int k) { moments[k] += own.of_degree[l - 1].value * harmonics[k]; });
    });

    // A ghost's own rank looks after its range.
    const ValueAndSlope<Real> embedding = eam.embedding_at(
        element, density, [&] { return particles.owns(i) ? range.note(particles.replica_of(i), i) : true; });
    energy += embedding.value;
    typename Y::Values slopes;
    Y::for_each([&](int l, int m, int k) {
      slopes[k] = (l == 1 ? 1 : Real{2} / 3) * Y::legendre_weight(l, m) * moments[k];
      energy += slopes[k] * moments[k] / 2;
    });
    centers.energies[i] = energy;

    centers.near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      const Radial own = radial(element, neighbor);
      const Y harmonics(neighbor.unit());
      const typename Y::Values values = harmonics.values();
      typename Y::Values weights;
      Real along = embedding.slope * own.density.slope + own.pair.slope / 2;
      Y::for_each([&](int l, int /*m*/, int k) {
        weights[k] = slopes[k] * own.of_degree[l - 1].value;
        along += slopes[k] * own.of_degree[l - 1].slope * values[k];
      });
      centers.at(i, slot) = harmonics.gradient(weights, along, neighbor.per_r);
    });
  }
};

}  // namespace mote
