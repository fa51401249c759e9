// The heat current is the sum of (e I + W) v over the particles. If the energy is a sum of terms U_c, each
// about a centre c, then particle j has W = -sum over c of r_cj (x) dU_c / dr_j (Fan et al., Phys. Rev. B 92,
// 094301, 2015). That is its share of the virial only for pair terms, and it need not be symmetric.
#pragma once

#include <array>

#include "kernels/particles/particle_view.hpp"

namespace mote {

/// What many threads add to is held in multiples of this, so that their order does not matter.
constexpr double scatter_unit = 0x1p-32;

template <class Real>
MOTE_HOST_DEVICE uint64_t to_scatter_units(Real value) {
  return static_cast<uint64_t>(std::llrint(value * static_cast<Real>(1 / scatter_unit)));
}

/// Each term adds every particle's potential energy and its W here.
struct HeatShares {
  using Tensor = std::array<uint64_t, 9>;

  std::span<EnergyVirial<double>> gathered;  ///< The energies, and the parts of W that are symmetric.
  std::span<Tensor> scattered;               ///< Ghosts have these too. It is empty if no term scatters.

  template <class Real>
  MOTE_HOST_DEVICE void scatter(int32_t j, Vec3<Real> offset, Vec3<Real> gradient) const {
    MOTE_UNROLL
    for (int k = 0; k < 9; ++k)
      atomic_add(scattered[j][k], to_scatter_units(-offset[k / 3] * gradient[k % 3]));
  }

  /// Returns the rows of e I + W.
  MOTE_HOST_DEVICE std::array<Vec3d, 3> tensor_of(int32_t i, double kinetic) const {
    const EnergyVirial<double> own = gathered[i];
    const double energy = own.energy + kinetic;
    const Vec3d off = own.off_diagonal;
    std::array<Vec3d, 3> rows{Vec3d{own.diagonal.x + energy, off.x, off.y},
                              Vec3d{off.x, own.diagonal.y + energy, off.z},
                              Vec3d{off.y, off.z, own.diagonal.z + energy}};
    if (scattered.empty()) return rows;
    MOTE_UNROLL
    for (int k = 0; k < 9; ++k)
      rows[k / 3][k % 3] += static_cast<double>(static_cast<int64_t>(scattered[i][k])) * scatter_unit;
    return rows;
  }
};

}  // namespace mote
