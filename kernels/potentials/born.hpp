#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

template <class Real>
struct Born {
  Real a, rho, sigma, c, d;

  static PairStyleInfo info() {
    return {
        .key = "born",
        .title = "Born-Mayer-Huggins",
        .help = "A exp((sigma - r) / rho) - C / r^6 + D / r^8, for the ions of a salt.",
        .parameters =
            {{.name = "A", .help = "The repulsion.", .energy = 1},
             {.name = "rho", .help = "Its range.", .length = 1, .range = PairParameter::Range::positive},
             {.name = "sigma", .help = "The sum of the two radii.", .length = 1},
             {.name = "C", .help = "The dipole-dipole dispersion.", .energy = 1, .length = 6},
             {.name = "D", .help = "Negative for dipole-quadrupole attraction.", .energy = 1, .length = 8}},
        .lammps_names = {"born"}};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real per_rho = reciprocal(rho);
    const Real repulsion = a * exponential((sigma - r2 * inverse) * per_rho);
    const Real sixth = c * square(inverse * inverse * inverse);
    const Real eighth = d * square(square(inverse * inverse));
    return {repulsion - sixth + eighth, (repulsion * per_rho + (8 * eighth - 6 * sixth) * inverse) * inverse};
  }
};

}  // namespace mote
