// This is the fast multipole method's tree, and the acceptance criterion by which two cells interact.
//
// Bodies are sorted by kind (a softening, and having mass or not), then in Morton order. Each level cuts that
// array into the largest nodes of its binary radix tree that hold at most 32 * 8^level bodies. So the tree is
// shallow however the bodies cluster, a cell's bodies and children are runs, and a cell is of one kind.
// Cells are numbered from the leaves up, and a root comes last.
//
// Lengths are scaled so that the system spans about 2^20, and masses so that they add up to about 1.
#pragma once

#include <span>

#include "kernels/gravity/softening.hpp"
#include "kernels/math/taylor.hpp"

namespace mote::fmm {

constexpr int leaf_bodies = 32;
constexpr int level_bits = 3;
constexpr int max_levels = 11;
constexpr int kind_bits = 4;
constexpr int max_kinds = 1 << kind_bits;
constexpr int chunk_entries = 32;

struct alignas(16) Cell {
  Vec3d center;  ///< Of mass.
  float mass = 0;
  float radius = 0;
  float spread = 0;     ///< The root-mean-square distance of its mass from the centre.
  float softening = 0;  ///< eps, or the spline's radius.
  int32_t first_body = 0, end_body = 0;
  int32_t first_child = 0, end_child = 0;
  int32_t parent = 0;
  std::int16_t level = 0;
  std::int16_t active = 0;  ///< Whether any of its bodies needs a force.

  /// Returns the unit of length of the cell's expansions.
  MOTE_HOST_DEVICE float unit() const { return radius > 1e-7F ? radius : 1e-7F; }
  MOTE_HOST_DEVICE bool overlaps(const Cell& other) const {
    return first_body < other.end_body && other.first_body < end_body;
  }
};

/// A point is a body relative to its leaf's centre, or a sum of accelerations and of minus the potential.
template <class Real>
struct alignas(16) Point {
  Vec3<Real> at;
  Real mass = 0;
};

/// A list of cells is a chain of chunks. Where a chunk lies in the pool varies from run to run, but what it
/// holds does not.
struct List {
  int32_t first_chunk = 0;
  int32_t count = 0;
};

struct ListPool {
  std::span<int32_t> entries;
  std::span<int32_t> next_chunk;
  int32_t* used = nullptr;

  /// When the pool is full, all share its last chunk. The host then grows it and walks again.
  MOTE_HOST_DEVICE bool overflowed() const { return *used >= static_cast<int32_t>(next_chunk.size()); }
  MOTE_HOST_DEVICE int32_t take() const {
    const int32_t chunk = atomic_fetch_add(*used, 1);
    const auto last = static_cast<int32_t>(next_chunk.size()) - 1;
    return chunk < last ? chunk : last;
  }
  MOTE_HOST_DEVICE int32_t& entry(int32_t chunk, int32_t index) const {
    return entries[static_cast<size_t>(chunk) * chunk_entries + index % chunk_entries];
  }

  /// The stride is at most a chunk's length.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each(List list, const Visit& visit, int32_t first = 0, int32_t stride = 1) const {
    for (int32_t index = first, chunk = list.first_chunk; index < list.count; index += stride) {
      if (index > first && index % chunk_entries < stride) chunk = next_chunk[chunk];
      visit(entry(chunk, index));
    }
  }
};

/// The tree walk leaves these lists with each cell.
struct InteractionLists {
  List near;  ///< Sources for its children to deal with, or for a leaf, those to sum directly.
  /// These sources are too near for a wide leaf's own expansion, but far from each of its bodies (M2P).
  List far_for_bodies;
  float far_pull = 0;  ///< The sum of the magnitudes of the accelerations in its expansion.

  /// A GPU's thread would keep all others waiting over such a list, so it is summed with the near field.
  MOTE_HOST_DEVICE bool has_long_far_list() const { return far_for_bodies.count > 12; }
};

template <class Real>
struct Tree {
  std::span<Cell> cells;
  std::span<taylor::Moments<Real>> moments;
  std::span<taylor::Local<Real>> locals;
  std::span<InteractionLists> interaction_lists;
  std::span<Point<Real>> points;
  std::span<Point<Real>> near_sums;
  std::span<Point<Real>> far_sums;  ///< Of the bodies whose leaves have long lists of that kind.
  std::span<std::uint8_t> wanted;   ///< For each body in the tree's order; empty if all are.
  ListPool pool;
  bool is_spline = false;

  MOTE_HOST_DEVICE bool wants(int32_t slot) const { return wanted.empty() || wanted[slot] != 0; }
  MOTE_HOST_DEVICE static float softening_between(const Cell& a, const Cell& b) {
    return a.softening > b.softening ? a.softening : b.softening;
  }
  MOTE_HOST_DEVICE float floor_between(const Cell& a, const Cell& b) const {
    return is_spline ? 0 : square(softening_between(a, b));
  }

  /// Adds a source's field to an expansion about `offset` from the target's centre.
  template <int Degree>
  MOTE_HOST_DEVICE void add_source(taylor::Series<Real, Degree>& local, Real unit, const Cell& target,
                                   Vec3<Real> offset, int32_t source) const {
    const Cell& cell = cells[source];
    const taylor::Moments<Real> loaded = moments[source];
    taylor::add_source(local, unit, loaded, Real(cell.unit()),
                       (target.center - cell.center).as<Real>() + offset, Real(floor_between(target, cell)));
  }

  /// Returns the field at one of a leaf's bodies, from every `parts`-th source that is far only for them.
  MOTE_HOST_DEVICE Point<Real> far_for_body(int32_t leaf, int32_t slot, int32_t part = 0,
                                            int32_t parts = 1) const {
    taylor::Field<Real> field;
    pool.for_each(
        interaction_lists[leaf].far_for_bodies,
        [&](int32_t source) { add_source(field, Real(1), cells[leaf], points[slot].at, source); }, part,
        parts);
    return {{field.of[1], field.of[2], field.of[3]}, field.of[0]};
  }
};

enum class Acceptance { skip, expand, expand_for_bodies, open, pass_on };

/// Decides how each source acts on one target. A pair's error is estimated from its mass, sizes and distance,
/// and must be a small fraction of the target's whole acceleration (Dehnen 2014). That is itself estimated on
/// the way down, so the forces depend on nothing but the positions.
template <class Real>
struct AcceptanceCriterion {
  Cell target;
  const Point<Real>* points;
  bool is_spline;
  float allowed = 0;

  MOTE_HOST_DEVICE float floor_with(const Cell& source) const {
    return is_spline ? 0 : square(Tree<float>::softening_between(target, source));
  }

  /// Estimates from below the source's pull on any part of the target. No body pulls itself.
  MOTE_HOST_DEVICE float pull_of(const Cell& source) const {
    const float reach2 =
        square(target.radius + source.radius) + square(Tree<float>::softening_between(target, source));
    const float others =
        source.overlaps(target) ? 1 - 1.0F / static_cast<float>(source.end_body - source.first_body) : 1;
    return others * source.mass *
           reciprocal(norm2((target.center - source.center).as<float>()) + reach2 + 1e-14F);
  }

  MOTE_HOST_DEVICE bool accepts(const Cell& source, float distance, float target_radius,
                                float target_spread) const {
    constexpr float widest_angle = 0.95F;
    // Opening a source does not cure the error at a wide target's edge: that of its parts would add up to it.
    constexpr float widest_target = 0.5F;
    const float reach = target_radius + source.radius;
    const float inverse = reciprocal_sqrt(square(distance) + floor_with(source));
    const float ratio = (0.4F * reach + 0.6F * (target_spread + source.spread)) * inverse;
    float error = source.mass * inverse * inverse;
    for (int power = 0; power < taylor::order; ++power) error *= ratio;
    const bool is_newtonian =
        !is_spline || distance - reach >= Tree<float>::softening_between(target, source);
    return reach * inverse < widest_angle && target_radius * inverse < widest_target && error <= allowed &&
           is_newtonian;
  }

  /// A leaf in the outskirts can reach right round a dense core that none of its bodies is near.
  MOTE_HOST_DEVICE bool accepts_for_bodies(const Cell& source, float distance) const {
    if (distance > target.radius && accepts(source, distance - target.radius, 0, 0)) return true;
    if (2 * source.radius > target.radius) return false;
    const Vec3f offset = (target.center - source.center).as<float>();
    float nearest2 = square(distance + target.radius);
    for (int32_t slot = target.first_body; slot < target.end_body; ++slot)
      nearest2 = std::fmin(nearest2, norm2(points[slot].at.template as<float>() + offset));
    // Any nearer, the rounding of a body's place in its leaf would show.
    return nearest2 > square(target.radius / 32) && accepts(source, std::sqrt(nearest2), 0, 0);
  }

  MOTE_HOST_DEVICE Acceptance on(const Cell& source) const {
    if (source.mass == 0) return Acceptance::skip;
    if (source.overlaps(target)) return source.level > target.level ? Acceptance::open : Acceptance::pass_on;
    const float distance = std::sqrt(norm2((target.center - source.center).as<float>()));
    if (accepts(source, distance, target.radius, target.spread)) return Acceptance::expand;
    if (source.level == 0) return Acceptance::pass_on;
    if (target.level > 0) return source.radius > target.radius ? Acceptance::open : Acceptance::pass_on;
    return accepts_for_bodies(source, distance) ? Acceptance::expand_for_bodies : Acceptance::open;
  }
};

/// M2L is one level of the dual tree walk. Each cell takes its parent's near list, and makes a local
/// expansion of the sources that it accepts.
template <class Real>
struct M2L {
  Tree<Real> tree;
  int32_t first_cell = 0;
  float tolerance = 0;
};

/// Each leaf sums its near sources directly, and any long list of those that are far for its bodies.
template <class Real>
struct P2P {
  Tree<Real> tree;
  bool with_potential = false;
};

/// `softening` is eps^2, or the spline's radius.
template <bool IsSpline, class Real>
MOTE_HOST_DEVICE PointField<Real> near_field(Vec3<Real> apart, Real softening) {
  if constexpr (IsSpline) return Softening<Real>{0, softening}.field(norm2(apart));
  return newton_field(dot_plus(apart, apart, softening));
}

}  // namespace mote::fmm
