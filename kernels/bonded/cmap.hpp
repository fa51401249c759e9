// CMAP (MacKerell et al. 2004) is an energy of two consecutive torsions, interpolated by bicubic patches.
#pragma once

#include "kernels/bonded/apply_bonded.hpp"
#include "kernels/bonded/torsion.hpp"

namespace mote {

/// A grid point has the energy, and its slopes per grid spacing.
template <class Real>
struct alignas(16) CmapPoint {
  Real energy, by_phi, by_psi, by_both;
};

/// Both angles start at -180 degrees, and psi runs fastest.
struct CmapGrid {
  int32_t first, size;
};

template <class Real>
struct CmapValue {
  Real energy = 0, by_phi = 0, by_psi = 0;
};

/// The weights of Hermite's cubic for one end of an interval, and their slopes.
template <class Real>
struct HermiteEnd {
  Real value, slope, value_rate, slope_rate;

  /// `t` runs from 0 to 1, and `end` is one of those two.
  MOTE_HOST_DEVICE static HermiteEnd at(Real t, int end) {
    const Real s = end == 0 ? t : 1 - t;
    const Real sign = end == 0 ? 1 : -1;
    return {(1 + 2 * s) * square(1 - s), sign * s * square(1 - s), sign * 6 * s * (s - 1),
            (1 - s) * (1 - 3 * s)};
  }
};

template <class Real>
MOTE_HOST_DEVICE CmapValue<Real> interpolate_cmap(const CmapPoint<Real>* points, CmapGrid grid, Real phi,
                                                  Real psi) {
  const Real per_radian = static_cast<Real>(grid.size) * static_cast<Real>(0.5 / half_turn);
  const Real x = std::fmax(Real{0}, (phi + static_cast<Real>(half_turn)) * per_radian);
  const Real y = std::fmax(Real{0}, (psi + static_cast<Real>(half_turn)) * per_radian);
  CmapValue<Real> sum;
  for (int corner = 0; corner < 4; ++corner) {
    const int32_t row = (static_cast<int32_t>(x) + corner / 2) % grid.size;
    const int32_t column = (static_cast<int32_t>(y) + corner % 2) % grid.size;
    const CmapPoint<Real> point = points[grid.first + row * grid.size + column];
    const auto u = HermiteEnd<Real>::at(x - std::floor(x), corner / 2);
    const auto v = HermiteEnd<Real>::at(y - std::floor(y), corner % 2);
    const Real along = point.energy * v.value + point.by_psi * v.slope;
    const Real across = point.by_phi * v.value + point.by_both * v.slope;
    sum.energy += along * u.value + across * u.slope;
    sum.by_phi += (along * u.value_rate + across * u.slope_rate) * per_radian;
    sum.by_psi += ((point.energy * v.value_rate + point.by_psi * v.slope_rate) * u.value +
                   (point.by_phi * v.value_rate + point.by_both * v.slope_rate) * u.slope) *
                  per_radian;
  }
  return sum;
}

struct Cmap {
  std::array<int32_t, 5> tags;
  CmapGrid grid;
};

template <class Real_>
struct CmapForces {
  using Real = Real_;
  using Item = Cmap;
  static constexpr int lanes = 2;
  const CmapPoint<Real>* points;

  MOTE_HOST_DEVICE void add(const Cmap& cmap, BondedShare<Real>& share) const {
    std::array<Vec3<Real>, 4> bonds;
    int place = 0;
    Vec3<Real> from_first;
    MOTE_UNROLL
    for (int k = 0; k < 4; ++k) {
      bonds[k] = share.between(share.partners_at.of(cmap.tags[k]), share.partners_at.of(cmap.tags[k + 1]));
      if (cmap.tags[k + 1] == share.tag) place = k + 1;
    }
    MOTE_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (k < place) from_first += bonds[k];
    }
    const TorsionAngle<Real> phi{bonds[0], bonds[1], bonds[2]};
    const TorsionAngle<Real> psi{bonds[1], bonds[2], bonds[3]};
    const CmapValue<Real> value = interpolate_cmap(points, cmap.grid, phi.phi(), psi.phi());
    const Vec3<Real> own =
        phi.result(0, -value.by_phi).on(place) + psi.result(0, -value.by_psi).on(place - 1);
    share.force += own;
    share.energy_virial.energy += value.energy / 5;
    share.energy_virial.add_virial(from_first, own);
  }
};

}  // namespace mote
