#include "sim/forces/learned/ace_radial.hpp"

#include <numbers>

#include "sim/base/elements.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"

namespace mote {
namespace {

double half_cosine(double share) { return (1 + std::cos(half_turn * share)) / 2; }

/// Returns (1 - T_k(x)) / 2 for Chebyshev's polynomials from T_0 to T_last.
std::vector<double> lowered_chebyshev(double x, int32_t last) {
  std::vector<double> values;
  double before = x;
  double present = 1;
  for (int32_t k = 0; k <= last; ++k) {
    values.push_back((1 - present) / 2);
    before = std::exchange(present, 2 * x * present - before);
  }
  return values;
}

/// These are the orthonormal functions of Kocer, Mason & Erturk (2019).
std::vector<double> bessel_basis(const AceFile::Bond& bond, double share) {
  const auto sinc = [&](double n) {
    return share == 0 ? 1 : std::sin(n * half_turn * share) / (n * half_turn * share);
  };
  std::vector<double> basis;
  double remainder = 1;
  for (int32_t term = 0; term < bond.terms; ++term) {
    const double k = term;
    const double plain = (term % 2 == 0 ? 1 : -1) * std::numbers::sqrt2 * half_turn /
                         std::pow(bond.cutoff, 1.5) * (k + 1) * (k + 2) / std::hypot(k + 1, k + 2) *
                         (sinc(k + 1) + sinc(k + 2));
    const double overlap = square(k * (k + 2)) / (4 * square(square(k + 1)) + 1) / remainder;
    remainder = 1 - overlap;
    basis.push_back((plain + (term > 0 ? std::sqrt(overlap) * basis.back() : 0)) / std::sqrt(remainder));
  }
  return basis;
}

}  // namespace

std::vector<double> ace_basis(const AceFile::Bond& bond, double r) {
  const double share = r / bond.cutoff;
  std::vector<double> basis;
  double factor =
      bond.core == AceFile::Core::distance ? 1 - ace_switch(r, bond.core_end, bond.core_width).value : 1;
  if (bond.basis == AceFile::Basis::bessel) {
    basis = bessel_basis(bond, share);
  } else if (bond.basis == AceFile::Basis::cheb_pow) {
    basis = lowered_chebyshev(1 - 2 * std::pow(std::abs(1 - share), bond.lambda), bond.terms);
    basis.erase(basis.begin());
  } else {
    const double end = std::exp(-bond.lambda);
    basis = lowered_chebyshev(1 - 2 * (std::exp(-bond.lambda * share) - end) / (1 - end), bond.terms);
    basis.front() = 1;
    basis.pop_back();
    factor *= half_cosine(share);
    if (bond.taper > 0 && r > bond.cutoff - bond.taper)
      factor *= half_cosine((r - bond.cutoff) / bond.taper + 1);
  }
  for (double& value : basis) value *= factor;
  return basis;
}

double ace_core(const AceFile& file, size_t center, size_t other, double r) {
  const AceFile::Bond& bond = file.bond(center, other);
  // Atoms that come as close as this are a blow-up.
  r = std::max(r, 0.01);
  if (bond.core == AceFile::Core::zbl) {
    const ScreenedNuclei<double> nuclei = ZblConstants{.coulomb = 14.399645351950543}.between(
        atomic_number(file.elements[center]), atomic_number(file.elements[other]));
    return bond.core_strength / 2 * ace_switch(r, bond.cutoff, bond.taper).value *
           switched_off<double>(nuclei, bond.cutoff - bond.taper, bond.cutoff)(r * r, true).energy;
  }
  return std::abs(bond.core_strength) * std::exp(-std::abs(bond.core_decay) * r * r) *
         half_cosine(r / bond.cutoff) / r *
         (bond.core == AceFile::Core::distance ? ace_switch(r, bond.core_end, bond.core_width).value : 1);
}

}  // namespace mote
