// With G, the mass and the scale equal to 1, a thin exponential disc with Plummer softening eps has the
// potential
//   -integral of J0(k R) exp(-k sqrt(z^2 + eps^2)) / (1 + k^2)^(3/2) dk.
// The thick disc is a stack of such sheets.
#include "sim/builders/astro/disc_field.hpp"

namespace mote {
namespace {

/// Sheets lie midway between layers, on both sides of the plane, so none is at a layer's own height.
constexpr int sheets_per_side = DiscGrid::layers - 1;

/// For one wavenumber: k exp(-k distance), summed over the sheets, and its counterpart in the vertical pull.
std::array<DiscPull, DiscGrid::layers> stack_sheets(double k, double height,
                                                    std::span<const double> sheet_mass,
                                                    std::span<const PlummerTerm> terms) {
  std::array<DiscPull, 2 * sheets_per_side> by_gap{};
  for (size_t gap = 0; gap < by_gap.size(); ++gap) {
    const double z = (static_cast<double>(gap) + 0.5) * DiscGrid::layer_step * height;
    for (const PlummerTerm term : terms) {
      const double distance = std::sqrt(z * z + square(term.softening));
      const double decay = term.weight * k * std::exp(-k * distance);
      by_gap[gap].inward += decay;
      by_gap[gap].downward += decay * z / distance;
    }
  }
  std::array<DiscPull, DiscGrid::layers> stack{};
  for (int layer = 0; layer < DiscGrid::layers; ++layer) {
    for (int sheet = 0; sheet < sheets_per_side; ++sheet) {
      const bool is_below = sheet < layer;
      const DiscPull same_side = by_gap[is_below ? layer - 1 - sheet : sheet - layer];
      const DiscPull other_side = by_gap[layer + sheet];
      stack[layer].inward += sheet_mass[sheet] * (other_side.inward + same_side.inward);
      stack[layer].downward +=
          sheet_mass[sheet] * (other_side.downward + (is_below ? 1 : -1) * same_side.downward);
    }
  }
  return stack;
}

}  // namespace

DiscField disc_self_gravity(const DiscConfig& disc, double softening, const GravitySetting& setting) {
  const std::vector<PlummerTerm> terms = plummer_terms(setting.kernel, softening / disc.scale);
  std::array<double, sheets_per_side> sheet_mass{};
  for (int sheet = 0; sheet < sheets_per_side; ++sheet) {
    sheet_mass[sheet] = DiscGrid::layer_step / (2 * square(std::cosh((sheet + 0.5) * DiscGrid::layer_step)));
  }
  const double unit = setting.constant * disc.mass / square(disc.scale);
  constexpr int wavenumbers = 2000;
  constexpr double highest = 80;
  DiscField field(DiscGrid::rings);
  for (int i = 0; i < wavenumbers; ++i) {
    // The wavenumbers crowd towards zero, for the far field. The window keeps the highest from ringing.
    const double root = (i + 0.5) / wavenumbers;
    const double k = highest * root * root;
    const double window = std::exp(-8 * std::pow(k / highest, 4));
    const double weight = unit * window * (2 * highest * root / wavenumbers) * std::pow(1 + k * k, -1.5);
    const auto stack = stack_sheets(k, disc.height / disc.scale, sheet_mass, terms);
    for (int ring = 0; ring < DiscGrid::rings; ++ring) {
      const double inward = weight * ::j1(k * DiscGrid::radius(ring));
      const double downward = weight * ::j0(k * DiscGrid::radius(ring));
      for (int layer = 0; layer < DiscGrid::layers; ++layer) {
        field[ring][layer].inward += inward * stack[layer].inward;
        field[ring][layer].downward += downward * stack[layer].downward;
      }
    }
  }
  return field;
}

std::vector<double> disc_mass_in_spheres(const DiscConfig& disc, const RadialGrid& grid) {
  constexpr int slabs = 64;  // Of equal surface density.
  std::vector<double> enclosed;
  for (const double r : grid.radius) {
    const double slab_fraction = std::tanh(r / disc.height) / slabs;
    double sum = 0;
    for (int slab = 0; slab < slabs; ++slab) {
      const double z = disc.height * std::atanh((slab + 0.5) * slab_fraction);
      const double x = std::sqrt(r * r - z * z) / disc.scale;
      sum -= std::expm1(-x) + x * std::exp(-x);
    }
    enclosed.push_back(disc.mass * slab_fraction * sum);
  }
  return enclosed;
}

}  // namespace mote
