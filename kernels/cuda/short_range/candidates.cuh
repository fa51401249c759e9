// Both list builds stage a tile's halo as candidates, and test them in the same way.
#pragma once

#include "kernels/cuda/short_range/staging.cuh"

namespace mote::gpu {

/// A candidate is a staged position relative to a nearby origin, with its squared length, so that a test
/// takes few operations.
struct alignas(16) Candidate {
  Vec3f at;
  float length2;
};

/// All threads of the block must call it.
template <class Entry>
__device__ __forceinline__ const Candidate* stage_candidates(const ListBuild& build, const Tile& tile) {
  const TileTables& tables = build.tables;
  // Rounding decides whether a pair at the very edge is listed, so it must not depend on the tile.
  __shared__ __align__(16) std::byte shared_origin[sizeof(QuantizedPosition)];
  auto& origin = reinterpret_cast<QuantizedPosition&>(shared_origin);
  if (threadIdx.x == blockDim.x - 1) origin = build.origin_of(tile);
  QuantizedPosition* packed_positions = stage_halo<Entry>(tables, tile, build.reference.data());
  auto* candidates = reinterpret_cast<Candidate*>(packed_positions);
  for (int32_t slot = threadIdx.x; slot < tile.staged_at(tables.shape.halo_cells()); slot += blockDim.x) {
    const Vec3f at = packed_positions[slot].separation(origin);
    candidates[slot] = {at, norm2(at)};
  }
  __syncthreads();
  return candidates;
}

__device__ __forceinline__ float squared_radius(const ListBuild& build, const Tile& tile) {
  return static_cast<float>(square(build.radius * build.tables.grids[tile.replica].quanta_per_length));
}

/// |a - q|^2 < r^2 becomes q.q - 2 a.q - (r^2 - a.a) < 0.
class Sphere {
 public:
  /// The margin covers the rounding of the expanded square, which grows with the distance from the origin.
  __device__ Sphere(Candidate center, float radius2)
      : minus_2a_(center.at * -2.0f),
        threshold_(radius2 - center.length2 + 0x1p-19f * (radius2 + center.length2)) {}

  /// The excess is negative for a neighbour.
  __device__ float excess(Candidate q) const { return dot_plus(minus_2a_, q.at, q.length2 - threshold_); }

 private:
  Vec3f minus_2a_;
  float threshold_;
};

}  // namespace mote::gpu
