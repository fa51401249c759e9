// These per-body operations come before and after the direct sum.
#pragma once

#include "kernels/gravity/gravity_pass.hpp"
#include "kernels/gravity/gravity_result.hpp"

namespace mote {

struct KeyBodies {
  static constexpr int bits_per_axis = 16;
  GravityScene scene;
  Vec3Array<double> position;
  std::span<uint64_t> keys;
  std::span<int32_t> indices;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d unit_cube = (position.load(i) - Bounds::from(*scene.bounds).low) * scene.per_length();
    const Vec3<uint64_t> cell = (unit_cube * double{(1 << bits_per_axis) - 1}).as<uint64_t>();
    keys[i] = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
    indices[i] = i;
  }
};

/// Returns the particle in a slot of the scene. An empty order leaves the particles as they are.
MOTE_HOST_DEVICE int32_t particle_in(std::span<const int32_t> order, int32_t slot) {
  return order.empty() ? slot : order[slot];
}

/// Runs over every slot, padding included, and clears its sums.
struct GatherBodies {
  GravityScene scene;
  std::span<const int32_t> order;
  Vec3Array<double> position;
  std::span<const double> mass;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const int32_t i = particle_in(order, slot < scene.count ? slot : scene.count - 1);
    scene.bodies[slot] = {position.load(i) * scene.per_length(),
                          slot < scene.count ? mass[i] * scene.per_mass : 0};
    for (int plane = 0; plane < gravity_sums_per_body * FixedPointSums::planes; ++plane)
      scene.sums.data[scene.sum_index(slot, plane)] = 0;
  }
};

struct BoundChunks {
  GravityScene scene;

  MOTE_HOST_DEVICE void operator()(int32_t chunk) const {
    const Body* bodies = &scene.bodies[static_cast<size_t>(chunk) * chunk_bodies];
    Bounds box{bodies[0].at, bodies[0].at};
    MOTE_UNROLL
    for (int k = 1; k < chunk_bodies; ++k) {
      box = {lower(box.low, bodies[k].at), upper(box.high, bodies[k].at)};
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

/// Turns the sums back into the deck's units and the particles' order.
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
  }
};

}  // namespace mote
