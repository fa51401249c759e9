// Adaptive common-neighbour analysis (Stukowski 2012): each atom's cutoff comes from its nearest neighbours.
#pragma once

#include "kernels/observe/cell_list.hpp"
#include "kernels/observe/local_structure.hpp"

namespace mote {

/// A shell holds an atom's nearest neighbours, nearest first.
class NeighborShell {
 public:
  static constexpr int capacity = 14;

  MOTE_HOST_DEVICE bool is_full() const { return count_ == capacity; }

  MOTE_HOST_DEVICE void offer(Vec3f offset, float distance2) {
    if (is_full() && distance2 >= distances2_[capacity - 1]) return;
    int place = is_full() ? capacity - 1 : count_++;
    for (; place > 0 && distances2_[place - 1] > distance2; --place) {
      offsets_[place] = offsets_[place - 1];
      distances2_[place] = distances2_[place - 1];
    }
    offsets_[place] = offset;
    distances2_[place] = distance2;
  }

  MOTE_HOST_DEVICE LocalStructure structure() const {
    if (count_ < 12) return LocalStructure::other;
    const Census close = census(12, sum_of_distances(0, 12) / 12);
    if (close.n421 == 12) return LocalStructure::fcc;
    if (close.n421 == 6 && close.n422 == 6) return LocalStructure::hcp;
    if (close.n555 == 12) return LocalStructure::icosahedral;
    if (!is_full()) return LocalStructure::other;
    constexpr float edge_per_half_diagonal = 1.1547005F;
    const Census cubic =
        census(14, (edge_per_half_diagonal * sum_of_distances(0, 8) + sum_of_distances(8, 14)) / 14);
    return cubic.n444 == 6 && cubic.n666 == 8 ? LocalStructure::bcc : LocalStructure::other;
  }

 private:
  /// Each neighbour has a bit for each other neighbour that it is bonded to.
  using Bonds = std::array<uint32_t, capacity>;

  /// How many neighbours have each signature.
  struct Census {
    int n421 = 0, n422 = 0, n444 = 0, n555 = 0, n666 = 0;
  };

  MOTE_HOST_DEVICE static int bits_in(uint32_t mask) {
#ifdef __CUDA_ARCH__
    return __popc(mask);
#else
    return std::popcount(mask);
#endif
  }
  MOTE_HOST_DEVICE static int lowest_bit(uint32_t mask) { return bits_in(~mask & (mask - 1)); }

  /// The three digits count the common neighbours, the bonds among them, and the longest chain of bonds.
  MOTE_HOST_DEVICE static int signature(const Bonds& bonds, uint32_t common) {
    if (bits_in(common) < 4 || bits_in(common) > 6) return 0;
    int total = 0;
    int longest = 0;
    for (uint32_t unseen = common; unseen != 0;) {
      int ends = 0;
      for (uint32_t front = 1U << lowest_bit(unseen); front != 0;) {
        const int atom = lowest_bit(front);
        unseen &= ~(1U << atom);
        front = (front | bonds[atom]) & unseen;
        ends += bits_in(bonds[atom] & common);
      }
      total += ends / 2;
      longest = ends / 2 > longest ? ends / 2 : longest;
    }
    return total > 9 ? 0 : 100 * bits_in(common) + 10 * total + longest;
  }

  MOTE_HOST_DEVICE float sum_of_distances(int first, int end) const {
    float sum = 0;
    for (int k = first; k < end; ++k) sum += std::sqrt(distances2_[k]);
    return sum;
  }

  MOTE_HOST_DEVICE Census census(int neighbors, float scale) const {
    constexpr float midway_to_next_shell = 1.2071068F;  // (1 + sqrt 2) / 2
    const float cutoff2 = square(midway_to_next_shell * scale);
    Bonds bonds{};
    for (int a = 1; a < neighbors; ++a) {
      for (int b = 0; b < a; ++b) {
        if (norm2(offsets_[a] - offsets_[b]) > cutoff2) continue;
        bonds[a] |= 1U << b;
        bonds[b] |= 1U << a;
      }
    }
    Census found;
    for (int a = 0; a < neighbors; ++a) {
      const int digits = signature(bonds, bonds[a]);
      found.n421 += static_cast<int>(digits == 421);
      found.n422 += static_cast<int>(digits == 422);
      found.n444 += static_cast<int>(digits == 444);
      found.n555 += static_cast<int>(digits == 555);
      found.n666 += static_cast<int>(digits == 666);
    }
    return found;
  }

  Vec3f offsets_[capacity];
  float distances2_[capacity] = {};
  int count_ = 0;
};

struct ClassifyPoints {
  CellListView list;
  double range = 0;         ///< Enough for most atoms. The others look two, then four times as far.
  std::span<double> codes;  ///< By tag.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!list.points[i].is_center()) return;
    NeighborShell shell;
    for (int factor = 1; factor <= 4 && !shell.is_full(); factor *= 2) {
      shell = NeighborShell();
      list.for_each_near(i, factor * range, 0, [&](int32_t /*j*/, Vec3d offset, double distance2) {
        shell.offer(offset.as<float>(), static_cast<float>(distance2));
      });
    }
    codes[list.points[i].tag] = static_cast<int>(shell.structure());
  }
};

/// Counts the members with each structure. It runs over tags.
struct CountStructures {
  using Rule = Summed;
  Members members;
  std::span<const double> codes;

  MOTE_HOST_DEVICE Totals operator()(int32_t tag) const {
    Totals counts{};
    if (members.slot(tag) >= 0) counts[static_cast<size_t>(codes[tag])] = 1;
    return counts;
  }
};

}  // namespace mote
