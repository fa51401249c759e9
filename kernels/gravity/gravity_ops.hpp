// These per-body operations come before and after the direct sum.
#pragma once

#include "kernels/gravity/gravity_pass.hpp"
#include "kernels/gravity/gravity_result.hpp"
#include "kernels/integrate/verlet.hpp"

namespace mote {

struct KeyBodies {
  static constexpr int bits_per_axis = 16;
  GravityScene scene;
  std::span<uint64_t> keys;
  std::span<int32_t> indices;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d unit_cube = (scene.position.load(i) - Bounds::from(*scene.bounds).low) * scene.per_length();
    const Vec3<uint64_t> cell = (unit_cube * double{(1 << bits_per_axis) - 1}).as<uint64_t>();
    keys[i] = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
    indices[i] = i;
  }
};

/// Returns the particle in a slot of the scene. An empty order leaves the particles as they are.
MOTE_HOST_DEVICE int32_t particle_in(std::span<const int32_t> order, int32_t slot) {
  return order.empty() ? slot : order[slot];
}

struct GatherBodies {
  GravityScene scene;
  std::span<const int32_t> order;
  Vec3Array<double> sorted_position;
  double* sorted_mass;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    sorted_position.store(slot, scene.position.load(order[slot]));
    sorted_mass[slot] = scene.mass[order[slot]];
  }
};

struct BoundChunks {
  GravityScene scene;

  MOTE_HOST_DEVICE void operator()(int32_t chunk) const {
    const double scale = scene.per_length();
    const Vec3d first = scene.body(chunk * chunk_bodies, scale).at;
    Bounds box{first, first};
    MOTE_UNROLL
    for (int k = 1; k < chunk_bodies; ++k) {
      const Vec3d at = scene.body(chunk * chunk_bodies + k, scale).at;
      box = {lower(box.low, at), upper(box.high, at)};
    }
    scene.chunk_bounds[chunk] = box;
  }
};

struct BoundGroups {
  GravityScene scene;

  MOTE_HOST_DEVICE void operator()(int32_t group) const {
    const Bounds* chunks = &scene.chunk_bounds[static_cast<size_t>(group) * chunks_per_group];
    Bounds box = chunks[0];
    for (int k = 1; k < chunks_per_group; ++k) {
      box = {lower(box.low, chunks[k].low), upper(box.high, chunks[k].high)};
    }
    scene.group_bounds[group] = box;
  }
};

/// Turns the sums back into the deck's units and the particles' order, and clears them for the next time.
struct ScatterGravity {
  GravityScene scene;
  std::span<const int32_t> order;
  GravityResult result;
  double constant = 1;  ///< G

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const int32_t i = particle_in(order, slot);
    const double per_length = scene.per_length();
    const double depth_unit = constant * per_length / scene.per_mass;
    const auto sum = [&](int component) { return scene.sums.total(scene.sum_index(slot, component)); };
    const Vec3d acceleration = Vec3d{sum(0), sum(1), sum(2)} * (depth_unit * per_length);
    GravityResult centered = result;
    centered.origin = Bounds::from(*scene.bounds).center();
    centered.store(i, acceleration, result.energy_virials.empty() ? 0 : depth_unit * sum(3));
    for (int component = 0; component < (result.energy_virials.empty() ? 3 : 4); ++component)
      scene.sums.clear(scene.sum_index(slot, component));
  }
};

/// A small system would take longer to start a launch for its move than to run it.
template <class Real>
struct ScatterAndStep {
  ScatterGravity scatter;
  OpenStep<Real> step;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    scatter(slot);
    step(particle_in(scatter.order, slot));
  }
};

}  // namespace mote
