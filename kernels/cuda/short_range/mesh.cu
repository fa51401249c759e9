// To spread and gather, each particle takes one lane for each of its columns along x.
#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/electrostatics/mesh.hpp"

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
    spread_charges(AbortFlag abort_flag, int32_t count, const __grid_constant__ SpreadCharges<Real> op) {
  const ColumnLanes<Order> lane;
  const int32_t i = blockIdx.x * lane.per_block + lane.in_block;
  if (is_aborted_once_due(abort_flag) || !lane.is_used() || i >= count) return;
  op.template spread<Order, 1>(
      i, lane.column, [](int32_t) { return true; },
      [](auto& word, auto amount) { atomic_add(word, amount); });
}

/// A tile's charges fall on a small patch of the mesh. Summing that in shared memory leaves several times
/// fewer atomic operations on the mesh itself, and integers come out the same either way.
template <int Order>
__global__ void __launch_bounds__(patch_threads)
    spread_tiles(AbortFlag abort_flag, const __grid_constant__ SpreadCharges<float> op) {
  __shared__ uint32_t patch[patch_words];
  __shared__ int32_t lowest[3], highest[3];
  if (is_aborted_once_due(abort_flag) || !op.tiles.sweeps(blockIdx.x)) return;
  const int32_t first = op.tiles.tile_first[blockIdx.x];
  const int32_t end = op.tiles.tile_first[blockIdx.x + 1];
  const Vec3i size = op.shape.size;
  const Vec3i anchor = op.packed_positions[first].corner;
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
    const Vec3i offset = from_anchor(op.packed_positions[i].corner);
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
      MeshPosition<float> packed = op.packed_positions[i];
      packed.corner = from_anchor(packed.corner) - low;
      op.template spread_on<Order, 1>({span}, patch, packed, lane.column, every_plane, add);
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
    gather_potential(AbortFlag abort_flag, int32_t count, const __grid_constant__ GatherPotential<Real> op) {
  using Lanes = ColumnLanes<Order>;
  __shared__ Real parts[4][Order][Lanes::per_block];
  if (is_aborted_once_due(abort_flag)) return;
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

template <class Real>
void launch_mesh_op(const Queue& queue, AbortFlag abort_flag, int32_t count, const SpreadCharges<Real>& op) {
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    if constexpr (std::is_same_v<Real, float>) {
      if (op.tiles.is_dense && op.tiles.capacity.tiles > 0) {
        return launch(queue, "spreading charges", spread_tiles<Order>,
                      {static_cast<unsigned>(op.tiles.capacity.tiles), patch_threads, 0, true}, abort_flag,
                      op);
      }
    }
    launch(queue, "spreading charges", spread_charges<Order, Real>, shape_for_columns<Order>(count),
           abort_flag, count, op);
  });
}

template <class Real>
void launch_mesh_op(const Queue& queue, AbortFlag abort_flag, int32_t count,
                    const GatherPotential<Real>& op) {
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    launch(queue, "reading the mesh", gather_potential<Order, Real>, shape_for_columns<Order>(count),
           abort_flag, count, op);
  });
}

}  // namespace
}  // namespace mote::gpu

#define MOTE_FOR_EACH(work, ...)                                                                       \
  template <>                                                                                          \
  void gpu::for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const __VA_ARGS__& op) { \
    if (count > 0) launch_mesh_op(queue, abort_flag, count, op);                                       \
  }
#include "kernels/electrostatics/tuned_launches.inc"
