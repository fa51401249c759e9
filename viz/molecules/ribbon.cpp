#include "viz/molecules/ribbon.hpp"

#include <numbers>

namespace mote {
namespace {

constexpr int ring_vertices = 12;
constexpr int rings_per_residue = 10;

/// A rectangle with round ends, which is a circle when it is as wide as it is thick.
struct CrossSection {
  Vec3d center, forward, side;
  double half_width, half_thickness;
  int color;
};

Vec3d unit_or(Vec3d vector, Vec3d otherwise) {
  return norm(vector) > 1e-9 ? vector * (1 / norm(vector)) : otherwise;
}

Vec3d unit_across(Vec3d vector, Vec3d forward) {
  return unit_or(vector - forward * dot(vector, forward), unit_or(cross(forward, Vec3d{0, 0, 1}), {1, 0, 0}));
}

/// Averages away the pleat of strands.
std::vector<Vec3d> path_through(std::span<const RibbonResidue> residues) {
  std::vector<Vec3d> path = mapped(residues, &RibbonResidue::position);
  for (size_t i = 1; i + 1 < path.size(); ++i) {
    if (residues[i].structure == SecondaryStructure::strand)
      path[i] = residues[i].position * 0.5 + (residues[i - 1].position + residues[i + 1].position) * 0.25;
  }
  return path;
}

/// These are the slopes of a natural cubic spline, which keeps a helix round. Each sweep halves their error.
std::vector<Vec3d> slopes_along(std::span<const Vec3d> path) {
  const size_t last = path.size() - 1;
  std::vector<Vec3d> slopes(path.size());
  for (int sweep = 0; sweep < 10; ++sweep) {
    slopes[0] = (path[1] - path[0]) * 1.5 - slopes[1] * 0.5;
    for (size_t i = 1; i < last; ++i)
      slopes[i] = (path[i + 1] - path[i - 1]) * 0.75 - (slopes[i - 1] + slopes[i + 1]) * 0.25;
    slopes[last] = (path[last] - path[last - 1]) * 1.5 - slopes[last - 1] * 0.5;
  }
  return slopes;
}

/// Returns the direction of the ribbon's width at each residue, with signs that twist it least.
std::vector<Vec3d> sides_along(std::span<const RibbonResidue> residues, std::span<const Vec3d> slopes) {
  std::vector<Vec3d> sides;
  for (size_t i = 0; i < residues.size(); ++i) {
    const RibbonResidue& residue = residues[i];
    Vec3d side = residue.carbonyl.value_or(Vec3d{});
    if (i > 0 && i + 1 < residues.size() &&
        (residue.structure != SecondaryStructure::strand || !residue.carbonyl))
      side = cross(residue.position - residues[i - 1].position, residues[i + 1].position - residue.position);
    side = unit_across(side, unit_or(slopes[i], {1, 0, 0}));
    sides.push_back(i > 0 && dot(side, sides.back()) < 0 ? side * -1.0 : side);
  }
  std::vector<Vec3d> smoothed = sides;
  for (size_t i = 1; i + 1 < sides.size(); ++i) {
    if (residues[i].structure != SecondaryStructure::strand) continue;
    for (const size_t other : {i - 1, i + 1}) {
      if (residues[other].structure == SecondaryStructure::strand) smoothed[i] += sides[other] * 0.7;
    }
    smoothed[i] = unit_or(smoothed[i], sides[i]);
  }
  return smoothed;
}

double half_width_of(const RibbonResidue& residue) {
  return residue.radius * std::array{1.0, 4.0, 3.4}.at(static_cast<size_t>(residue.structure));
}

/// A `lean` of -1 or 1 turns the normals backward or forward, for a face that closes the ribbon.
void add_ring(RibbonMesh& mesh, const CrossSection& section, bool is_joined, double lean = 0) {
  constexpr int half = ring_vertices / 2;
  const Vec3d up = cross(section.forward, section.side);
  const auto first = static_cast<int32_t>(mesh.vertices.size());
  for (int k = 0; k < ring_vertices; ++k) {
    const double sign = k < half ? 1 : -1;
    const double angle = std::numbers::pi * (k % half / (half - 1.0) - 0.5);
    const Vec3d normal = (section.side * std::cos(angle) + up * std::sin(angle)) * sign;
    const Vec3d position = section.center +
                           section.side * (sign * (section.half_width - section.half_thickness)) +
                           normal * section.half_thickness;
    mesh.vertices.push_back({position.as<float>(), (lean == 0 ? normal : section.forward * lean).as<float>(),
                             static_cast<float>(section.color)});
    if (!is_joined) continue;
    const int32_t here = first + k;
    const int32_t next = first + (k + 1) % ring_vertices;
    mesh.triangles.insert(mesh.triangles.end(), {here - ring_vertices, next - ring_vertices, here,
                                                 next - ring_vertices, next, here});
  }
}

void add_cap(RibbonMesh& mesh, CrossSection section, double lean) {
  add_ring(mesh, section, false, lean);
  section.half_width = section.half_thickness = 0;
  add_ring(mesh, section, true, lean);
}

}  // namespace

void RibbonMesh::add(std::span<const RibbonResidue> residues) {
  if (residues.size() < 2) return;
  const std::vector<Vec3d> path = path_through(residues);
  const std::vector<Vec3d> slopes = slopes_along(path);
  const std::vector<Vec3d> sides = sides_along(residues, slopes);
  const auto ends_strand = [&](size_t i) {
    return residues[i].structure == SecondaryStructure::strand &&
           (i + 1 == residues.size() || residues[i + 1].structure != SecondaryStructure::strand);
  };
  const auto section_at = [&](size_t i, double t) {
    const RibbonResidue& from = residues[i];
    const RibbonResidue& to = residues[i + 1];
    const Vec3d chord = path[i + 1] - path[i];
    const Vec3d quadratic = chord * 3.0 - slopes[i] * 2.0 - slopes[i + 1];
    const Vec3d cubic = slopes[i] + slopes[i + 1] - chord * 2.0;
    const Vec3d forward = unit_or(slopes[i] + (quadratic * 2.0 + cubic * (3 * t)) * t, {1, 0, 0});
    const double eased = t * t * (3 - 2 * t);
    const double radius = std::lerp(from.radius, to.radius, eased);
    const double half_width =
        ends_strand(i + 1)
            ? radius * std::lerp(5.8, 1.0, t)
            : std::lerp(ends_strand(i) ? from.radius : half_width_of(from), half_width_of(to), eased);
    // An arrow's point is where its colour ends.
    const bool has_next_color = ends_strand(i) ? t > 0 : t > 0.5;
    return CrossSection{path[i] + (slopes[i] + (quadratic + cubic * t) * t) * t,
                        forward,
                        unit_across(sides[i] * (1 - t) + sides[i + 1] * t, forward),
                        half_width,
                        radius,
                        has_next_color ? to.color : from.color};
  };
  for (size_t i = 0; i + 1 < residues.size(); ++i) {
    if (i == 0 || ends_strand(i + 1)) {
      add_cap(*this, section_at(i, 0), -1);
      add_ring(*this, section_at(i, 0), false);
    }
    for (int ring = 1; ring <= rings_per_residue; ++ring)
      add_ring(*this, section_at(i, 1.0 * ring / rings_per_residue), true);
  }
  add_cap(*this, section_at(residues.size() - 2, 1), 1);
}

}  // namespace mote
