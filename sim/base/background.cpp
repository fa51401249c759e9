#include "sim/base/background.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace mote {

Background::Background(const CosmologyConfig& config, const Units& units)
    : config_(config), omega_lambda_(config.omega_lambda.value_or(1 - config.omega_m)) {
  if (units.si) {
    const double megaparsec = 1e6 * si::parsec;
    hubble_constant_ = config.h * 1e5 / megaparsec * units.si->time;
    length_unit_ = megaparsec / config.h / units.si->length;
    mass_unit_ = si::solar_mass / config.h / units.si->mass;
  }
  // Integrals over the scale factor are singular where the expansion stops.
  constexpr double farthest = 100;
  for (double next = 1e-4;
       last_scale_factor_ < farthest && densities(next).sum() > 0.1 * densities(next).matter; next *= 1.02)
    last_scale_factor_ = std::min(next, farthest);
}

// Dark energy's pressure over its density is w0 + wa (1 - a) (Chevallier & Polarski 2001; Linder 2003).
Background::Densities Background::densities(double scale_factor) const {
  const double a = scale_factor;
  return {
      config_.omega_m / (a * a * a), (1 - config_.omega_m - omega_lambda_) / (a * a),
      omega_lambda_ * std::exp(-3 * ((1 + config_.w0 + config_.wa) * std::log(a) + config_.wa * (1 - a)))};
}

double Background::hubble(double scale_factor) const {
  return hubble_constant_ * std::sqrt(densities(scale_factor).sum());
}

// Gauss and Legendre's rule of five points, on panels in the logarithm.
double Background::integral(int power, double from, double to) const {
  static const double root = 2 * std::sqrt(10.0 / 7);
  static const std::array<std::array<double, 2>, 3> nodes = {
      {{0, 64.0 / 225},
       {std::sqrt(5 - root) / 3, (322 + 13 * std::sqrt(70.0)) / 900},
       {std::sqrt(5 + root) / 3, (322 - 13 * std::sqrt(70.0)) / 900}}};
  const double range = std::log(to / from);
  const int panels = 1 + static_cast<int>(std::abs(range) / 0.2);
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    for (const auto& [node, weight] : nodes) {
      for (const double side : {-node, node}) {
        const double a = from * std::exp(range * (panel + (1 + side) / 2) / panels);
        sum += weight / (hubble(a) * std::pow(a, power));
      }
    }
  }
  return sum * range / (2 * panels);
}

double Background::time_at(double scale_factor) const {
  // Matter alone counts so early.
  const double early = 1e-5 * scale_factor;
  return 2 / (3 * hubble(early)) + integral(0, early, scale_factor);
}

double Background::scale_factor_at(double time) const {
  double a = std::min(std::cbrt(2.25 * config_.omega_m * std::pow(hubble_constant_ * time, 2)), 1.0);
  double change = 1;
  for (int round = 0; round < 50 && std::abs(change) > 1e-9; ++round) {
    const double found = time_at(a);
    change = std::log(time / found) * found * hubble(a);
    a = std::min(a * std::exp(change), last_scale_factor_);
  }
  return a;
}

double Background::redshift_at(double time) const {
  // Adding zero turns a negative zero into the usual one.
  return std::round((1 / scale_factor_at(time) - 1) * 1e10) / 1e10 + 0.0;
}

// Runge and Kutta's method follows both factors and their slopes in ln a, from when matter alone counts
// (Bouchet et al. 1995).
Growth Background::growth(double scale_factor) const {
  using Values = std::array<double, 4>;
  const auto slopes = [&](double log_a, const Values& y) {
    const double a = std::exp(log_a);
    const Densities own = densities(a);
    const double w = config_.w0 + config_.wa * (1 - a);
    const double drag =
        2 - (3 * own.matter + 2 * own.curvature + 3 * (1 + w) * own.dark_energy) / (2 * own.sum());
    const double pull = 1.5 * own.matter / own.sum();
    return Values{y[1], pull * y[0] - drag * y[1], y[3], pull * (y[2] - y[0] * y[0]) - drag * y[3]};
  };
  const auto moved = [](Values y, double step, const Values& along) {
    for (size_t k = 0; k < y.size(); ++k) y.at(k) += step * along.at(k);
    return y;
  };
  const auto grown_to = [&](double end) {
    constexpr double start = 1e-9;
    constexpr int steps = 10000;
    const double step = std::log(end / start) / steps;
    Values y{start, start, -3 * start * start / 7, -6 * start * start / 7};
    for (int done = 0; done < steps; ++done) {
      const double x = std::log(start) + done * step;
      const Values k1 = slopes(x, y);
      const Values k2 = slopes(x + step / 2, moved(y, step / 2, k1));
      const Values k3 = slopes(x + step / 2, moved(y, step / 2, k2));
      const Values k4 = slopes(x + step, moved(y, step, k3));
      y = moved(moved(y, step / 6, moved(k1, 1, k4)), step / 3, moved(k2, 1, k3));
    }
    return y;
  };
  const Values now = grown_to(scale_factor);
  const double today = grown_to(1)[0];
  return {now[0] / today, now[1] / now[0], now[2] / (today * today), now[3] / now[2]};
}

double Background::mean_density(double constant) const {
  return 3 * config_.omega_m * hubble_constant_ * hubble_constant_ / (8 * std::numbers::pi * constant);
}

}  // namespace mote
