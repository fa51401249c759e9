// The smooth universe in which a comoving run takes place. It has matter, curvature and dark energy, but no
// radiation. Times count from the big bang, and the scale factor is 1 today.
#pragma once

#include "sim/base/units.hpp"

namespace mote {

/// By default, a comoving run has this many softenings between two bodies at their mean spacing.
constexpr double softenings_in_spacing = 40;

struct CosmologyConfig {
  double omega_m = 0;
  std::optional<double> omega_lambda;
  double h = 0;
  double redshift = 0;  ///< At the start.
  double w0 = -1, wa = 0;
};

/// The growth factors of first and second order, and their slopes in logarithms. The first is 1 today.
struct Growth {
  double d1, f1, d2, f2;
};

class Background {
 public:
  /// In reduced units, the Hubble constant is 1.
  Background(const CosmologyConfig& config, const Units& units);

  /// The functions below hold up to this scale factor. A universe that turns round ends a little before.
  double last_scale_factor() const { return last_scale_factor_; }
  double first_scale_factor() const { return 1 / (1 + config_.redshift); }
  double first_time() const { return time_at(first_scale_factor()); }

  double hubble(double scale_factor) const;
  double time_at(double scale_factor) const;
  double scale_factor_at(double time) const;
  /// This is rounded to 1e-10, so that output at a given redshift shows that very number.
  double redshift_at(double time) const;
  /// Returns the integral of dt / a^power between two scale factors: 1 for a kick, and 2 for a drift.
  double integral(int power, double from, double to) const;
  Growth growth(double scale_factor) const;

  /// The comoving density of matter, for this gravitational constant.
  double mean_density(double constant) const;
  /// These are Mpc/h and Msun/h in the deck's units, or 1 in reduced ones.
  double length_unit() const { return length_unit_; }
  double mass_unit() const { return mass_unit_; }

 private:
  /// These are the parts of (H / H0)^2.
  struct Densities {
    double matter, curvature, dark_energy;

    double sum() const { return matter + curvature + dark_energy; }
  };

  Densities densities(double scale_factor) const;

  CosmologyConfig config_;
  double omega_lambda_;
  double hubble_constant_ = 1, length_unit_ = 1, mass_unit_ = 1;
  double last_scale_factor_ = 0;
};

}  // namespace mote
