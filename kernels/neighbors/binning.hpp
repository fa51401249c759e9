// These operations put particles in cell order. A replica whose lists are still good keeps its order, its
// images and its reference positions, so its bits do not depend on the replicas beside it.
#pragma once

#include <array>

#include "kernels/math/upper_triangular.hpp"
#include "kernels/neighbors/packed_position.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote {

/// Enumerates the particles of some replicas, in order.
struct ChosenReplicas {
  std::span<const int32_t> replicas;  ///< Empty for all.
  int32_t per_replica = 0;

  MOTE_HOST_DEVICE int32_t particle(int32_t k) const {
    return replicas.empty() ? k : replicas[k / per_replica] * per_replica + k % per_replica;
  }
};

/// Lists are built for points a little ahead of the particles, and hold while each stays within half the skin
/// of its point. A fast particle first closes on its point and only then leaves it, so they last longer.
struct Lead {
  double time = 0;
  double longest = 0;  ///< Less than half the skin.

  MOTE_HOST_DEVICE Vec3d of(const ParticleView& particles, int32_t i) const {
    const Vec3d step = particles.velocity.load(i) * time;
    const double length2 = norm2(step);
    if (length2 <= longest * longest) return step;
    return std::isfinite(length2) ? step * (longest / std::sqrt(length2)) : Vec3d{};
  }
};

struct WrapAndKey {
  ChosenReplicas chosen;
  ParticleView particles;
  std::span<const CellGrid> grids;
  std::span<const uint32_t> stale;
  std::span<const uint64_t> previous_keys;
  int previous_cell_bits;
  int cell_bits;
  std::span<uint64_t> keys;
  std::span<int32_t> indices;
  std::span<Box> built_boxes;
  Lead lead;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t i = chosen.particle(k);
    const int32_t replica = particles.replica_of(i);
    const uint64_t cell = stale[replica] != 0 ? wrapped_cell(i, particles.boxes[replica], grids[replica])
                                              : low_bits(previous_keys[i], previous_cell_bits);
    keys[k] = static_cast<uint64_t>(replica) << cell_bits | cell;
    indices[k] = i;
    if (i == replica * particles.per_replica && stale[replica] != 0)
      built_boxes[replica] = particles.boxes[replica];
  }

  MOTE_HOST_DEVICE uint64_t wrapped_cell(int32_t i, const Box& box, const CellGrid& grid) const {
    const Vec3d position = particles.position.load(i);
    const Vec3d ahead = position + lead.of(particles, i);
    const Vec3i image = box.image_of(ahead);
    if (image != Vec3i{}) {
      particles.position.store(i, position - box.shift(image));
      particles.image.store(i, particles.image.load(i) + image);
    }
    return grid.key_of(grid.cell_of(box.fractional(ahead) - image.as<double>()));
  }
};

struct MarkFresh {
  uint32_t* stale;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const { stale[replica] = 0; }
};

/// Updates the image counts when a box flips to other edges of the same lattice, to keep unwrapped positions.
struct RecountImages {
  Vec3Array<int32_t> image;
  UpperTriangular recount;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    image.store(i, (recount * image.load(i).as<double>()).as<int32_t>());
  }
};

/// Copies several arrays of one word size from the old particle order to the new.
template <class Word>
struct ArrayCopies {
  static constexpr int capacity = 12;
  int count = 0;
  std::array<const Word*, capacity> from{};
  std::array<Word*, capacity> to{};

  MOTE_HOST_DEVICE void copy(int32_t source, int32_t target) const {
    // All loads come before any store, so that they are in flight together.
    std::array<Word, capacity> words{};
    for (int plane = 0; plane < capacity; ++plane) {
      if (plane < count) words[plane] = from[plane][source];
    }
    for (int plane = 0; plane < capacity; ++plane) {
      if (plane < count) to[plane][target] = words[plane];
    }
  }
};

struct Permute {
  std::span<const int32_t> source;  ///< Empty for the identity.
  ChosenReplicas target;
  ArrayCopies<double> reals;
  ArrayCopies<int32_t> integers;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t from = source.empty() ? k : source[k];
    const int32_t to = target.particle(k);
    reals.copy(from, to);
    integers.copy(from, to);
  }
};

template <class Real>
struct RepackPositions {
  ChosenReplicas chosen;
  std::span<const uint64_t> chosen_keys;  ///< Copied into `keys`. Empty if all replicas are chosen.
  std::span<uint64_t> keys;
  ParticleView particles;
  std::span<const CellGrid> grids;
  std::span<const uint32_t> stale;
  std::span<QuantizedPosition> reference;
  std::span<PackedPosition<Real>> packed_positions;
  Lead lead;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t i = chosen.particle(k);
    const int32_t replica = particles.replica_of(i);
    if (!chosen_keys.empty()) keys[i] = chosen_keys[k];
    const Vec3d position = particles.position.load(i);
    const int32_t type = particles.type[i];
    packed_positions[i] = PackedPosition<Real>::make(position, type, grids[replica]);
    if (stale[replica] != 0)
      reference[i] = QuantizedPosition::make(position + lead.of(particles, i), type, grids[replica]);
  }
};

}  // namespace mote
