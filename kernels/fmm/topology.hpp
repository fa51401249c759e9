// These operations find the cells' ranges of bodies and children. tree.hpp describes the tree.
#pragma once

#include "kernels/fmm/tree.hpp"
#include "kernels/gravity/gravity_pass.hpp"

namespace mote::fmm {

/// Kinds 2k and 2k + 1 have the kth softening, and the second of them has no mass.
struct Kinds {
  std::span<const int32_t> softening_of_type;
  std::array<float, max_kinds> softening{};
  /// A kind with few bodies has small leaves, or one could span the system and be near everything.
  std::array<int32_t, max_kinds> leaf_size{};
};

/// A key has the kind and 20 bits of each coordinate. A fine key has the next 21, and is made only when a far
/// outlier leaves more than a leaf's bodies with one key.
struct MakeKeys {
  ParticleView particles;
  Kinds kinds;
  Vec3d low;
  double per_extent = 1;
  bool fine = false;
  std::span<const int32_t> order;  ///< Of the bodies to be keyed; empty for the particles' own.
  std::span<uint64_t> keys;
  std::span<int32_t> indices;  ///< Filled in if there is no order.

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const int32_t i = order.empty() ? slot : order[slot];
    const Vec3<uint64_t> place = ((particles.position.load(i) - low) * (per_extent * 0x1p41)).as<uint64_t>();
    uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis)
      key |= spread_bits(fine ? place[axis] & 0x1fffff : place[axis] >> 21) << axis;
    const uint64_t kind = 2 * kinds.softening_of_type[particles.type[i]] + (particles.mass[i] > 0 ? 0 : 1);
    keys[slot] = fine ? key : key | kind << (64 - kind_bits);
    if (order.empty()) indices[slot] = i;
  }
};

/// Packs each body into one record, since the leaves fetch them in another order.
struct ScaleBodies {
  ParticleView particles;
  double per_length = 1, per_mass = 1;
  std::span<Body> bodies;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    bodies[i] = {particles.position.load(i) * per_length, particles.mass[i] * per_mass};
  }
};

/// Finds on how many levels each body is the first of a cell.
struct MarkCells {
  std::span<const uint64_t> keys, fine_keys;
  Kinds kinds;
  int levels = 1;
  std::span<std::uint8_t> ranks;
  /// The bodies' flags are followed by a zero for the scan, and by whether fine keys are needed.
  std::span<uint32_t> starts_leaf;
  int parting_bits = kind_bits;  ///< Bodies whose keys share fewer are in different cells on every level.

  /// Ties are broken by index in the array.
  MOTE_HOST_DEVICE int shared_bits(int32_t i, int32_t j) const {
    if (keys[i] != keys[j]) return leading_zeros(keys[i] ^ keys[j]);
    if (!fine_keys.empty() && fine_keys[i] != fine_keys[j])
      return 64 + leading_zeros(fine_keys[i] ^ fine_keys[j]);
    return 128 + leading_zeros(static_cast<uint64_t>(i ^ j));
  }

  /// How many bodies beyond i, in this direction, share these bits with it.
  MOTE_HOST_DEVICE int64_t reach(int32_t i, int64_t direction, int bits) const {
    const auto shares = [&](int64_t distance) {
      const int64_t j = i + direction * distance;
      return j >= 0 && j < static_cast<int64_t>(keys.size()) &&
             shared_bits(i, static_cast<int32_t>(j)) >= bits;
    };
    int64_t step = 1;
    while (shares(step)) step *= 2;
    int64_t found = step / 2;
    for (step /= 4; step > 0; step /= 2) found += shares(found + step) ? step : 0;
    return found;
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    int rank = levels;
    if (const int bits = i > 0 ? shared_bits(i - 1, i) : 0; bits >= parting_bits) {
      const int64_t size = 2 + reach(i - 1, -1, bits) + reach(i, 1, bits);
      const int64_t leaf_size = kinds.leaf_size[keys[i] >> (64 - kind_bits)];
      for (rank = 0; rank < levels && size > leaf_size << level_bits * rank;) ++rank;
      if (bits >= 128 && size > leaf_bodies) atomic_or(starts_leaf[keys.size() + 1], 1);
    }
    ranks[i] = static_cast<std::uint8_t>(rank);
    starts_leaf[i] = rank > 0 ? 1 : 0;
  }
};

/// The cells above the leaves are numbered by scanning a flag for each leaf on each level.
struct Numbering {
  int levels = 1;
  int32_t leaves = 0;
  std::span<int32_t> first_bodies;  ///< Of each leaf, and then the number of bodies.
  std::span<uint32_t> upper;

  /// Returns the cell of this level that starts with this leaf. The level above the last is the root's.
  MOTE_HOST_DEVICE int32_t cell(int level, int32_t leaf) const {
    return level == 0 ? leaf
                      : leaves + static_cast<int32_t>(upper[static_cast<size_t>(level - 1) * leaves + leaf]);
  }
};

/// Runs over the bodies, and one more.
struct ListLeaves {
  std::span<const std::uint8_t> ranks;
  std::span<const uint32_t> leaves_before;
  Numbering numbering;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const bool is_end = i == static_cast<int32_t>(ranks.size());
    if (!is_end && ranks[i] == 0) return;
    const uint32_t leaf = leaves_before[i];
    numbering.first_bodies[leaf] = i;
    if (is_end) numbering.upper.back() = 0;
    for (int level = 1; level < numbering.levels && !is_end; ++level) {
      numbering.upper[static_cast<size_t>(level - 1) * numbering.leaves + leaf] = ranks[i] > level ? 1 : 0;
    }
  }
};

/// Runs over the levels, the root's included.
struct FindLevelStarts {
  Numbering numbering;
  std::span<int32_t> starts;

  MOTE_HOST_DEVICE void operator()(int32_t level) const { starts[level] = numbering.cell(level, 0); }
};

/// Runs over the leaves, and writes each cell that starts with one.
struct ConnectCells {
  std::span<const std::uint8_t> ranks;
  Numbering numbering;
  std::span<Cell> cells;

  MOTE_HOST_DEVICE void operator()(int32_t leaf) const {
    const int32_t first = numbering.first_bodies[leaf];
    const int highest = leaf == 0 ? numbering.levels : ranks[first] - 1;
    for (int level = 0; level <= highest; ++level) {
      cells[numbering.cell(level, leaf)] = {.first_body = first,
                                            .end_body = numbering.first_bodies[leaf + 1],
                                            .first_child = level > 0 ? numbering.cell(level - 1, leaf) : 0,
                                            .level = static_cast<std::int16_t>(level)};
    }
  }
};

}  // namespace mote::fmm
