#include <numbers>

#include "kernels/core/errors.hpp"
#include "sim/builders/builders.hpp"

namespace mote {
namespace {

/// In fractions of the conventional cell. That of hcp is the orthogonal one, a by sqrt(3) a by c.
std::vector<Vec3d> basis_of(LatticeKind kind) {
  std::vector<Vec3d> fcc = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  switch (kind) {
    case LatticeKind::sc:
      return {{0, 0, 0}};
    case LatticeKind::bcc:
      return {{0, 0, 0}, {0.5, 0.5, 0.5}};
    case LatticeKind::hcp:
      return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}};
    case LatticeKind::diamond:
      for (size_t k = 0; k < 4; ++k) fcc.push_back(fcc[k] + Vec3d{0.25, 0.25, 0.25});
      break;
    case LatticeKind::fcc:
      break;
  }
  return fcc;
}

double number_density(const Density& density, std::optional<double> mean_mass) {
  if (!density.by_mass) return density.value;
  if (!mean_mass) {
    throw InputError("a mass density needs the mass of each of this part's types under 'types'");
  }
  return density.value / *mean_mass;
}

}  // namespace

Structure build_lattice(const LatticeConfig& lattice, std::optional<double> mean_mass) {
  const std::vector<Vec3d> basis = basis_of(lattice.kind);
  const Vec3d cells = lattice.cells.as<double>();
  const double count = cells.x * cells.y * cells.z * static_cast<double>(basis.size());
  check_particle_count(count);

  const Vec3d shape = lattice.kind == LatticeKind::hcp
                          ? Vec3d{1, std::numbers::sqrt3, lattice.c_over_a.value()}
                          : Vec3d{1, 1, 1};
  const double constant = lattice.constant
                              ? *lattice.constant
                              : std::cbrt(static_cast<double>(basis.size()) / (shape.y * shape.z) /
                                          number_density(lattice.density.value(), mean_mass));
  const Box cell{.size = shape * constant};

  Structure part;
  part.box = Box{.size = cell.along_edges(cells)};
  part.position.reserve(static_cast<size_t>(count));
  for (int64_t z = 0; z < lattice.cells.z; ++z) {
    for (int64_t y = 0; y < lattice.cells.y; ++y) {
      for (int64_t x = 0; x < lattice.cells.x; ++x) {
        const Vec3d corner = Vec3<int64_t>{x, y, z}.as<double>();
        for (const Vec3d site : basis) part.position.push_back(cell.along_edges(corner + site));
      }
    }
  }
  return part;
}

}  // namespace mote
