// Ewald's sum screens each charge with a cloud, whose forces the mesh supplies. This cloud is a polynomial
// that ends at the cutoff, so nothing is lost there, and the pair kernels need only a few terms. Its shape is
// the one that the mesh's splines resolve best, which lets the mesh be about 1.4 times as coarse as for a
// Gaussian.
#pragma once

#include <vector>
#include "kernels/electrostatics/screening.hpp"
#include "kernels/forces/cubic_table.hpp"

namespace mote {

/// The density at a share s of the radius is the sum of weight[j] (-1)^j P_{2j+1}(s) / s, which are Zernike's
/// polynomials. The first weight is 1, and only that term has any net charge.
struct ChargeCloud {
  double radius = 1;
  std::vector<double> weights{1};

  bool operator==(const ChargeCloud&) const = default;

  /// Returns the cloud of unit radius that a mesh of this spacing and order serves best, and its chi^2.
  static std::pair<ChargeCloud, double> best_for(double spacing, int order, int most_terms);

  template <class Real>
  Screening<Real> screening() const;

  /// The transform is 1 - width2() m^2 for a few waves m per length.
  double width2() const;
  /// Tabulates the transform from no waves per length up to `most_waves`, and ends it in zeros.
  template <class Real>
  std::pair<std::vector<Cubic<Real>>, TableAxis<Real>> transform(double most_waves) const;
};

}  // namespace mote
