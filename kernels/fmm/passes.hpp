// These are the upward pass (P2M, M2M), the downward pass (L2L), and the evaluation at the bodies (L2P).
#pragma once

#include <variant>

#include "kernels/core/lane_team.hpp"
#include "kernels/fmm/close_pairs.hpp"
#include "kernels/fmm/topology.hpp"
#include "kernels/gravity/gravity_result.hpp"

namespace mote::fmm {

/// Rounds a length up a little, so that rounding never leaves a body outside its cell.
MOTE_HOST_DEVICE float bounding(double length) { return static_cast<float>(length * 1.000001); }

/// A team takes each cell of the upward pass. Its members share out the bodies, or the children.
using CellTeam = LaneTeam<8>;

template <class T>
MOTE_HOST_DEVICE T largest_in(const CellTeam& team, T own) {
  return -team.smallest(-own);
}

template <class Real>
MOTE_HOST_DEVICE void store_sum(const CellTeam& team, taylor::Moments<Real> own, taylor::Moments<Real>& sum) {
  taylor::unroll<0, taylor::Moments<Real>::terms>([&](auto term) { own.of[term] = team.sum(own.of[term]); });
  if (team.leads()) sum = own;
}

template <class Real>
struct P2M {
  Tree<Real> tree;
  std::span<const Body> bodies;
  std::span<const int32_t> order;
  std::span<const uint64_t> keys;
  Kinds kinds;
  ActiveSet active;
  WorkShare share;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const CellTeam team(thread);
    const int32_t leaf = team.index;
    Cell cell = tree.cells[leaf];
    const Vec3d first = bodies[order[cell.first_body]].at;
    const uint64_t kind = keys[cell.first_body] >> (64 - kind_bits);
    const auto weight_of = [&](const Body& body) { return kind % 2 == 0 ? body.mass : 1; };
    Vec3d moment;
    double weight = 0;
    for (int32_t slot = cell.first_body + team.first(); slot < cell.end_body; slot += CellTeam::size) {
      const Body body = bodies[order[slot]];
      moment = scale_add(weight_of(body), body.at - first, moment);
      weight += weight_of(body);
    }
    weight = team.sum(weight);
    cell.center = scale_add(1 / weight, team.sum(moment), first);
    double farthest2 = 0;
    double inertia = 0;
    for (int32_t slot = cell.first_body + team.first(); slot < cell.end_body; slot += CellTeam::size) {
      const Body body = bodies[order[slot]];
      const Vec3d offset = body.at - cell.center;
      tree.points[slot] = {offset.as<Real>(), static_cast<Real>(body.mass)};
      farthest2 = std::fmax(farthest2, norm2(offset));
      inertia += weight_of(body) * norm2(offset);
      const bool is_wanted = active.has(order[slot]) && share.has(slot, static_cast<int32_t>(order.size()));
      if (!tree.wanted.empty()) tree.wanted[slot] = is_wanted ? 1 : 0;
      if (is_wanted) cell.active = 1;
    }
    cell.mass = kind % 2 == 0 ? static_cast<float>(weight) : 0;
    cell.active = team.any(cell.active != 0) ? 1 : 0;
    cell.radius = bounding(std::sqrt(largest_in(team, farthest2)));
    cell.spread = static_cast<float>(std::sqrt(team.sum(inertia) / weight));
    cell.softening = kinds.softening[kind];
    if (team.leads()) tree.cells[leaf] = cell;
    taylor::Moments<Real> moments;
    const Real inward = -1 / Real(cell.unit());
    for (int32_t slot = cell.first_body + team.first(); slot < cell.end_body; slot += CellTeam::size) {
      const Point<Real> point = tree.points[slot];
      moments += taylor::monomials<taylor::order - 1>(point.mass, point.at * inward);
    }
    store_sum(team, moments, tree.moments[leaf]);
  }
};

/// Runs over the cells of one level above the leaves.
template <class Real>
struct M2M {
  Tree<Real> tree;
  int32_t first_cell = 0;

  MOTE_HOST_DEVICE double weight_of(int32_t child) const {
    const Cell& cell = tree.cells[child];
    return cell.mass > 0 ? static_cast<double>(tree.moments[child].of[0]) : cell.end_body - cell.first_body;
  }

  /// The radius comes from two levels down, which bounds a cell much more tightly than its children do.
  MOTE_HOST_DEVICE float radius_about(Vec3d center, const Cell& child) const {
    float farthest = 0;
    const Vec3<Real> offset = (child.center - center).as<Real>();
    for (int32_t slot = child.first_body; child.level == 0 && slot < child.end_body; ++slot) {
      farthest = std::fmax(farthest, static_cast<float>(norm2(tree.points[slot].at + offset)));
    }
    farthest = std::sqrt(farthest);
    for (int32_t below = child.first_child; below < child.end_child; ++below) {
      const Cell& grandchild = tree.cells[below];
      farthest =
          std::fmax(farthest, std::sqrt(norm2((grandchild.center - center).as<float>())) + grandchild.radius);
    }
    return farthest;
  }

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const CellTeam team(thread);
    const int32_t index = first_cell + team.index;
    Cell& cell = tree.cells[index];
    const int32_t begin = cell.first_child;
    const int32_t end = tree.cells[index + 1].first_child;
    const Cell eldest = tree.cells[begin];
    Vec3d moment;
    double weight = 0;
    for (int32_t child = begin + team.first(); child < end; child += CellTeam::size) {
      moment = scale_add(weight_of(child), tree.cells[child].center - eldest.center, moment);
      weight += weight_of(child);
    }
    weight = team.sum(weight);
    const Vec3d center = scale_add(1 / weight, team.sum(moment), eldest.center);
    float radius = 0;
    double inertia = 0;
    for (int32_t child = begin + team.first(); child < end; child += CellTeam::size) {
      const Cell below = tree.cells[child];
      radius = std::fmax(radius, radius_about(center, below));
      inertia +=
          weight_of(child) * (norm2(below.center - center) + square(static_cast<double>(below.spread)));
      if (below.active != 0) cell.active = 1;
      tree.cells[child].parent = index;
    }
    radius = largest_in(team, radius);
    inertia = team.sum(inertia);
    // Another thread is reading first_child, so the cell is not written whole.
    if (team.leads()) {
      cell.center = center;
      cell.mass = eldest.mass > 0 ? static_cast<float>(weight) : 0;
      cell.radius = bounding(static_cast<double>(radius));
      cell.spread = static_cast<float>(std::sqrt(inertia / weight));
      cell.softening = eldest.softening;
      cell.end_body = tree.cells[end - 1].end_body;
      cell.end_child = end;
    }
    team.wait();
    const Real per_unit = 1 / Real(cell.unit());
    taylor::Moments<Real> moments;
    for (int32_t child = begin + team.first(); child < end; child += CellTeam::size) {
      taylor::Moments<Real> moved = tree.moments[child];
      moved.rescale(Real(tree.cells[child].unit()) * per_unit);
      taylor::shift<false>(moved, (center - tree.cells[child].center).template as<Real>() * per_unit);
      moments += moved;
    }
    store_sum(team, moments, tree.moments[index]);
  }
};

/// Puts every cell of the highest level in the root's near list, where the walk starts.
template <class Real>
struct PlantRoot {
  Tree<Real> tree;
  int32_t root = 0;

  MOTE_HOST_DEVICE void operator()(int32_t offset) const {
    const int32_t first = tree.cells[root].first_child;
    const int32_t chunk = offset / chunk_entries;
    tree.cells[first + offset].parent = root;
    tree.pool.entry(chunk, offset) = first + offset;
    if (offset % chunk_entries == 0) tree.pool.next_chunk[chunk] = chunk + 1;
    if (first + offset + 1 < root) return;
    *tree.pool.used = chunk + 1;
    tree.interaction_lists[root] = {.near = {0, offset + 1}};
  }
};

/// Adds the parent's local expansion to each cell's, on one level below the highest.
template <class Real>
struct L2L {
  Tree<Real> tree;
  int32_t first_cell = 0;

  MOTE_HOST_DEVICE void operator()(int32_t offset) const {
    const Cell& cell = tree.cells[first_cell + offset];
    if (cell.active == 0) return;
    const Cell& parent = tree.cells[cell.parent];
    const Real per_unit = 1 / Real(parent.unit());
    taylor::Local<Real> local = tree.locals[cell.parent];
    taylor::shift<true>(local, (cell.center - parent.center).as<Real>() * per_unit);
    local.rescale(Real(cell.unit()) * per_unit);
    local += tree.locals[first_cell + offset];
    tree.locals[first_cell + offset] = local;
  }
};

/// Gives the field at each body of a tree that has been walked, in the deck's units.
template <class Real>
struct BodyFields {
  Tree<Real> tree;
  std::span<const uint32_t> leaves_before;
  std::span<const int32_t> order;
  ClosePairs<Real> close_pairs;
  double depth_unit = 1, per_length = 1;

  /// Returns the acceleration, and minus the potential in place of a mass.
  MOTE_HOST_DEVICE Point<double> at_slot(int32_t slot, Vec3Array<double> position) const {
    const auto leaf = static_cast<int32_t>(leaves_before[slot + 1] - 1);
    const Cell& cell = tree.cells[leaf];
    const Vec3<Real> at = tree.points[slot].at;
    const Real per_unit = 1 / Real(cell.unit());
    const taylor::Local<Real> local = tree.locals[leaf];
    taylor::Field<Real> field = taylor::evaluate(local, at * per_unit);
    field.rescale(per_unit);
    const Point<Real> own = tree.interaction_lists[leaf].has_long_far_list() ? tree.far_sums[slot]
                                                                             : tree.far_for_body(leaf, slot);
    field.of[0] += own.mass;
    const Vec3<Real> far = Vec3<Real>{field.of[1], field.of[2], field.of[3]} + own.at;
    const Point<Real> near = tree.near_sums[slot];
    Point<double> sum{(far + near.at).template as<double>(), static_cast<double>(field.of[0] + near.mass)};
    if (close_pairs.is_suspected(tree, cell, slot) && close_pairs.has_partner(tree, leaf, slot)) {
      const Point<double> exact =
          ClosePairs<Real>::sum_in_double(tree, leaf, slot, position, order, per_length);
      sum = {far.template as<double>() + exact.at, static_cast<double>(field.of[0]) + exact.mass};
    }
    return {sum.at * (depth_unit * per_length), sum.mass * depth_unit};
  }
};

/// Runs over the bodies in the tree's order.
template <class Real>
struct FinishBodies {
  BodyFields<Real> fields;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (!fields.tree.wants(slot)) return;
    const Point<double> field = fields.at_slot(slot, result.particles.position);
    result.store(fields.order[slot], field.at, field.mass);
  }
};

/// Takes the accelerations of the bodies whose tags the stride divides. It runs over the bodies in the tree's
/// order.
template <class Real>
struct SampleBodies {
  BodyFields<Real> fields;
  ParticleView particles;
  int32_t stride = 1;
  std::span<Vec3d> sample;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (const int32_t tag = particles.tag[fields.order[slot]]; tag % stride == 0 && fields.tree.wants(slot))
      sample[tag / stride] = fields.at_slot(slot, particles.position).at;
  }
};

struct PulledBody {
  int32_t tag = -1;
  Vec3d acceleration;
};

/// Counts the bodies whose acceleration is above a limit, and lists as many as fit, in any order. It runs
/// over the bodies in the tree's order.
template <class Real>
struct ListHardPulled {
  BodyFields<Real> fields;
  ParticleView particles;
  double limit2 = 0;
  std::span<PulledBody> list;
  int32_t* count = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (!fields.tree.wants(slot)) return;
    const Vec3d acceleration = fields.at_slot(slot, particles.position).at;
    if (!(norm2(acceleration) > limit2)) return;
    const int32_t place = atomic_fetch_add(*count, 1);
    if (place < static_cast<int32_t>(list.size()))
      list[place] = {particles.tag[fields.order[slot]], acceleration};
  }
};

/// Finds the sample: the bodies whose tags the stride divides, and then those in `more_tags`.
struct FindSample {
  ParticleView particles;
  int32_t stride = 1;
  std::span<const int32_t> more_tags;  ///< In order.
  std::span<int32_t> members;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t tag = particles.tag[i];
    if (tag % stride == 0) members[tag / stride] = i;
    size_t low = 0;
    for (size_t high = more_tags.size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (more_tags[middle] < tag) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low < more_tags.size() && more_tags[low] == tag) members[members.size() - more_tags.size() + low] = i;
  }
};

/// Each element sums one slice of the sources directly, in double, for one body of the sample.
struct SumSampleExactly {
  ParticleView particles;
  std::span<const int32_t> members;
  std::span<const double> softening_of_type;
  bool is_spline = false;
  int32_t slice_length = 1;
  std::span<Vec3d> sums;

  MOTE_HOST_DEVICE void operator()(int32_t task) const {
    const auto samples = static_cast<int32_t>(members.size());
    const int32_t i = members[task % samples];
    const Vec3d own = particles.position.load(i);
    const int64_t begin = int64_t{task / samples} * slice_length;
    const auto end = static_cast<int32_t>(
        begin + slice_length < particles.per_replica ? begin + slice_length : particles.per_replica);
    Vec3d sum;
    for (auto j = static_cast<int32_t>(begin); j < end; ++j) {
      if (j == i || particles.mass[j] == 0) continue;
      const double length =
          std::fmax(softening_of_type[particles.type[i]], softening_of_type[particles.type[j]]);
      const Vec3d apart = particles.position.load(j) - own;
      const double pull =
          is_spline ? near_field<true>(apart, length).pull : near_field<false>(apart, length * length).pull;
      sum = scale_add(particles.mass[j] * pull, apart, sum);
    }
    sums[task] = sum;
  }
};

}  // namespace mote::fmm

namespace mote {

/// M2L and P2P have a kernel of their own on each device. The rest run once for each index.
struct FmmOp
    : std::variant<fmm::MakeKeys, fmm::ScaleBodies, fmm::MarkCells, fmm::ListLeaves, fmm::FindLevelStarts,
                   fmm::ConnectCells, fmm::P2M<float>, fmm::P2M<double>, fmm::M2M<float>, fmm::M2M<double>,
                   fmm::PlantRoot<float>, fmm::PlantRoot<double>, fmm::M2L<float>, fmm::M2L<double>,
                   fmm::L2L<float>, fmm::L2L<double>, fmm::P2P<float>, fmm::P2P<double>,
                   fmm::FinishBodies<float>, fmm::FinishBodies<double>, fmm::SampleBodies<float>,
                   fmm::SampleBodies<double>, fmm::ListHardPulled<float>, fmm::ListHardPulled<double>,
                   fmm::FindSample, fmm::SumSampleExactly> {
  using variant::variant;
};

}  // namespace mote
