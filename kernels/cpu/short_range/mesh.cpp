#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/cpu/short_range/mesh_rows.hpp"

namespace mote::cpu {
namespace {

constexpr int32_t charges_per_task = 256;

template <class Real>
using Places = std::span<const MeshPosition<Real>>;

template <class Real>
Places<Real> batch_at(Places<Real> places, size_t first) {
  return places.subspan(first, std::min<size_t>(lanes, places.size() - first));
}

/// Spreads one replica's charges on the planes from `begin` to `end`.
template <int Order, class Real, class Sum>
void spread_slab(const MeshSpreading<Real, Sum>& op, int32_t first_place, int32_t begin, int32_t end) {
  const Places<Real> places(op.placed + first_place, op.per_replica);
  Sum* const words = op.mesh + op.mesh_of(first_place);
  const auto reaches_slab = [&](const MeshPosition<Real>& packed) {
    const int32_t first = packed.corner.z;
    return packed.charge != 0 &&
           ((first < end && first + Order > begin) || first + Order > begin + op.shape.size.z);
  };
  if (op.shape.size.x < lanes) {
    for (const MeshPosition<Real>& packed : places) {
      const WrappedPoints points{op.shape, packed.corner};
      op.template spread<Order>(
          packed, points, words, [&](int c) { return points.plane(c) >= begin && points.plane(c) < end; },
          [](auto& word, auto amount) { word += amount; });
    }
    return;
  }
  for (size_t first = 0; first < places.size(); first += lanes) {
    const Places<Real> charges = batch_at(places, first);
    if (std::ranges::none_of(charges, reaches_slab)) continue;
    const ChargeBatch<Real, Order> batch(op.shape, charges);
    for (int k = 0; k < std::ssize(charges); ++k) {
      if (reaches_slab(charges[k])) batch.spread(k, op.words_per_charge, words, begin, end);
    }
  }
}

template <int Order, class Real>
void gather_batch(const GatherPotential<Real>& op, Places<Real> charges, int32_t first_place) {
  const ChargeBatch<Real, Order> batch(op.shape, charges);
  for (int k = 0; k < std::ssize(charges); ++k) {
    const MeshPosition<Real>& packed = charges[k];
    const Real* const values = op.mesh + op.mesh_of(first_place + k);
    if (op.shape.size.x < lanes || packed.charge == 0) {
      op.template gather<Order>(packed, WrappedPoints{op.shape, packed.corner}, values);
    } else {
      op.readings[packed.particle] = batch.gather(k, values);
    }
  }
}

/// Each thread owns a slab of a mesh, so none needs an atomic operation.
template <class Spread>
void run_mesh_op(int threads, int32_t count, const Spread& op) {
  for_each_index(threads, count, charges_per_task, [&](int32_t k) { op.place(k); });
  const int32_t planes = op.shape.size.z;
  const int32_t slabs = std::min(divide_up(threads, op.replicas), planes / 2);
  with_order(op.shape.order, [&](auto order) {
    run_tasks(threads, slabs * op.replicas, [&](int32_t task, int /*thread*/) {
      spread_slab<order()>(op, task / slabs * op.per_replica, planes * (task % slabs) / slabs,
                           planes * (task % slabs + 1) / slabs);
    });
  });
}

template <class Real>
void run_mesh_op(int threads, int32_t count, const GatherPotential<Real>& op) {
  const Places<Real> places(op.placed, count);
  with_order(op.shape.order, [&](auto order) {
    for_each_index(threads, divide_up(count, lanes), charges_per_task / lanes, [&](int32_t batch) {
      gather_batch<order()>(op, batch_at(places, static_cast<size_t>(batch) * lanes), batch * lanes);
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
#include "kernels/periodic/mesh_launches.inc"
#undef MOTE_FOR_EACH
