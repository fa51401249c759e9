// These operations build the tree of tree.hpp, and read its results.
#pragma once

#include "kernels/periodic/tree.hpp"

namespace mote::periodic {

struct MakeKeys {
  ParticleView particles;
  Vec3d per_edge;
  int bits = 0;  ///< Along each edge.
  std::span<uint64_t> keys;
  std::span<int32_t> indices;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3<uint64_t> cell =
        cell_among(scaled(particles.position.load(i), per_edge), Vec3i{1, 1, 1} * (1 << bits)).as<uint64_t>();
    keys[i] = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
    indices[i] = i;
  }
};

struct ListSoftenings {
  ParticleView particles;
  std::span<const int32_t> order;
  std::span<const double> softening_of_type;
  double factor = 1;
  std::span<float> softenings2;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const double softening = factor * softening_of_type[particles.type[order[slot]]];
    softenings2[slot] = std::fmax(static_cast<float>(square(softening)), least_softening2);
  }
};

/// Runs over the leaves, and gives the first child to each cell that starts with one. That ends the children
/// of the cell before.
template <class Real>
struct ConnectCells {
  std::span<const std::uint8_t> ranks;
  fmm::Numbering numbering;
  std::span<Cell<Real>> cells;

  MOTE_HOST_DEVICE void operator()(int32_t leaf) const {
    const int32_t first = numbering.first_bodies[leaf];
    cells[leaf].center.particle = first;
    cells[leaf].end_child = numbering.first_bodies[leaf + 1];
    for (int level = 1; level <= (leaf == 0 ? numbering.levels : ranks[first] - 1); ++level) {
      const int32_t cell = numbering.cell(level, leaf);
      const int32_t child = numbering.cell(level - 1, leaf);
      if (level < numbering.levels) cells[cell].center.particle = child;
      if (cell > numbering.leaves) cells[cell - 1].end_child = child;
    }
  }
};

/// Runs over the cells of one level, and sums up their children.
template <class Real>
struct SummarizeCells {
  Tree<Real> tree;
  int children_level = 0;
  int32_t first_cell = 0;

  MOTE_HOST_DEVICE void operator()(int32_t offset) const {
    const int32_t first = tree.cells[first_cell + offset].center.particle;
    const int32_t end = tree.cells[first_cell + offset].end_child;
    const MeshPosition<Real> eldest = tree.source(children_level, first).center;
    const Vec3i origin = eldest.corner;
    Vec3<Real> moment;
    Real mass = 0;
    float softening2 = 0;
    for (int32_t index = first; index < end; ++index) {
      const Cell<Real> child = tree.source(children_level, index);
      moment = scale_add(child.center.charge, tree.from(origin, child.center), moment);
      mass += child.center.charge;
      softening2 = std::fmax(softening2, child.softening2);
    }
    const Vec3<Real> center = moment * (1 / mass);
    // With this least radius, rounding never lets a cell act on one of its own bodies.
    Cell<Real> cell{{.charge = mass, .particle = first}, 3e-5F, 0, softening2, end};
    for (int32_t index = first; index < end; ++index) {
      const Cell<Real> child = tree.source(children_level, index);
      const auto apart2 = static_cast<float>(norm2(tree.from(origin, child.center) - center));
      cell.radius = std::fmax(cell.radius, std::sqrt(apart2) + child.radius);
      cell.spread2 += static_cast<float>(child.center.charge / mass) *
                      (apart2 + child.spread2 + (softening2 - child.softening2));
    }
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real steps = center[axis] / tree.spacing[axis];
      const int32_t corner = origin[axis] + static_cast<int32_t>(std::floor(steps));
      cell.center.offset[axis] = steps - std::floor(steps);
      cell.center.corner[axis] = (corner + tree.size[axis]) % tree.size[axis];
    }
    // A lone child keeps every digit of its place, for a close pair's sake.
    if (end == first + 1) cell.center = {eldest.offset, mass, eldest.corner, first};
    tree.cells[first_cell + offset] = cell;
  }
};

/// Says which bodies need a force.
struct Targets {
  std::span<const int32_t> order;
  ActiveSet active;
  WorkShare share;
  int32_t stride = 1;  ///< It must divide a body's index.

  MOTE_HOST_DEVICE bool has(int32_t slot) const {
    return share.has(slot, static_cast<int32_t>(order.size())) && active.has(order[slot]) &&
           (stride == 1 || order[slot] % stride == 0);
  }
};

/// A source's error is judged against an estimate of the group's acceleration that needs only the positions:
/// that from the mesh, plus the strongest pull among the cells that hold the group.
template <class Real>
struct PlanGroups {
  Tree<Real> tree;
  fmm::Numbering numbering;
  Targets targets;
  float tolerance = 0;

  MOTE_HOST_DEVICE float pull_of_ancestors(const Group& group, int32_t leaf) const {
    Real strongest = 0;
    for (int level = 1; level < numbering.levels; ++level) {
      const Cell<Real> cell = tree.cells[numbering.cell(level, leaf + 1) - 1];
      const Real r2 = norm2(tree.from(group.origin, cell.center) - group.center.as<Real>()) +
                      Real(cell.spread2 + cell.softening2 + norm2(group.half_size));
      if (r2 >= tree.screening.cutoff2) break;
      const Real pull = 1 / r2 - std::sqrt(r2) * tree.screening.at(r2).force_over_r;
      // A lone body does not pull itself.
      if (cell.center.charge > tree.bodies[group.first_body].charge)
        strongest = std::fmax(strongest, cell.center.charge * pull);
    }
    return static_cast<float>(strongest);
  }

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    const Cell<Real>& cell = tree.cells[numbering.leaves + index];
    const int32_t first = tree.cells[cell.center.particle].center.particle;
    const int32_t end = tree.cells[cell.end_child - 1].end_child;
    Group group{.origin = cell.center.corner, .first_body = first};
    for (int32_t slot = first; slot < end; ++slot)
      group.wanted |= (targets.has(slot) ? 1U : 0U) << (slot - first);
    if (group.wanted != 0) {
      Vec3f low{INFINITY, INFINITY, INFINITY};
      Vec3f high = low * -1;
      float pulls = 0;
      for (int32_t slot = first; slot < end; ++slot) {
        pulls += std::sqrt(static_cast<float>(norm2(tree.mesh_field(slot).pull)));

        const Vec3f at = tree.from(group.origin, tree.bodies[slot]).template as<float>();
        low = {std::fmin(low.x, at.x), std::fmin(low.y, at.y), std::fmin(low.z, at.z)};
        high = {std::fmax(high.x, at.x), std::fmax(high.y, at.y), std::fmax(high.z, at.z)};
      }
      // Nearest images are those from the origin, so it moves to the middle of the bodies.
      group.center = (low + high) * 0.5F;
      for (int axis = 0; axis < 3; ++axis) {
        const auto spacing = static_cast<float>(tree.spacing[axis]);
        const float steps = std::rint(group.center[axis] / spacing);
        group.origin[axis] += static_cast<int32_t>(steps);
        group.center[axis] -= steps * spacing;
      }
      group.half_size = (high - low) * 0.5F;
      group.allowed = tolerance * (pulls / static_cast<float>(end - first) +
                                   pull_of_ancestors(group, cell.center.particle));
    }
    tree.groups[index] = group;
  }
};

/// Gives the particles the accelerations that a walk has left.
template <class Real>
struct StoreAccelerations {
  std::span<const MeshReading<Real>> fields;
  Targets targets;
  Vec3Array<double> acceleration;
  double unit = 1;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (targets.has(slot))
      acceleration.store(targets.order[slot], fields[slot].force.template as<double>() * unit);
  }
};

/// Sums each body's share of the potential energy, and of its slope in the logarithm of the softening. It can
/// also add the first to the particles' own.
template <class Real>
struct BodyEnergies {
  using Rule = Summed;
  Tree<Real> tree;
  ParticleView particles;
  std::span<const int32_t> order;
  double unit = 1;
  std::span<EnergyVirial<double>> per_atom;

  MOTE_HOST_DEVICE Totals operator()(int32_t slot) const {
    const double weight = unit * particles.mass[order[slot]] / 2;
    const double energy = -weight * static_cast<double>(tree.fields[slot].energy);
    if (!per_atom.empty()) per_atom[order[slot]].energy += energy;
    return {energy, weight * static_cast<double>(tree.softening_slopes[slot])};
  }
};

}  // namespace mote::periodic
