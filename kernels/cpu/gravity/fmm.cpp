#include <vector>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/fmm/passes.hpp"

namespace mote::cpu {
namespace {

struct ListWriter {
  fmm::List list;
  int32_t chunk = 0;

  void add(const fmm::ListPool& pool, int32_t entry) {
    if (list.count % fmm::chunk_entries == 0)
      chunk = (list.count == 0 ? list.first_chunk : pool.next_chunk[chunk]) = pool.take();
    pool.entry(chunk, list.count++) = entry;
  }
};

template <class Real>
void walk_for(const fmm::M2L<Real>& walk, int32_t index, std::vector<int32_t>& waiting) {
  const fmm::Tree<Real>& tree = walk.tree;
  fmm::AcceptanceCriterion<Real> criterion{tree.cells[index], tree.points.data(), tree.is_spline};
  if (criterion.target.active == 0) return;
  const fmm::InteractionLists inherited = tree.interaction_lists[criterion.target.parent];
  float pull = inherited.far_pull;
  tree.pool.for_each(inherited.near, [&](int32_t source) {
    pull += criterion.pull_of(tree.cells[source]);
    waiting.push_back(source);
  });
  criterion.allowed = walk.tolerance * pull;
  ListWriter near;
  ListWriter far_for_bodies;
  taylor::Local<Real> local;
  float far_pull = inherited.far_pull;
  while (!waiting.empty()) {
    const int32_t source = waiting.back();
    waiting.pop_back();
    const fmm::Cell& cell = tree.cells[source];
    const fmm::Acceptance acceptance = criterion.on(cell);
    if (acceptance == fmm::Acceptance::expand) {
      tree.add_source(local, Real(criterion.target.unit()), criterion.target, {}, source);
      far_pull += criterion.pull_of(cell);
    } else if (acceptance == fmm::Acceptance::open) {
      for (int32_t child = cell.first_child; child < cell.end_child; ++child) waiting.push_back(child);
    } else if (acceptance != fmm::Acceptance::skip) {
      (acceptance == fmm::Acceptance::pass_on ? near : far_for_bodies).add(tree.pool, source);
    }
  }
  tree.locals[index] = local;
  tree.interaction_lists[index] = {near.list, far_for_bodies.list, far_pull};
}

/// The targets of a leaf lie along the lanes, and each source acts on all of them.
template <bool IsSpline, class Real>
void sum_near(const fmm::Tree<Real>& tree, int32_t leaf) {
  const fmm::Cell& cell = tree.cells[leaf];
  Vec3Lanes<Real, fmm::leaf_bodies> at;
  Vec3Lanes<Real, fmm::leaf_bodies> sums;
  Lanes<Real, fmm::leaf_bodies> depths{};
  Lanes<int32_t, fmm::leaf_bodies> slots{};
  int count = 0;
  for (int32_t slot = cell.first_body; slot < cell.end_body; ++slot) {
    if (!tree.wants(slot)) continue;
    at.store(count, tree.points[slot].at);
    slots[count++] = slot;
  }
  if (count == 0) return;
  tree.pool.for_each(tree.interaction_lists[leaf].near, [&](int32_t index) {
    const fmm::Cell& source = tree.cells[index];
    const Vec3<Real> offset = (source.center - cell.center).as<Real>();
    const Real length = tree.softening_between(cell, source);
    for (int32_t j = source.first_body; j < source.end_body; ++j) {
      const fmm::Point<Real> other{tree.points[j].at + offset, tree.points[j].mass};
      for (int base = 0; base < count; base += lanes) {
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const int k = base + lane;
          const Vec3<Real> apart = other.at - at.load(k);
          const PointField<Real> field =
              fmm::near_field<IsSpline>(apart, IsSpline ? length : length * length);
          sums.store(k, scale_add(slots[k] != j ? other.mass * field.pull : 0, apart, sums.load(k)));
          depths[k] += slots[k] != j ? other.mass * field.depth : 0;
        }
      }
    }
  });
  for (int k = 0; k < count; ++k) tree.near_sums[slots[k]] = {sums.load(k), depths[k]};
}

template <class Real>
void sum_long_far_list(const fmm::Tree<Real>& tree, int32_t leaf) {
  const fmm::Cell& cell = tree.cells[leaf];
  if (cell.active == 0 || !tree.interaction_lists[leaf].has_long_far_list()) return;
  for (int32_t slot = cell.first_body; slot < cell.end_body; ++slot) {
    if (tree.wants(slot)) tree.far_sums[slot] = tree.far_for_body(leaf, slot);
  }
}

template <class Op>
void run(int threads, int32_t count, const Op& op) {
  constexpr int32_t per_task = 256;
  for_each_index(threads, count, per_task, op);
}

template <class Real>
void run(int threads, int32_t count, const fmm::M2L<Real>& walk) {
  if (walk.tree.pool.overflowed()) return;
  std::vector<std::vector<int32_t>> waiting(threads);
  run_tasks(threads, count,
            [&](int32_t offset, int thread) { walk_for(walk, walk.first_cell + offset, waiting[thread]); });
}

template <class Real>
void run(int threads, int32_t count, const fmm::P2P<Real>& near) {
  if (near.tree.pool.overflowed()) return;
  run_tasks(threads, count, [&](int32_t leaf, int /*thread*/) {
    near.tree.is_spline ? sum_near<true>(near.tree, leaf) : sum_near<false>(near.tree, leaf);
    sum_long_far_list(near.tree, leaf);
  });
}

}  // namespace

void run_fmm(int threads, int32_t count, const FmmOp& op) {
  std::visit([&](const auto& typed) { run(threads, count, typed); }, op);
}

}  // namespace mote::cpu
