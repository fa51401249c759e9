#include "kernels/electrostatics/mesh.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

constexpr int32_t charges_per_task = 256;

/// Most charges are far enough from the face at the end of x that their rows are contiguous.
struct PointsInRows : WrappedPoints {
  int32_t row(int b, int c) const { return WrappedPoints::row(b, c) + corner.x; }
  static int32_t column(int a) { return a; }
};

template <class Real, class Run>
void with_points(const MeshShape& shape, const MeshPosition<Real>& packed, const Run& run) {
  const WrappedPoints points{shape, packed.corner};
  packed.corner.x + shape.order <= shape.size.x ? run(PointsInRows{points}) : run(points);
}

/// Each thread owns a slab of a mesh, so none needs an atomic operation.
template <class Real>
void run_mesh_op(int threads, int32_t count, const SpreadCharges<Real>& op) {
  for_each_index(threads, count, charges_per_task, [&](int32_t k) { op.place(k); });
  const int32_t planes = op.shape.size.z;
  const int32_t slabs = std::min(divide_up(threads, op.replicas), planes / 2);
  with_order(op.shape.order, [&](auto order) {
    run_tasks(threads, slabs * op.replicas, [&](int32_t task, int /*thread*/) {
      const int32_t begin = planes * (task % slabs) / slabs;
      const int32_t end = planes * (task % slabs + 1) / slabs;
      const int32_t first_place = task / slabs * op.per_replica;
      for (const MeshPosition<Real>& packed : std::span(op.placed + first_place, op.per_replica)) {
        const int32_t first = packed.corner.z;
        if (packed.charge == 0 ||
            ((first >= end || first + order <= begin) && first + order <= begin + planes))
          continue;
        with_points(op.shape, packed, [&](const auto& points) {
          op.template spread<order()>(
              packed, points, op.mesh + op.mesh_of(first_place),
              [&](int c) { return points.plane(c) >= begin && points.plane(c) < end; },
              [](auto& word, auto amount) { word += amount; });
        });
      }
    });
  });
}

template <class Real>
void run_mesh_op(int threads, int32_t count, const GatherPotential<Real>& op) {
  with_order(op.shape.order, [&](auto order) {
    for_each_index(threads, count, charges_per_task, [&](int32_t k) {
      with_points(op.shape, op.placed[k], [&](const auto& points) {
        op.template gather<order()>(op.placed[k], points, op.mesh + op.mesh_of(k));
      });
    });
  });
}

}  // namespace

}  // namespace mote::cpu

#define MOTE_FOR_EACH(work, ...)                                          \
  template <>                                                             \
  void cpu::for_each(int threads, int32_t count, const __VA_ARGS__& op) { \
    run_mesh_op(threads, count, op);                                      \
  }
#include "kernels/electrostatics/mesh_launches.inc"
#undef MOTE_FOR_EACH
