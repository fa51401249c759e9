#include "sim/integrators/orbit_constants.hpp"

#include <numbers>

namespace mote {
namespace {

/// A root of the sum of the Legendre polynomials P7 and P8, moved from [-1, 1] to [0, 1].
long double root_near(long double x) {
  for (int turn = 0; turn < 20; ++turn) {
    std::array<long double, radau_stages + 2> p = {1, x};
    for (int n = 1; n <= radau_stages; ++n)
      p.at(n + 1) = ((2 * n + 1) * x * p.at(n) - n * p.at(n - 1)) / (n + 1);
    x -= (p[radau_stages] + p[radau_stages + 1]) * (1 - x) /
         ((radau_stages + 1) * (p[radau_stages] - p[radau_stages + 1]));
  }
  return (x + 1) / 2;
}

}  // namespace

Radau make_radau() {
  Radau radau;
  std::array<long double, radau_stages + 1> nodes{};
  for (int n = 1; n <= radau_stages; ++n)
    nodes.at(n) = root_near(-std::cos(2 * std::numbers::pi * n / (2 * radau_stages + 1)));
  std::array<long double, radau_stages> newton = {1};
  std::array<long double, radau_stages> power = {1};
  for (int k = 0; k < radau_stages; ++k) {
    std::copy(newton.begin(), newton.end(), radau.b_from_g.at(k).begin());
    std::copy(power.begin(), power.end(), radau.g_from_b.at(k).begin());
    for (int j = radau_stages - 1; j >= 0; --j) {
      newton.at(j) = (j > 0 ? newton.at(j - 1) : 0) - nodes.at(k + 1) * newton.at(j);
      power.at(j) = (j > 0 ? power.at(j - 1) : 0) + nodes.at(j + 1) * power.at(j);
    }
  }
  for (int n = 0; n <= radau_stages; ++n) {
    radau.h.at(n) = static_cast<double>(nodes.at(n));
    for (int k = 0; k < n; ++k) radau.gap.at(n).at(k) = static_cast<double>(nodes.at(n) - nodes.at(k));
  }
  return radau;
}

Ias15Settings ias15_settings(const StageConfig& stage) {
  return {std::pow(5040 * stage.epsilon.value(), 1.0 / 7), stage.dt.value_or(INFINITY)};
}

std::vector<JacobiMass> jacobi_masses(const System& system, double constant) {
  std::vector<JacobiMass> masses;
  double total = 0;
  for (const double mass : system.mass) {
    total += constant * mass;
    masses.push_back({total, constant * mass / total});
  }
  return masses;
}

}  // namespace mote
