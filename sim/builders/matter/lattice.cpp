#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// The sites, in fractions of the conventional cell. For hcp that cell is orthogonal: a by sqrt(3) a by c.
std::vector<Vec3d> basis_of(LatticeKind kind) {
  std::vector<Vec3d> fcc = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  switch (kind) {
    case LatticeKind::sc:
    case LatticeKind::square:
      return {{0, 0, 0}};
    case LatticeKind::hexagonal:
      return {{0, 0, 0}, {0.5, 0.5, 0}};
    case LatticeKind::bcc:
      return {{0, 0, 0}, {0.5, 0.5, 0.5}};
    case LatticeKind::hcp:
      return {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}};
    case LatticeKind::diamond:
      for (size_t k = 0; k < 4; ++k) fcc.push_back(fcc[k] + Vec3d{0.25, 0.25, 0.25});
      break;
    case LatticeKind::fcc:
    case LatticeKind::custom:
      break;
  }
  return fcc;
}

/// The conventional cell's edges, in units of the lattice constant.
Vec3d conventional_shape(const LatticeConfig& lattice) {
  const bool is_hexagonal = lattice.kind == LatticeKind::hcp || lattice.kind == LatticeKind::hexagonal;
  return {1, is_hexagonal ? std::numbers::sqrt3 : 1, lattice.c_over_a.value_or(1)};
}

/// Every site lies on twelfths of the conventional cell, so whole numbers decide which cell owns it.
constexpr int64_t twelfths = 12;

Vec3d in_twelfths(Vec3d site) {
  return {std::round(site.x * twelfths), std::round(site.y * twelfths), std::round(site.z * twelfths)};
}

/// The shortest translation along this direction that maps the crystal onto itself, in twelfths.
Vec3d shortest_repeat(LatticeKind kind, Vec3<int64_t> direction) {
  const int64_t divisor = std::gcd(direction.x, std::gcd(direction.y, direction.z));
  const Vec3<int64_t> lowest{direction.x / divisor, direction.y / divisor, direction.z / divisor};
  const int64_t odd = (lowest.x & 1) + (lowest.y & 1) + (lowest.z & 1);
  const bool meets_centre = (kind == LatticeKind::bcc && odd == 3) ||
                            ((kind == LatticeKind::fcc || kind == LatticeKind::diamond) && odd == 2) ||
                            (kind == LatticeKind::hcp && odd == 2 && lowest.z % 2 == 0);
  return lowest.as<double>() * (meets_centre ? twelfths / 2 : twelfths);
}

struct RepeatingCell {
  Box shape;                 ///< In units of the lattice constant.
  std::vector<Vec3d> basis;  ///< In fractions of the cell.
};

/// The smallest cell whose edges have the given directions.
RepeatingCell oriented_cell(const LatticeConfig& lattice, const OrientConfig& orient) {
  const std::array edges = {shortest_repeat(lattice.kind, orient.x), shortest_repeat(lattice.kind, orient.y),
                            shortest_repeat(lattice.kind, orient.z)};
  const std::array normals = {cross(edges[1], edges[2]), cross(edges[2], edges[0]),
                              cross(edges[0], edges[1])};
  const double volume = dot(edges[0], normals[0]);
  const Box conventional{.size = conventional_shape(lattice)};
  RepeatingCell cell;
  Vec3d low;
  Vec3d high;
  for (int axis = 0; axis < 3; ++axis) {
    cell.shape.size[axis] = norm(conventional.along_edges(edges[axis])) / twelfths;
    low += lower(edges[axis], {});
    high += upper(edges[axis], {});
  }
  std::vector<Vec3d> sites = basis_of(lattice.kind);
  for (Vec3d& site : sites) site = in_twelfths(site);
  const auto add_sites = [&](Vec3d corner) {
    for (const Vec3d site : sites) {
      const Vec3d point = corner + site;
      const Vec3d s{dot(point, normals[0]), dot(point, normals[1]), dot(point, normals[2])};
      if (std::min({s.x, s.y, s.z}) < 0 || std::max({s.x, s.y, s.z}) >= volume) continue;
      cell.basis.push_back({s.x / volume, s.y / volume, s.z / volume});
    }
  };
  const Vec3i first = (low * (1.0 / twelfths)).as<int32_t>() - Vec3i{1, 1, 1};
  const Vec3i last = (high * (1.0 / twelfths)).as<int32_t>() + Vec3i{1, 1, 1};
  for (int32_t z = first.z; z <= last.z; ++z) {
    for (int32_t y = first.y; y <= last.y; ++y) {
      for (int32_t x = first.x; x <= last.x; ++x) add_sites(Vec3i{x, y, z}.as<double>() * twelfths);
    }
  }
  return cell;
}

/// The cell is turned so that its first edge lies along x, and its second in the xy plane.
RepeatingCell custom_cell(const LatticeConfig& lattice) {
  const auto [a, b, c] = lattice.vectors.value_or(Vec3<Vec3d>{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  if (!(dot(cross(a, b), c) > 1e-6 * norm(a) * norm(b) * norm(c)))
    throw InputError("the vectors must span a volume, and be right-handed");
  const Vec3d x = a * (1 / norm(a));
  const Vec3d z = cross(a, b) * (1 / norm(cross(a, b)));
  const Vec3d y = cross(z, x);
  RepeatingCell cell{
      {.size = {norm(a), dot(b, y), dot(c, z)}, .xy = dot(b, x), .xz = dot(c, x), .yz = dot(c, y)}};
  for (const LatticeSiteConfig& site : lattice.basis.value()) {
    const auto is_there = [&](Vec3d other) {
      const Vec3d apart = other - site.at;
      return norm2(apart - Vec3d{std::round(apart.x), std::round(apart.y), std::round(apart.z)}) < 1e-8;
    };
    if (const auto same = std::ranges::find_if(cell.basis, is_there); same != cell.basis.end())
      throw InputError(fmt::format("sites {} and {} of the basis are the same place in the crystal",
                                   same - cell.basis.begin(), cell.basis.size()));
    cell.basis.push_back(site.at -
                         Vec3d{std::floor(site.at.x), std::floor(site.at.y), std::floor(site.at.z)});
  }
  return cell;
}

void label_sites(const std::vector<LatticeSiteConfig>& basis, Structure& part) {
  std::vector<std::string> names;
  std::vector<int32_t> of_site;
  for (const LatticeSiteConfig& site : basis) {
    of_site.push_back(static_cast<int32_t>(std::ranges::find(names, site.type.value()) - names.begin()));
    if (of_site.back() == std::ssize(names))
      part.labels.push_back(parse_type_label(names.emplace_back(*site.type)));
  }
  for (size_t k = 0; k < part.size(); ++k) part.label.push_back(of_site[k % basis.size()]);
}

}  // namespace

void check_orientation(const LatticeConfig& lattice) {
  const OrientConfig& orient = lattice.orient.value();
  const Box conventional{.size = conventional_shape(lattice)};
  const auto in_space = [&](Vec3<int64_t> indices) { return conventional.along_edges(indices.as<double>()); };
  const std::array axes = {in_space(orient.x), in_space(orient.y), in_space(orient.z)};
  constexpr std::string_view names = "xyz";
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis] == Vec3d{})
      throw InputError(fmt::format("{} is [0, 0, 0], which is no direction", names[axis]));
  }
  for (const auto& [a, b] : {std::pair(0, 1), std::pair(0, 2), std::pair(1, 2)}) {
    const double cosine = dot(axes[a], axes[b]) / (norm(axes[a]) * norm(axes[b]));
    if (std::abs(cosine) < 1e-12) continue;
    throw InputError(fmt::format("{} and {} must be at right angles, but they make {:.6g} degrees", names[a],
                                 names[b],
                                 std::acos(std::clamp(cosine, -1.0, 1.0)) * 180 / std::numbers::pi));
  }
  if (dot(cross(axes[0], axes[1]), axes[2]) < 0) {
    throw InputError(fmt::format("the axes are left-handed; z: [{}, {}, {}] would make them right-handed",
                                 -orient.z.x, -orient.z.y, -orient.z.z));
  }
}

Structure build_lattice(const LatticeConfig& lattice, std::optional<double> mean_mass, Communicator* ranks) {
  const RepeatingCell conventional =
      lattice.kind == LatticeKind::custom
          ? custom_cell(lattice)
          : RepeatingCell{{.size = conventional_shape(lattice)}, basis_of(lattice.kind)};
  const RepeatingCell repeating = lattice.orient ? oriented_cell(lattice, *lattice.orient) : conventional;
  const std::vector<Vec3d>& basis = repeating.basis;
  const Vec3d cells = lattice.cells.as<double>();
  const double count = cells.x * cells.y * cells.z * static_cast<double>(basis.size());
  check_particle_count(count, ranks);

  const double sites_per_volume =
      static_cast<double>(conventional.basis.size()) / conventional.shape.volume();
  const auto root = [&](double volume) { return lattice.is_flat() ? std::sqrt(volume) : std::cbrt(volume); };
  const double constant = lattice.constant
                              ? *lattice.constant
                              : root(sites_per_volume / number_density(lattice.density.value(), mean_mass));
  Box cell = repeating.shape;
  cell.stretch({constant, constant, constant});

  Structure part;
  part.box = cell;
  part.box->stretch(cells);
  const WorkShare share = IdRange{ranks}.share();
  const auto all_cells = static_cast<int32_t>(cells.x * cells.y * cells.z);
  part.position.reserve(basis.size() * (share.end(all_cells) - share.begin(all_cells)));
  for (int64_t index = share.begin(all_cells); index < share.end(all_cells); ++index) {
    const int64_t row = index / lattice.cells.x;
    const Vec3d corner =
        Vec3<int64_t>{index % lattice.cells.x, row % lattice.cells.y, row / lattice.cells.y}.as<double>();
    for (const Vec3d site : basis) part.position.push_back(cell.along_edges(corner + site));
  }
  if (lattice.has_types()) label_sites(*lattice.basis, part);
  part.id_range = IdRange::of(ranks, part.size());
  return part;
}

}  // namespace mote
