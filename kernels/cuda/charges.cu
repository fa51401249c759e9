// To spread and gather, each particle takes one lane for each of its columns along x.
#include "kernels/coulomb/registry.hpp"
#include "kernels/cuda/each_element.cuh"
#include "kernels/cuda/reduce.cuh"

namespace mote::gpu {
namespace {

constexpr int mesh_threads = 128;

template <int Order>
struct ColumnLanes {
  static constexpr int per_warp = warp_size / Order;
  static constexpr int per_block = mesh_threads / warp_size * per_warp;

  int in_warp = threadIdx.x % warp_size / Order;
  int column = threadIdx.x % warp_size % Order;
  int in_block = threadIdx.x / warp_size * per_warp + in_warp;

  __device__ bool is_used() const { return in_warp < per_warp; }
};

template <int Order, class Real>
__global__ void __launch_bounds__(mesh_threads)
    spread_charges(Gate gate, int32_t count, const __grid_constant__ SpreadCharges<Real> op) {
  const ColumnLanes<Order> lane;
  const int32_t i = blockIdx.x * lane.per_block + lane.in_block;
  if (!lane.is_used() || i >= count || gate.closed()) return;
  op.template spread<Order, 1>(
      i, lane.column, [](int32_t) { return true; },
      [](auto& word, auto amount) { atomic_add(word, amount); });
}

/// The readings meet in shared memory, so that the lanes which deliver them are side by side.
template <int Order, class Real>
__global__ void __launch_bounds__(mesh_threads)
    gather_potential(Gate gate, int32_t count, const __grid_constant__ GatherPotential<Real> op) {
  using Lanes = ColumnLanes<Order>;
  using Reading = typename GatherPotential<Real>::Reading;
  __shared__ Real parts[4][Order][Lanes::per_block];
  if (gate.closed()) return;
  const Lanes lane;
  const int32_t first = blockIdx.x * Lanes::per_block;
  if (lane.is_used() && first + lane.in_block < count) {
    const Reading own = op.template read<Order, 1>(first + lane.in_block, lane.column);
    for (int axis = 0; axis < 3; ++axis) parts[axis][lane.column][lane.in_block] = own.slope[axis];
    parts[3][lane.column][lane.in_block] = own.potential;
  }
  __syncthreads();
  const int32_t k = threadIdx.x;
  if (k >= Lanes::per_block || first + k >= count) return;
  Reading sum;
  for (int column = 0; column < Order; ++column) {
    sum.slope += {parts[0][column][k], parts[1][column][k], parts[2][column][k]};
    sum.potential += parts[3][column][k];
  }
  op.deliver(first + k, sum);
}

template <int Order>
LaunchShape shape_for_columns(int32_t count) {
  return {divide_up<unsigned>(count, ColumnLanes<Order>::per_block), mesh_threads};
}

template <class Op>
void launch_charge_op(const Queue& queue, Gate gate, int32_t count, const Op& op) {
  launch_each<mesh_threads>(queue, gate, count, op);
}

template <class Real>
void launch_charge_op(const Queue& queue, Gate gate, int32_t count, const SpreadCharges<Real>& op) {
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    launch(queue, "spreading charges", spread_charges<Order, Real>, shape_for_columns<Order>(count), gate,
           count, op);
  });
}

template <class Real>
void launch_charge_op(const Queue& queue, Gate gate, int32_t count, const GatherPotential<Real>& op) {
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    launch(queue, "reading the mesh", gather_potential<Order, Real>, shape_for_columns<Order>(count), gate,
           count, op);
  });
}

}  // namespace

void apply_to_charges(const Queue& queue, Gate gate, int32_t count, const ChargeOp& op) {
  std::visit([&](const auto& typed) { launch_charge_op(queue, gate, count, typed); }, op);
}

void sum_modes(const Queue& queue, Gate gate, int32_t length, const ModeSum& op, std::span<Totals> results) {
  std::visit([&](const auto& typed) { reduce_segments(queue, gate, length, typed, results); }, op);
}

}  // namespace mote::gpu
