// A thread lists a group's sources, and then sums them for each target, with a source in each SIMD lane.
#include <vector>

#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/periodic/tree.hpp"

namespace mote::cpu {
namespace {

using periodic::FieldSum;

template <class Real>
class GroupSources {
 public:
  void clear() { count_ = 0; }

  void add(Vec3<Real> at, Real mass, Real softening2) {
    if (count_ / lanes == batches_.size()) batches_.emplace_back();
    Batch& batch = batches_[count_ / lanes];
    const auto lane = static_cast<int>(count_++ % lanes);
    batch.at.store(lane, at);
    batch.mass[lane] = mass;
    batch.softening2[lane] = softening2;
  }

  /// Fills the last batch with massless copies of its first source.
  void finish() {
    while (count_ % lanes != 0)
      add(batches_[count_ / lanes].at.load(0), 0, batches_[count_ / lanes].softening2[0]);
  }

  /// `field_of(r2, softening2)` gives a source's field with no screening.
  template <bool Brief, bool WithEnergy, class FieldOf>
  FieldSum<Real> sum_at(const periodic::Tree<Real>& tree, Vec3<Real> at, Real softening2,
                        FieldOf field_of) const {
    Vec3Lanes<Real> pulls;
    Lanes<Real> depths{};
    Lanes<Real> slopes{};
    for (const Batch& batch : std::span(batches_).first(count_ / lanes)) {
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        const Vec3<Real> apart = batch.at.load(lane) - at;
        const Real r2 = norm2(apart);
        FieldSum<Real> sum{pulls.load(lane), depths[lane], slopes[lane]};
        tree.template add<Brief, WithEnergy>(sum, batch.mass[lane], apart, r2,
                                             field_of(r2, std::max(softening2, batch.softening2[lane])));
        pulls.store(lane, sum.pull);
        depths[lane] = sum.depth;
        slopes[lane] = sum.softening_slope;
      }
    }
    return {pulls.sum(), lane_sum(depths), lane_sum(slopes)};
  }

 private:
  struct Batch {
    Vec3Lanes<Real> at;
    Lanes<Real> mass, softening2;
  };

  std::vector<Batch> batches_;
  size_t count_ = 0;
};

/// The spline costs more than the rest of a pair, so the few sources that it may reach are kept apart.
template <class Real>
class alignas(64) GroupWalker {
 public:
  template <bool Brief, bool WithEnergy>
  void walk(const periodic::WalkGroups<Real>& op, const periodic::Group& group) {
    const periodic::Tree<Real> tree = op.tree;
    list_sources(tree, group, {op.levels, op.first_on_top, static_cast<int32_t>(tree.cells.size())});
    const Real of_plummer = tree.is_spline ? 0 : 1;
    for (uint32_t left = group.wanted; left != 0; left &= left - 1) {
      const int32_t slot = group.first_body + std::countr_zero(left);
      const Vec3<Real> at = tree.from(group.origin, tree.bodies[slot]);
      const Real own = tree.softening2_of(slot);
      const FieldSum<Real> far = plain_.template sum_at<Brief, WithEnergy>(
          tree, at, own,
          [&](Real r2, Real length2) { return newton_field(std::fma(of_plummer, length2, r2)); });
      const FieldSum<Real> near =
          within_spline_.template sum_at<Brief, WithEnergy>(tree, at, own, [](Real r2, Real length2) {
            const PointField<Real> inside = spline_field(r2, reciprocal_sqrt(length2));
            const PointField<Real> outside = newton_field(r2);
            return PointField<Real>{r2 < length2 ? inside.depth : outside.depth,
                                    r2 < length2 ? inside.pull : outside.pull};
          });
      tree.template finish<WithEnergy>(
          slot, {far.pull + near.pull, far.depth + near.depth, far.softening_slope + near.softening_slope});
    }
  }

 private:
  struct Range {
    int level;
    int32_t first, end;
  };

  void list_sources(const periodic::Tree<Real>& tree, const periodic::Group group, Range top) {
    plain_.clear();
    within_spline_.clear();
    const float spline_reach2 = tree.is_spline ? 1.001F * tree.largest_softening2 + 1e-10F : -1;
    for (waiting_.push_back(top); !waiting_.empty();) {
      const Range range = waiting_.back();
      waiting_.pop_back();
      for (int32_t index = range.first; index < range.end; ++index) {
        const periodic::Cell<Real> cell = tree.source(range.level, index);
        const Vec3<Real> at = tree.from(group.origin, cell.center);
        const float gap2 = group.gap2(at.template as<float>());
        const periodic::Verdict verdict = tree.judge(group, range.level, cell, gap2);
        if (verdict == periodic::Verdict::open)
          waiting_.push_back({range.level - 1, cell.center.particle, cell.end_child});
        if (verdict == periodic::Verdict::take)
          (gap2 < spline_reach2 ? within_spline_ : plain_).add(at, cell.center.charge, cell.softening2);
      }
    }
    plain_.finish();
    within_spline_.finish();
  }

  std::vector<Range> waiting_;
  GroupSources<Real> plain_, within_spline_;
};

template <class Real>
void walk_groups(int threads, int32_t count, const periodic::WalkGroups<Real>& op) {
  constexpr int32_t per_task = 16;
  std::vector<GroupWalker<Real>> walkers(threads);
  const bool is_brief = op.tree.screening.is_brief();
  run_tasks(threads, divide_up(count, per_task), [&](int32_t task, int thread) {
    for (int32_t index = task * per_task; index < std::min(count, (task + 1) * per_task); ++index) {
      const periodic::Group& group = op.tree.groups[index];
      if (group.wanted == 0) continue;
      GroupWalker<Real>& walker = walkers[thread];
      op.with_energy ? walker.template walk<false, true>(op, group)
      : is_brief     ? walker.template walk<true, false>(op, group)
                     : walker.template walk<false, false>(op, group);
    }
  });
}

}  // namespace
}  // namespace mote::cpu

#define MOTE_FOR_EACH(work, ...)                                          \
  template <>                                                             \
  void cpu::for_each(int threads, int32_t count, const __VA_ARGS__& op) { \
    walk_groups(threads, count, op);                                      \
  }
#include "kernels/periodic/walk_launches.inc"
#undef MOTE_FOR_EACH
