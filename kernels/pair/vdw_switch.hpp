#pragma once

#include "kernels/pair/lennard_jones.hpp"

namespace mote {

/// Takes Lennard-Jones to zero between two distances. One formula with no branch serves three styles, each of
/// which leaves the others' coefficients at their defaults.
template <class Real>
struct VdwSwitch {
  /// With t the distance beyond `from`, r^-2n becomes r^-2n - below where t is zero, and elsewhere
  /// scale (r^-n - at_cutoff)^2 - cubic t^3 / 3 - quartic t^4 / 4 - above.
  struct Power {
    Real at_cutoff = 0, scale = 1, cubic = 0, quartic = 0, below = 0, above = 0;

    MOTE_HOST_DEVICE PairResult<Real> operator()(Real twice_n, Real root, Real t, Real inverse) const {
      const Real base = t > 0 ? root - at_cutoff : root;
      const Real scaled = t > 0 ? scale * base : base;
      return {scaled * base - t * t * t * (cubic * Real(1.0 / 3) + quartic * t / 4) - (t > 0 ? above : below),
              (twice_n * scaled * root * inverse + t * t * (cubic + quartic * t)) * inverse};
    }
  };

  Real from = 0;
  Real per_width = 0;  ///< With s = t per_width, the energy is multiplied by 1 - 10 s^3 + 15 s^4 - 6 s^5.
  Power twelve, six;

  /// Steinbach & Brooks's force switch (1994).
  static VdwSwitch charmm_force(double from, double cutoff) {
    const auto power = [&](double n) {
      return Power{.at_cutoff = static_cast<Real>(std::pow(cutoff, -n)),
                   .scale = static_cast<Real>(1 / (1 - std::pow(from / cutoff, n))),
                   .below = static_cast<Real>(std::pow(from * cutoff, -n))};
    };
    return {static_cast<Real>(from), 0, power(6), power(3)};
  }

  static VdwSwitch gromacs_force(double from, double cutoff) {
    const auto power = [&](double p) {
      const double width = cutoff - from;
      const double unit = p / (std::pow(cutoff, p + 2) * square(width));
      const double cubic = -unit * ((p + 4) * cutoff - (p + 1) * from);
      const double quartic = unit * ((p + 3) * cutoff - (p + 1) * from) / width;
      const auto shift =
          static_cast<Real>(std::pow(cutoff, -p) - std::pow(width, 3) * (cubic / 3 + quartic * width / 4));
      return Power{0, 1, static_cast<Real>(cubic), static_cast<Real>(quartic), shift, shift};
    };
    return {static_cast<Real>(from), 0, power(12), power(6)};
  }

  static VdwSwitch openmm(double from, double cutoff) {
    return {static_cast<Real>(from), static_cast<Real>(1 / (cutoff - from))};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(LennardJones<Real> pair, Real r2, Real inverse) const {
    const Real beyond = std::fma(r2, inverse, -from);
    const Real t = beyond > 0 ? beyond : 0;
    const Real inverse3 = inverse * inverse * inverse;
    const PairResult<Real> repulsion = twelve(12, inverse3 * inverse3, t, inverse);
    const PairResult<Real> attraction = six(6, inverse3, t, inverse);
    const Real a = pair.repulsion * Real(1.0 / 12);
    const Real b = pair.attraction * Real(1.0 / 6);
    const Real energy = a * repulsion.energy - b * attraction.energy;
    const Real s = t * per_width;
    const Real factor = 1 + s * s * s * (s * (15 - 6 * s) - 10);
    return {energy * factor, (a * repulsion.force_over_r - b * attraction.force_over_r) * factor +
                                 energy * 30 * square(s * (1 - s)) * per_width * inverse};
  }
};

template <class Real>
struct SwitchedLennardJones {
  LennardJones<Real> pair;
  VdwSwitch<Real> ending;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    return ending(pair, r2, reciprocal_sqrt(r2));
  }
};

}  // namespace mote
