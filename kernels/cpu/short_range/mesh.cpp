#include "kernels/electrostatics/mesh.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

constexpr int32_t charges_per_task = 256;

/// Each thread owns a slab of the mesh, so none needs an atomic operation.
template <class Real>
void run_mesh_op(int threads, int32_t count, const SpreadCharges<Real>& op) {
  const int32_t planes = op.shape.size.z;
  const int32_t slabs = std::min(threads, planes / 2);
  with_order(op.shape.order, [&](auto order) {
    run_tasks(threads, slabs, [&](int32_t slab, int /*thread*/) {
      const int32_t begin = planes * slab / slabs;
      const int32_t end = planes * (slab + 1) / slabs;
      for (int32_t i = 0; i < count; ++i) {
        const int32_t first = op.packed_positions[i].corner.z;
        if ((first >= end || first + order <= begin) && first + order <= begin + planes) continue;
        op.template spread<order(), order()>(
            i, 0, [&](int32_t plane) { return plane >= begin && plane < end; },
            [](auto& word, auto amount) { word += amount; });
      }
    });
  });
}

template <class Real>
void run_mesh_op(int threads, int32_t count, const GatherPotential<Real>& op) {
  with_order(op.shape.order, [&](auto order) {
    for_each_index(threads, count, charges_per_task,
                   [&](int32_t i) { op.readings[i] = op.template read<order(), order()>(i, 0); });
  });
}

}  // namespace

}  // namespace mote::cpu

#define MOTE_FOR_EACH(work, ...)                                          \
  template <>                                                             \
  void cpu::for_each(int threads, int32_t count, const __VA_ARGS__& op) { \
    run_mesh_op(threads, count, op);                                      \
  }
#include "kernels/electrostatics/tuned_launches.inc"
#undef MOTE_FOR_EACH
