#include "io/formats/common/cell.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/rotation.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

Vec3d direction_of(Vec3d vector) { return vector * (1 / norm(vector)); }

/// A slab or a wire may leave out its open edges, which then stand at right angles to the others.
void complete_open_edges(GeneralCell& cell) {
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.edges[axis] != Vec3d{} || !cell.periodic || (*cell.periodic)[axis]) continue;
    const Vec3d next = cell.edges[(axis + 1) % 3];
    const Vec3d last = cell.edges[(axis + 2) % 3];
    Vec3d normal = cross(next, last);
    for (int trial = 0; trial < 3 && normal == Vec3d{}; ++trial) {
      Vec3d along;
      along[(axis + trial) % 3] = 1;
      const Vec3d other = next + last;
      normal = other == Vec3d{} ? along : cross(cross(other, along), other);
    }
    cell.edges[axis] = direction_of(normal);
  }
}

/// Reversing an edge describes the same cell from another corner, where a mirror would change the molecules.
void reverse_third_edge(Structure& structure, GeneralCell& cell) {
  cell.origin += cell.edges[2];
  cell.edges[2] = cell.edges[2] * -1;
  for (Vec3i& image : structure.image) image.z = -image.z;
}

void rotate_onto_axes(Structure& structure, GeneralCell& cell) {
  const Vec3d first = direction_of(cell.edges[0]);
  const Vec3d third = direction_of(cross(cell.edges[0], cell.edges[1]));
  const Vec3d second = cross(third, first);
  const auto rotate = [&](Vec3d& vector) {
    vector = {dot(first, vector), dot(second, vector), dot(third, vector)};
  };
  for (std::vector<Vec3d>* vectors : {&structure.position, &structure.velocity, &structure.force}) {
    std::ranges::for_each(*vectors, rotate);
  }
  std::ranges::for_each(cell.edges, rotate);
  rotate(cell.origin);
}

void check_cell_range(const Structure& structure, const GeneralCell& cell, const std::string& where) {
  // Keeps the volume, and every rotated value, finite.
  const auto is_huge = [](Vec3d vector) { return !(norm2(vector) < 1e200); };
  if (is_huge(cell.origin) || std::ranges::any_of(cell.edges, is_huge)) {
    throw InputError(where + ": the box is too large");
  }
  if (std::ranges::any_of(structure.position, is_huge)) {
    throw InputError(where + ": a particle is too far from this box");
  }
}

}  // namespace

void adopt_cell(Structure& structure, GeneralCell cell, const std::string& where) {
  check_cell_range(structure, cell, where);
  complete_open_edges(cell);
  const std::array<Vec3d, 3>& edges = cell.edges;
  const double volume = dot(cross(edges[0], edges[1]), edges[2]);
  constexpr double flattest = 1e-12;
  if (!std::isnormal(volume) || !(std::abs(dot(cross(direction_of(edges[0]), direction_of(edges[1])),
                                               direction_of(edges[2]))) > flattest)) {
    throw InputError(where + ": the box has no volume");
  }
  if (volume < 0) reverse_third_edge(structure, cell);
  const bool lies_on_axes =
      edges[0].x > 0 && edges[0].y == 0 && edges[0].z == 0 && edges[1].y > 0 && edges[1].z == 0;
  if (!lies_on_axes) {
    rotate_onto_axes(structure, cell);
    structure.warnings.push_back(where +
                                 ": the cell and its particles are rotated, to put its first edge along x "
                                 "and its second in the xy plane");
  }
  Box box{cell.origin, {edges[0].x, edges[1].y, edges[2].z}, edges[1].x, edges[2].x, edges[2].y};
  for (int axis = 0; axis < 3; ++axis) {
    if (cell.periodic && (*cell.periodic)[axis]) box.boundary[axis] = Boundary::periodic;
  }
  structure.box = box;
  structure.knows_boundaries = cell.periodic.has_value();
}

Box enclosing_box(const System& system, const State& state) {
  Vec3d low;
  Vec3d high{1, 1, 1};
  const auto take_in = [&](Vec3d position) {
    const Vec3d at = state.box.fractional(position);
    for (int axis = 0; axis < 3; ++axis) {
      if (state.box.periodic(axis)) continue;
      const double margin = 1e-6 * (1 + std::abs(at[axis]));
      low[axis] = std::min(low[axis], at[axis] - margin);
      high[axis] = std::max(high[axis], at[axis] + margin);
    }
  };
  for_each_piece(system, state, [&](const System& /*piece*/, const State& piece_state) {
    std::ranges::for_each(piece_state.position, take_in);
  });
  Box box = state.box;
  box.origin += box.along_edges(low);
  box.stretch(high - low);
  return box;
}

CellShape CellShape::of(const Box& box) {
  CellShape shape;
  for (int axis = 0; axis < 3; ++axis) {
    shape.lengths[axis] = norm(box.edge(axis));
    shape.angles[axis] = 90 - degrees_of(std::asin(dot(direction_of(box.edge((axis + 1) % 3)),
                                                       direction_of(box.edge((axis + 2) % 3)))));
  }
  return shape;
}

void CellShape::give_to(Structure& structure, const std::string& where) const {
  if (lengths == Vec3d{}) return;
  // This cosine is exactly zero for a right angle.
  const auto cosine = [&](int axis) { return std::sin(radians_of(90 - angles[axis])); };
  const double sine = std::sqrt(1 - square(cosine(2)));
  const double y = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const double z2 = 1 - square(cosine(1)) - y * y;
  if (!(z2 > 0) || !(std::min({lengths.x, lengths.y, lengths.z}) > 0))
    throw InputError(where + ": these lengths and angles make no box");
  adopt_cell(structure,
             {{Vec3d{lengths.x, 0, 0}, Vec3d{cosine(2), sine, 0} * lengths.y,
               Vec3d{cosine(1), y, std::sqrt(z2)} * lengths.z}},
             where);
}

}  // namespace mote
