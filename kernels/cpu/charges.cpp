#include "kernels/coulomb/registry.hpp"
#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/cpu/reduce.hpp"

namespace mote::cpu {
namespace {

constexpr int32_t charges_per_task = 256;

template <class Op>
void run_charge_op(int threads, int32_t count, const Op& op) {
  for_each_index(threads, count, charges_per_task, op);
}

/// Each thread owns a slab of the mesh, so none needs an atomic operation.
template <class Real>
void run_charge_op(int threads, int32_t count, const SpreadCharges<Real>& op) {
  const int32_t planes = op.shape.size.z;
  const int32_t slabs = std::min(threads, planes / 2);
  with_order(op.shape.order, [&](auto order) {
    run_tasks(threads, slabs, [&](int32_t slab, int /*thread*/) {
      const int32_t begin = planes * slab / slabs;
      const int32_t end = planes * (slab + 1) / slabs;
      for (int32_t i = 0; i < count; ++i) {
        const int32_t first = op.sites[i].corner.z;
        if ((first >= end || first + order <= begin) && first + order <= begin + planes) continue;
        op.template spread<order(), order()>(
            i, 0, [&](int32_t plane) { return plane >= begin && plane < end; },
            [](auto& word, auto amount) { word += amount; });
      }
    });
  });
}

template <class Real>
void run_charge_op(int threads, int32_t count, const GatherPotential<Real>& op) {
  with_order(op.shape.order, [&](auto order) {
    for_each_index(threads, count, charges_per_task,
                   [&](int32_t i) { op.readings[i] = op.template read<order(), order()>(i, 0); });
  });
}

}  // namespace

void apply_to_charges(int threads, int32_t count, const ChargeOp& op) {
  std::visit([&](const auto& typed) { run_charge_op(threads, count, typed); }, op);
}

Totals sum_modes(int threads, int32_t first, int32_t length, const ModeSum& op) {
  return std::visit([&](const auto& typed) { return reduce_segment(threads, typed, first, length); }, op);
}

}  // namespace mote::cpu
