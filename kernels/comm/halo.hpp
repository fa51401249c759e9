// These operations divide a system among ranks. Each rank owns the cells of one range of keys, and holds
// after its own particles the ghosts: copies, at their true positions, of those in the cells nearby.
#pragma once

#include <cstring>

#include "kernels/neighbors/cell_grid.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

MOTE_HOST_DEVICE void copy_words(uint32_t* to, const uint32_t* from, int32_t words) {
#ifdef __CUDA_ARCH__
  for (int32_t word = 0; word < words; ++word) to[word] = from[word];
#else
  // The arrays hold other types, which only memcpy may read. With a constant size it is one instruction.
  if (words == 1) {
    std::memcpy(to, from, sizeof(uint32_t));
  } else if (words == 2) {
    std::memcpy(to, from, 2 * sizeof(uint32_t));
  } else if (words == 4) {
    std::memcpy(to, from, 4 * sizeof(uint32_t));
  } else {
    std::memcpy(to, from, words * sizeof(uint32_t));
  }
#endif
}

/// These per-particle arrays are sent together, as one record of 32-bit words for each particle.
struct FieldList {
  struct Array {
    std::byte* data;
    int32_t words;

    MOTE_HOST_DEVICE uint32_t* at(int32_t i) const {
      return reinterpret_cast<uint32_t*>(data) + static_cast<size_t>(i) * words;
    }
  };
  static constexpr int capacity = 18;
  std::array<Array, capacity> arrays{};
  int count = 0;
  int32_t words = 0;

  FieldList& add(Array array) {
    arrays.at(count++) = array;
    words += array.words;
    return *this;
  }
  template <class T>
  FieldList& add(T* values) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0);
    return add({reinterpret_cast<std::byte*>(values), sizeof(T) / sizeof(uint32_t)});
  }
  template <class T>
  FieldList& add(std::span<T> values) {
    return add(values.data());
  }
  template <class T>
  FieldList& add(Vec3Array<T> vectors) {
    for (size_t axis = 0; axis < 3; ++axis) add(vectors.data + axis * vectors.stride);
    return *this;
  }

  MOTE_HOST_DEVICE void pack(int32_t i, uint32_t* records, int32_t record) const {
    uint32_t* next = records + static_cast<size_t>(record) * words;
    for (int k = 0, end = count; k < end; ++k) {
      const Array array = arrays[k];
      copy_words(next, array.at(i), array.words);
      next += array.words;
    }
  }

  MOTE_HOST_DEVICE void unpack(const uint32_t* records, int32_t record, int32_t i) const {
    const uint32_t* next = records + static_cast<size_t>(record) * words;
    for (int k = 0, end = count; k < end; ++k) {
      const Array array = arrays[k];
      copy_words(array.at(i), next, array.words);
      next += array.words;
    }
  }
};

struct PackRecords {
  FieldList field_list;
  const int32_t* particles;  ///< Null for the identity.
  uint32_t* records;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    field_list.pack(particles != nullptr ? particles[k] : k, records, k);
  }
};

struct UnpackRecords {
  FieldList field_list;
  const uint32_t* records;
  int32_t first_particle;

  MOTE_HOST_DEVICE void operator()(int32_t k) const { field_list.unpack(records, k, first_particle + k); }
};

/// Adds to each particle what has been scattered onto its ghosts. It runs over the records' words.
struct AddGhostSums {
  const uint64_t* records;
  const int32_t* particles;
  int32_t words;
  uint64_t* sums;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    if (records[k] != 0)
      atomic_add(sums[static_cast<size_t>(particles[k / words]) * words + k % words], records[k]);
  }
};

/// Lists the keys that a rank will own, in the order of the ranks that they come from. The source of a
/// particle that stays is its index, and that of an arrival is the complement of its record's index. A record
/// begins with its key.
struct ListSources {
  std::span<const uint64_t> staying_keys;
  const int32_t* staying;
  const uint32_t* records;
  int32_t record_words, records_from_below;
  uint64_t* keys;
  int32_t* sources;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const auto count = static_cast<int32_t>(staying_keys.size());
    const int32_t own = k - records_from_below;
    if (own >= 0 && own < count) {
      keys[k] = staying_keys[own];
      sources[k] = staying[own];
      return;
    }
    const int32_t record = own < 0 ? k : k - count;
    std::memcpy(keys + k, records + static_cast<size_t>(record) * record_words, sizeof(uint64_t));
    sources[k] = ~record;
  }
};

/// Fills one set of arrays from another of the same shapes, and from the records that have arrived.
struct CopyFromSources {
  FieldList from, to;
  const uint32_t* records;
  const int32_t* sources;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t source = sources[i];
    if (source < 0) return to.unpack(records, ~source, i);
    for (int k = 0, end = to.count; k < end; ++k)
      copy_words(to.arrays[k].at(i), from.arrays[k].at(source), to.arrays[k].words);
  }
};

struct CountUp {
  int32_t* indices;

  MOTE_HOST_DEVICE void operator()(int32_t k) const { indices[k] = k; }
};

struct KeyByTag {
  const int32_t* tags;
  uint64_t* keys;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { keys[i] = tags[i]; }
};

/// Counts the sorted keys below each bound.
struct CountKeysBelow {
  std::span<const uint64_t> keys;
  const uint64_t* bounds;
  uint32_t* counts;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    counts[k] = first_not_below(keys, bounds[k], 0, static_cast<int32_t>(keys.size()));
  }
};

/// Finds the ranks that need each particle as a ghost. Over every particle and one more, it first counts
/// them, and after a scan lists them. The first particle of a cell does the work for all.
struct FindReaders {
  std::span<const uint64_t> keys;
  CellGrid grid;
  Vec3<Boundary> boundary;
  Vec3i reach;
  std::span<const uint64_t> cuts;  ///< The first key of each rank but the first.
  int32_t rank;
  std::span<const uint8_t>
      is_held_by_all;  ///< By entry, or else empty. Every rank reads such a particle's cell.
  const int32_t* entries;
  uint32_t* offsets;
  uint64_t* readers = nullptr;  ///< Null when counting.
  int32_t* particles = nullptr;

  static constexpr int32_t none = std::numeric_limits<int32_t>::max();

  MOTE_HOST_DEVICE int32_t owner_of(Vec3i cell) const {
    return first_not_below(cuts, grid.key_of(cell) + 1, 0, static_cast<int32_t>(cuts.size()));
  }

  MOTE_HOST_DEVICE int32_t next_rank(int32_t last) const {
    const int32_t next = last + 1 == rank ? rank + 1 : last + 1;
    return next <= static_cast<int32_t>(cuts.size()) ? next : none;
  }

  MOTE_HOST_DEVICE bool is_near_face(Vec3i home) const {
    bool is_near = false;
    for (int axis = 0; axis < 3; ++axis)
      is_near |= boundary[axis] == Boundary::periodic &&
                 (home[axis] < reach[axis] || home[axis] + reach[axis] >= grid.count[axis]);
    return is_near;
  }

  /// Returns the lowest other rank above `last` that owns a cell within reach.
  MOTE_HOST_DEVICE int32_t next_reader(Vec3i home, int32_t last) const {
    // A lone rank is its own neighbour, across the periodic faces.
    if (cuts.empty()) return last < 0 && is_near_face(home) ? rank : none;
    Vec3i low = home - reach;
    Vec3i high = home + reach;
    bool wraps = false;
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t count = grid.count[axis];
      if (boundary[axis] != Boundary::periodic) {
        low[axis] = std::max(low[axis], 0);
        high[axis] = std::min(high[axis], count - 1);
      } else if (2 * reach[axis] >= count) {
        low[axis] = 0;
        high[axis] = count - 1;
      }
      wraps |= low[axis] < 0 || high[axis] >= count;
    }
    // A key rises with each coordinate.
    if (!wraps && owner_of(low) == rank && owner_of(high) == rank) return none;
    const auto wrapped = [&](int32_t index, int axis) {
      return index < 0                  ? index + grid.count[axis]
             : index < grid.count[axis] ? index
                                        : index - grid.count[axis];
    };
    int32_t next = none;
    for (int32_t z = low.z; z <= high.z; ++z) {
      for (int32_t y = low.y; y <= high.y; ++y) {
        for (int32_t x = low.x; x <= high.x; ++x) {
          const int32_t owner = owner_of({wrapped(x, 0), wrapped(y, 1), wrapped(z, 2)});
          if (owner > last && owner != rank) next = std::min(next, owner);
        }
      }
    }
    return next;
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const auto count = static_cast<int32_t>(keys.size());
    const bool counts = readers == nullptr;
    if (counts) offsets[i] = 0;
    if (i == count || (i > 0 && keys[i - 1] == keys[i]) || (!counts && offsets[i + 1] == offsets[i])) return;
    int32_t end = i + 1;
    while (end < count && keys[end] == keys[i]) ++end;
    const Vec3i home = grid.cell_at(keys[i]);
    bool is_for_all = false;
    for (int32_t member = i; member < end && !is_held_by_all.empty(); ++member)
      is_for_all |= is_held_by_all[entries[member]] != 0;
    const auto after = [&](int32_t last) { return is_for_all ? next_rank(last) : next_reader(home, last); };
    uint32_t place = offsets[i];
    for (int32_t reader = after(-1); reader != none; reader = after(reader)) {
      for (int32_t member = i; member < end; ++member, ++place) {
        if (counts) continue;
        readers[place] = reader;
        particles[place] = member;
      }
    }
    if (counts) offsets[i] = place;
  }
};

/// Checks whether any of a rank's own particles is bonded to one that the rank does not hold.
struct FindMissingPartners {
  ByTag<int32_t> partners;
  ParticleView particles;
  TagIndex index_of_tag;
  uint32_t* is_missing;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const PartnerPositions partners_at = partners_of(i, particles, index_of_tag);
    for (const int32_t partner : partners.of(particles.entry[i])) {
      if (partners_at.index_of(partner) < 0) atomic_or(*is_missing, 1);
    }
  }
};

}  // namespace mote
