// Each thread spreads or gathers one charge. A block's charges lie close together, so they touch only a small
// patch of the mesh, which the block keeps in shared memory. The integers of a mesh come out the same either
// way.
#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/electrostatics/mesh.hpp"

namespace mote::gpu {
namespace {

/// A block takes a whole number of triads.
constexpr int mesh_threads = 96;

extern __shared__ uint64_t patch_memory[];

/// Gives the words of a patch near a corner.
struct PatchPoints {
  int32_t first, per_row, per_plane;

  __device__ int32_t row(int b, int c) const { return first + b * per_row + c * per_plane; }
  __device__ static int32_t column(int a) { return a; }
};

/// A patch is the smallest brick that holds all points of a block's charges. It may be wider than the mesh.
class Patch {
 public:
  /// Every thread of the block must call this.
  __device__ Patch(const MeshShape& shape, Vec3i corner, bool is_charged) : size_(shape.size) {
    __shared__ int32_t anchor[3], lowest[3], highest[3];
    if (threadIdx.x < 3) lowest[threadIdx.x] = highest[threadIdx.x] = 0;
    // Any corner would do, and that of a particle keeps the patch from spanning a face.
    if (threadIdx.x == 0) anchor[0] = corner.x, anchor[1] = corner.y, anchor[2] = corner.z;
    __syncthreads();
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t offset = is_charged ? corner[axis] - anchor[axis] : 0;
      own_[axis] = offset + (2 * offset > size_[axis]    ? -size_[axis]
                             : 2 * offset < -size_[axis] ? size_[axis]
                                                         : 0);
      raise(lowest[axis], -own_[axis]);
      raise(highest[axis], own_[axis]);
    }
    __syncthreads();
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      own_[axis] += lowest[axis];
      start_[axis] = shape.wrapped(anchor[axis] - lowest[axis] + size_[axis], axis);
      span_[axis] = lowest[axis] + highest[axis] + shape.order;
    }
  }

  __device__ int64_t words() const { return int64_t{span_.x} * span_.y * span_.z; }
  __device__ PatchPoints points() const {
    return {(own_.z * span_.y + own_.y) * span_.x + own_.x, span_.x, span_.x * span_.y};
  }

  /// Shares the calls visit(word of the patch, word of the mesh) among the block's threads.
  template <class Visit>
  __device__ void for_each_word(const Visit& visit) const {
    const int32_t in_plane = span_.x * span_.y;
    for (int32_t k = threadIdx.x; k < in_plane; k += mesh_threads) {
      const int32_t y = floor_quotient(k, span_.x);
      const int32_t column =
          wrapped(start_.y + y, size_.y) * size_.x + wrapped(start_.x + k - y * span_.x, size_.x);
      int32_t plane = start_.z;
#pragma unroll 4
      for (int32_t z = 0; z < span_.z; ++z, plane = plane + 1 < size_.z ? plane + 1 : 0)
        visit(z * in_plane + k, plane * size_.y * size_.x + column);
    }
  }

 private:
  __device__ static void raise(int32_t& shared, int32_t own) {
#if __CUDA_ARCH__ >= 800
    own = __reduce_max_sync(whole_warp, own);
    if (threadIdx.x % warp_size != 0) return;
#endif
    atomicMax(&shared, own);
  }

  /// The index must be below three times the size.
  __device__ static int32_t wrapped(int32_t index, int32_t size) {
    return index - (index >= 2 * size ? 2 * size : index >= size ? size : 0);
  }

  Vec3i size_, own_, start_, span_;
};

/// Blocks do not straddle replicas.
template <class Real>
__host__ __device__ int32_t blocks_per_replica(const MeshPositions<Real>& op) {
  return divide_up(op.per_replica, mesh_threads);
}

/// Returns the place of the block's kth charge, or -1 if it has none.
template <class Real>
__device__ int32_t place_in_block(const MeshPositions<Real>& op, int32_t k) {
  const int32_t replica = blockIdx.x / blocks_per_replica(op);
  const int32_t place = blockIdx.x % blocks_per_replica(op) * mesh_threads + k;
  return place < op.per_replica ? replica * op.per_replica + place : -1;
}

template <int Order, class Real, template <class> class Spread>
__global__ void __launch_bounds__(mesh_threads)
    spread_kernel(AbortFlag abort_flag, int32_t patch_words, const __grid_constant__ Spread<Real> op) {
  using Word = MeshWord<Real>;
  using Sum = std::remove_pointer_t<decltype(op.mesh)>;
  Word* const words = reinterpret_cast<Word*>(patch_memory);
  // The flag may be set meanwhile, and the block must go on or stop as one.
  if (__syncthreads_or(is_aborted_once_due(abort_flag))) return;
  // Neighbouring places often share their points, so they go to different warps.
  const int32_t k =
      place_in_block(op, threadIdx.x % warp_size * (mesh_threads / warp_size) + threadIdx.x / warp_size);
  const MeshPosition<Real> packed = k < 0 ? MeshPosition<Real>{} : op.place(k);
  const Patch patch(op.shape, packed.corner, packed.charge != 0);
  Sum* const mesh = op.mesh + op.mesh_of(place_in_block(op, 0));
  const auto every_plane = [](int) { return true; };
  const auto add = [](auto& word, auto amount) { atomic_add(word, amount); };
  if (patch.words() > patch_words) {
    if (packed.charge != 0)
      op.template spread<Order>(packed, WrappedPoints{op.shape, packed.corner}, mesh, every_plane, add);
    return;
  }
  for (int32_t word = threadIdx.x; word < patch.words(); word += mesh_threads) words[word] = 0;
  __syncthreads();
  if (packed.charge != 0) op.template spread<Order>(packed, patch.points(), words, every_plane, add);
  __syncthreads();
  patch.for_each_word([&](int32_t in_patch, int32_t in_mesh) {
    if (const Word amount = words[in_patch]) add(mesh[in_mesh], widened<Sum>(amount));
  });
}

template <int Order, class Real>
__global__ void __launch_bounds__(mesh_threads)
    gather_kernel(AbortFlag abort_flag, int32_t patch_words,
                  const __grid_constant__ GatherPotential<Real> op) {
  Real* const values = reinterpret_cast<Real*>(patch_memory);
  if (__syncthreads_or(is_aborted_once_due(abort_flag))) return;
  const int32_t k = place_in_block(op, threadIdx.x);
  const MeshPosition<Real> packed = k < 0 ? MeshPosition<Real>{} : op.placed[k];
  const Patch patch(op.shape, packed.corner, packed.charge != 0);
  const Real* const mesh = op.mesh + op.mesh_of(place_in_block(op, 0));
  if (patch.words() > patch_words)
    return op.template gather<Order>(packed, WrappedPoints{op.shape, packed.corner}, mesh);
  patch.for_each_word([&](int32_t in_patch, int32_t in_mesh) { values[in_patch] = __ldg(mesh + in_mesh); });
  __syncthreads();
  op.template gather<Order>(packed, patch.points(), values);
}

template <template <class> class Op, class Real>
void launch_mesh_op(const Queue& queue, AbortFlag abort_flag, const Op<Real>& op) {
  // A block's charges, as they drift between builds, span about this many mean spacings.
  constexpr double spacings = 8.5;
  const double edge =
      spacings * std::cbrt(static_cast<double>(op.shape.points()) / op.per_replica) + op.shape.order;
  const auto words = static_cast<int32_t>(std::clamp(edge * edge * edge, 4608.0, 40960.0 / sizeof(Real)));
  const unsigned blocks = blocks_per_replica(op) * op.replicas;
  with_order(op.shape.order, [&]<int Order>(std::integral_constant<int, Order>) {
    void (*kernel)(AbortFlag, int32_t, Op<Real>) = nullptr;
    if constexpr (std::is_same_v<Op<Real>, GatherPotential<Real>>) {
      kernel = gather_kernel<Order, Real>;
    } else {
      kernel = spread_kernel<Order, Real, Op>;
    }
    launch(queue, "working on the mesh", kernel, {blocks, mesh_threads, words * sizeof(Real), true, true},
           abort_flag, words, op);
  });
}

}  // namespace
}  // namespace mote::gpu

#define MOTE_FOR_EACH(work, ...)                                                                       \
  template <>                                                                                          \
  void gpu::for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const __VA_ARGS__& op) { \
    if (count > 0) launch_mesh_op(queue, abort_flag, op);                                              \
  }
#include "kernels/electrostatics/mesh_launches.inc"
#include "kernels/periodic/mesh_launches.inc"
