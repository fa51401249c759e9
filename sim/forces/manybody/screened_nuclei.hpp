#pragma once

#include "kernels/manybody/zbl.hpp"

namespace mote {

/// Ziegler, Biersack and Littmark's universal screening. Each potential that has it rounds its constants in
/// its own way, and was fitted with those.
struct ZblConstants {
  std::array<double, 4> strengths{0.18175, 0.50986, 0.28022, 0.02817};
  std::array<double, 4> decays{3.1998, 0.94229, 0.4029, 0.20162};
  double length = 0.4685;
  double coulomb = 14.399645;  ///< In eV times angstroms.

  /// Takes two atomic numbers.
  ScreenedNuclei<double> between(double first, double second, double energy_unit = 1) const {
    ScreenedNuclei<double> nuclei;
    for (size_t k = 0; k < strengths.size(); ++k) {
      nuclei.strengths.at(k) = strengths.at(k) * coulomb * first * second * energy_unit;
      nuclei.decays.at(k) = decays.at(k) * (std::pow(first, 0.23) + std::pow(second, 0.23)) / length;
    }
    return nuclei;
  }
};

/// Returns the repulsion with the polynomial that ends it.
template <class Real>
Zbl<Real> switched_off(const ScreenedNuclei<double>& nuclei, double inner, double cutoff) {
  const auto [value, slope] = nuclei(cutoff);
  double curvature = 0;
  for (size_t k = 0; k < nuclei.decays.size(); ++k) {
    const double decay = nuclei.decays.at(k);
    curvature += nuclei.strengths.at(k) * std::exp(-decay * cutoff) / cutoff *
                 (square(decay + 1 / cutoff) + 1 / square(cutoff));
  }
  const double width = cutoff - inner;
  const double per_width = width > 0 ? 1 / width : 0;
  return {nuclei.as<Real>(),
          static_cast<Real>(inner),
          static_cast<Real>(cutoff),
          static_cast<Real>(width * (slope / 2 - width * curvature / 12) - value),
          static_cast<Real>((width * curvature / 3 - slope) * square(per_width)),
          static_cast<Real>((2 * slope - width * curvature) / 4 * square(per_width) * per_width)};
}

}  // namespace mote
