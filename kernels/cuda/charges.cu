// To spread and gather, each particle takes one lane for each of its columns along x.
#include "kernels/coulomb/registry.hpp"
#include "kernels/cuda/each_element.cuh"
#include "kernels/cuda/reduce.cuh"

namespace mote::gpu {
namespace {

constexpr int mesh_threads = 128;
constexpr int patch_threads = 256;
constexpr int32_t patch_words = 5120;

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
  if (closed_when_due(gate) || !lane.is_used() || i >= count) return;
  op.template spread<Order, 1>(
      i, lane.column, [](int32_t) { return true; },
      [](auto& word, auto amount) { atomic_add(word, amount); });
}

/// A tile's charges fall on a small patch of the mesh. Summing that in shared memory leaves several times
/// fewer atomic operations on the mesh itself, and integers come out the same either way.
template <int Order>
__global__ void __launch_bounds__(patch_threads)
    spread_tiles(Gate gate, const __grid_constant__ SpreadCharges<float> op) {
  __shared__ uint32_t patch[patch_words];
  __shared__ int32_t lowest[3], highest[3];
  if (closed_when_due(gate) || !op.tiles.sweeps(blockIdx.x)) return;
  const int32_t first = op.tiles.tile_first[blockIdx.x];
  const int32_t end = op.tiles.tile_first[blockIdx.x + 1];
  const Vec3i size = op.shape.size;
  const Vec3i anchor = op.sites[first].corner;
  const auto from_anchor = [&](Vec3i corner) {
    Vec3i offset = corner - anchor;
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      offset[axis] += 2 * offset[axis] > size[axis]    ? -size[axis]
                      : 2 * offset[axis] < -size[axis] ? size[axis]
                                                       : 0;
    return offset;
  };

  if (threadIdx.x < 3) lowest[threadIdx.x] = highest[threadIdx.x] = 0;
  for (int32_t word = threadIdx.x; word < patch_words; word += patch_threads) patch[word] = 0;
  __syncthreads();
  for (int32_t i = first + threadIdx.x; i < end; i += patch_threads) {
    const Vec3i offset = from_anchor(op.sites[i].corner);
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      atomicMin(&lowest[axis], offset[axis]);
      atomicMax(&highest[axis], offset[axis]);
    }
  }
  __syncthreads();
  const Vec3i low{lowest[0], lowest[1], lowest[2]};
  const Vec3i span = Vec3i{highest[0] + Order, highest[1] + Order, highest[2] + Order} - low;
  const bool fits = int64_t{span.x} * span.y * span.z <= patch_words;

  const ColumnLanes<Order> lane;
  const auto every_plane = [](int32_t) { return true; };
  const auto add = [](uint32_t& word, uint32_t amount) { atomic_add(word, amount); };
  for (int32_t i = first + lane.in_block; lane.is_used() && i < end;
       i += patch_threads / warp_size * lane.per_warp) {
    if (fits) {
      MeshSite<float> site = op.sites[i];
      site.corner = from_anchor(site.corner) - low;
      op.template spread_on<Order, 1>({span}, patch, site, lane.column, every_plane, add);
    } else {
      op.template spread<Order, 1>(i, lane.column, every_plane, add);
    }
  }
  if (!fits) return;
  __syncthreads();

  constexpr int32_t row_lanes = 16;
  uint32_t* const mesh = op.mesh + op.mesh_of(first);
  const Vec3i start = anchor + low + size;
  for (int32_t y = threadIdx.x / row_lanes; y < span.y; y += patch_threads / row_lanes) {
    for (int32_t x = threadIdx.x % row_lanes; x < span.x; x += row_lanes) {
      uint32_t* const column = mesh + (start.y + y) % size.y * size.x + (start.x + x) % size.x;
      for (int32_t z = 0, plane = start.z % size.z; z < span.z; ++z, plane = op.shape.wrapped(plane + 1, 2)) {
        if (const uint32_t amount = patch[(z * span.y + y) * span.x + x])
          add(column[plane * size.y * size.x], amount);
      }
    }
  }
}

/// The readings meet in shared memory, so that the lanes which store them are side by side.
template <int Order, class Real>
__global__ void __launch_bounds__(mesh_threads)
    gather_potential(Gate gate, int32_t count, const __grid_constant__ GatherPotential<Real> op) {
  using Lanes = ColumnLanes<Order>;
  __shared__ Real parts[4][Order][Lanes::per_block];
  if (closed_when_due(gate)) return;
  const Lanes lane;
  const int32_t first = blockIdx.x * Lanes::per_block;
  if (lane.is_used() && first + lane.in_block < count) {
    const MeshReading<Real> own = op.template read<Order, 1>(first + lane.in_block, lane.column);
    for (int axis = 0; axis < 3; ++axis) parts[axis][lane.column][lane.in_block] = own.slope[axis];
    parts[3][lane.column][lane.in_block] = own.potential;
  }
  __syncthreads();
  const int32_t k = threadIdx.x;
  if (k >= Lanes::per_block || first + k >= count) return;
  MeshReading<Real> sum;
  for (int column = 0; column < Order; ++column) {
    sum.slope += {parts[0][column][k], parts[1][column][k], parts[2][column][k]};
    sum.potential += parts[3][column][k];
  }
  op.readings[first + k] = sum;
}

template <int Order>
LaunchShape shape_for_columns(int32_t count) {
  return {divide_up<unsigned>(count, ColumnLanes<Order>::per_block), mesh_threads, 0, true};
}

template <class Op>
void launch_charge_op(const Queue& queue, Gate gate, int32_t count, const Op& op) {
  launch_each<mesh_threads>(queue, gate, count, op);
}

template <class Real>
void launch_charge_op(const Queue& queue, Gate gate, int32_t count, const SpreadCharges<Real>& op) {
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    if constexpr (std::is_same_v<Real, float>) {
      if (op.tiles.is_dense && op.tiles.capacity.tiles > 0) {
        return launch(queue, "spreading charges", spread_tiles<Order>,
                      {static_cast<unsigned>(op.tiles.capacity.tiles), patch_threads, 0, true}, gate, op);
      }
    }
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
  if (count == 0) return;
  std::visit([&](const auto& typed) { launch_charge_op(queue, gate, count, typed); }, op);
}

void sum_modes(const Queue& queue, Gate gate, int32_t length, const ModeSum& op, std::span<Totals> results) {
  std::visit([&](const auto& typed) { reduce_segments(queue, gate, length, typed, results); }, op);
}

}  // namespace mote::gpu
