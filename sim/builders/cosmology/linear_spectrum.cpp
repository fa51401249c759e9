#include "sim/builders/cosmology/linear_spectrum.hpp"

#include <fmt/format.h>

#include <numbers>

#include "kernels/core/errors.hpp"
#include "sim/builders/cosmology/spectrum_table.hpp"

namespace mote {
namespace {

/// The transfer function of cold dark matter and baryons by Eisenstein & Hu (1998, ApJ 496, 605). The numbers
/// in brackets are those of their equations, whose lengths are in Mpc.
class EisensteinHu {
 public:
  EisensteinHu(const EisensteinHuConfig& fit, const CosmologyConfig& cosmology)
      : h_(cosmology.h), baryon_share_(fit.omega_b / cosmology.omega_m) {
    using std::pow;
    const double matter = cosmology.omega_m * square(h_);
    const double baryons = fit.omega_b * square(h_);
    const double theta2 = square(fit.cmb_temperature / 2.7);
    // The epochs of equality and of drag (2 to 5), and the sound horizon (6).
    const double equality = 2.5e4 * matter / square(theta2);
    equality_wave_number_ = 7.46e-2 * matter / theta2;
    const double drag = 1291 * pow(matter, 0.251) / (1 + 0.659 * pow(matter, 0.828)) *
                        (1 + 0.313 * pow(matter, -0.419) * (1 + 0.607 * pow(matter, 0.674)) *
                                 pow(baryons, 0.238 * pow(matter, 0.223)));
    const auto loading_at = [&](double redshift) { return 31.5e3 * baryons / (square(theta2) * redshift); };
    const double first = loading_at(equality);
    const double last = loading_at(drag);
    horizon_ = 2 / (3 * equality_wave_number_) * std::sqrt(6 / first) *
               std::log((std::sqrt(1 + last) + std::sqrt(last + first)) / (1 + std::sqrt(first)));
    // Silk's damping (7), and how baryons hold the dark matter back (11, 12).
    silk_wave_number_ = 1.6 * pow(baryons, 0.52) * pow(matter, 0.73) * (1 + pow(10.4 * matter, -0.95));
    dark_alpha_ = pow(pow(46.9 * matter, 0.67) * (1 + pow(32.1 * matter, -0.532)), -baryon_share_) *
                  pow(pow(12 * matter, 0.424) * (1 + pow(45 * matter, -0.582)), -pow(baryon_share_, 3));
    dark_beta_ = 1 / (1 + 0.944 / (1 + pow(458 * matter, -0.708)) *
                              (pow(1 - baryon_share_, pow(0.395 * matter, -0.0266)) - 1));
    // The baryons' oscillations (14, 15, 23, 24).
    const double y = (1 + equality) / (1 + drag);
    const double root = std::sqrt(1 + y);
    baryon_alpha_ = 2.07 * equality_wave_number_ * horizon_ * pow(1 + last, -0.75) * y *
                    ((2 + 3 * y) * std::log((root + 1) / (root - 1)) - 6 * root);
    node_beta_ = 8.41 * pow(matter, 0.435);
    baryon_beta_ = 0.5 + baryon_share_ + (3 - 2 * baryon_share_) * std::hypot(17.2 * matter, 1);
  }

  /// Takes a wave number in h/Mpc (16 to 22).
  double operator()(double wave_number) const {
    const double k = wave_number * h_;
    const double q = k / (13.41 * equality_wave_number_);
    const auto pressureless = [&](double alpha, double beta) {
      const double growth = std::log(std::numbers::e + 1.8 * beta * q);
      return growth / (growth + (14.2 / alpha + 386 / (1 + 69.9 * std::pow(q, 1.08))) * q * q);
    };
    const double x = k * horizon_;
    const double dark = std::lerp(pressureless(dark_alpha_, dark_beta_), pressureless(1, dark_beta_),
                                  1 / (1 + std::pow(x / 5.4, 4)));
    const double phase = x / std::cbrt(1 + std::pow(node_beta_ / x, 3));
    const double envelope =
        pressureless(1, 1) / (1 + square(x / 5.2)) +
        baryon_alpha_ / (1 + std::pow(baryon_beta_ / x, 3)) * std::exp(-std::pow(k / silk_wave_number_, 1.4));
    return std::lerp(dark, envelope * std::sin(phase) / phase, baryon_share_);
  }

 private:
  double h_, baryon_share_;
  double equality_wave_number_, horizon_, silk_wave_number_;
  double dark_alpha_, dark_beta_, baryon_alpha_, baryon_beta_, node_beta_;
};

/// Returns the root mean square contrast in spheres of 8 Mpc/h, from the waves between two wave numbers.
double sigma8_of(const Spectrum& spectrum, double first, double last) {
  constexpr int points = 20000;
  const double step = std::log(last / first) / points;
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    const double k = first * std::exp((point + 0.5) * step);
    sum += k * k * k * spectrum(k) * square(3 * std::sph_bessel(1, 8 * k) / (8 * k));
  }
  return std::sqrt(sum * step / 2) / std::numbers::pi;
}

Spectrum times(double factor, Spectrum spectrum) {
  return [factor, own = std::move(spectrum)](double k) { return factor * own(k); };
}

Spectrum spectrum_in_table(const DensityFieldConfig& field, const Config& config, double longest,
                           double shortest) {
  const std::string name = field.spectrum.value().string();
  const SpectrumTable table(name, config.cosmology.value().h);
  if (table.first() > longest || table.last() < shortest) {
    throw InputError(
        fmt::format("{} goes from k = {:.4g} to {:.4g} h/Mpc, and this grid needs {:.4g} to {:.4g}", name,
                    table.first(), table.last(), longest, shortest));
  }
  const double redshift = field.spectrum_redshift.value_or(table.redshift.value_or(0));
  if (!(redshift >= 0 && redshift <= 1e4) ||
      std::abs(redshift - table.redshift.value_or(redshift)) > 1e-4 * (1 + redshift))
    throw InputError(
        fmt::format("{} says that it is for redshift {:g}", name, table.redshift.value_or(redshift)));
  const double growth = config.forces.background.value().growth(1 / (1 + redshift)).d1;
  const double sigma8 = sigma8_of(table, table.first(), std::min(table.last(), 100.0)) / growth;
  // Waves outside this range have about a thousandth of sigma8.
  const bool shows_sigma8 = table.first() < 0.01 && table.last() > 1;
  if (field.sigma8 && !shows_sigma8)
    throw InputError(
        fmt::format("to be scaled to a sigma8, {} must go from below k = 0.01 to above 1 h/Mpc", name));
  if (!field.sigma8 && !field.spectrum_redshift && shows_sigma8 && (sigma8 < 0.6 || sigma8 > 1.1)) {
    throw InputError(
        fmt::format("if {} is P(k) at redshift {:g}, in the right units, then sigma8 is {:.4g}. Give "
                    "spectrum_redshift or sigma8",
                    name, redshift, sigma8));
  }
  return times(square(field.sigma8.value_or(sigma8) / sigma8 / growth), table);
}

}  // namespace

Spectrum linear_spectrum(const DensityFieldConfig& field, const Config& config, double longest,
                         double shortest) {
  if (field.spectrum) return spectrum_in_table(field, config, longest, shortest);
  const EisensteinHuConfig& fit = field.eisenstein_hu.value();
  const Spectrum shape = [transfer = EisensteinHu(fit, config.cosmology.value()), tilt = fit.n_s](double k) {
    return std::pow(k, tilt) * square(transfer(k));
  };
  return times(square(field.sigma8.value() / sigma8_of(shape, 1e-5, 100)), shape);
}

}  // namespace mote
