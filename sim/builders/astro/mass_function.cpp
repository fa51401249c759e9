#include "sim/builders/astro/mass_function.hpp"

#include <numeric>

#include "kernels/math/random.hpp"

namespace mote {
namespace {

/// dN/dln(m) ~ m^power between two masses.
struct PowerLawPiece {
  double low, high, power;
  double stars_up_to_high = 0;  ///< With those of the pieces below, in any unit.

  double quantile(double share) const {
    return low * std::pow(1 + share * (std::pow(high / low, power) - 1), 1 / power);
  }
};

std::vector<PowerLawPiece> power_law_pieces(const MassFunctionConfig& masses, double solar_mass) {
  const double min = masses.min.value_or(1);
  const double max = masses.max ? *masses.max : masses.range.value();
  if (masses.kind == MassFunctionKind::salpeter) return {{min, max, -1.35, 1}};

  // Kroupa (2001), equation 2.
  const double hydrogen_burning = 0.08 * solar_mass;
  const double knee = 0.5 * solar_mass;
  std::vector<PowerLawPiece> pieces;
  double stars = 0;
  double height = 1;  // dN/dln(m) where the next piece starts.
  for (const PowerLawPiece& piece :
       {PowerLawPiece{min, std::min(max, hydrogen_burning), 0.7},
        PowerLawPiece{std::max(min, hydrogen_burning), std::min(max, knee), -0.3},
        PowerLawPiece{std::max(min, knee), max, -1.3}}) {
    if (piece.low >= piece.high) continue;
    const double growth = std::pow(piece.high / piece.low, piece.power);
    stars += height * (growth - 1) / piece.power;
    height *= growth;
    pieces.push_back({piece.low, piece.high, piece.power, stars});
  }
  return pieces;
}

}  // namespace

std::vector<double> draw_masses(const SphereConfig& sphere, const GravitySetting& setting) {
  std::vector<double> masses(sphere.count, 1);
  if (!sphere.masses) return masses;
  const std::vector<PowerLawPiece> pieces = power_law_pieces(*sphere.masses, setting.solar_mass);
#pragma omp parallel for if (sphere.count > 10000)
  for (int64_t i = 0; i < sphere.count; ++i) {
    const RandomWords words = setting.random.words(RandomPurpose::masses, static_cast<uint32_t>(i));
    const double rank = uniform<double>(words[1]) * pieces.back().stars_up_to_high;
    size_t piece = 0;
    while (pieces[piece].stars_up_to_high < rank) ++piece;
    masses[i] = pieces[piece].quantile(uniform<double>(words[0]));
  }
  return masses;
}

double scale_masses(std::span<double> masses, std::optional<double> total) {
  const double drawn = std::accumulate(masses.begin(), masses.end(), 0.0);
  if (!total) return drawn;
  for (double& mass : masses) mass *= *total / drawn;
  return *total;
}

}  // namespace mote
