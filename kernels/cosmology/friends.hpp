// Friends-of-friends groups in a periodic box (Davis et al. 1985). Bodies are sorted into cells so small that
// all in one are friends, so even a dense core takes a time in proportion to its bodies. Links join sets in
// any order, and the sets do not depend on it.
#pragma once

#include "kernels/neighbors/cell_grid.hpp"
#include "kernels/particles/particle_view.hpp"
#include "kernels/periodic/images.hpp"

namespace mote {

/// These are sets of places in the sorted order.
struct FriendSets {
  std::span<int32_t> parents;  ///< One more than an earlier member, or zero for the first.

  MOTE_HOST_DEVICE int32_t root(int32_t slot) const {
    for (int32_t parent = atomic_load(parents[slot]); parent != 0; parent = atomic_load(parents[slot])) {
      const int32_t beyond = atomic_load(parents[parent - 1]);
      if (beyond != 0) atomic_min(parents[slot], beyond);
      slot = (beyond != 0 ? beyond : parent) - 1;
    }
    return slot;
  }

  MOTE_HOST_DEVICE void join(int32_t one, int32_t other) const {
    for (one = root(one), other = root(other); one != other;) {
      const int32_t later = one < other ? other : one;
      const int32_t earlier = one + (other - later);
      if (atomic_claim(parents[later], earlier + 1)) return;
      // A plain load could keep giving what a cache has.
      one = root(atomic_fetch_add(parents[later], 0) - 1);
      other = root(earlier);
    }
  }
};

struct FriendGrid {
  Vec3i cells;
  Vec3d size, per_edge;

  MOTE_HOST_DEVICE uint64_t key_of(Vec3i cell) const {
    return (static_cast<uint64_t>(cell.z) * cells.y + cell.y) * cells.x + cell.x;
  }
  /// Massless bodies get this key, and are in no group.
  MOTE_HOST_DEVICE uint64_t end_key() const { return key_of({0, 0, cells.z}); }
};

struct KeyByCell {
  ParticleView particles;
  FriendGrid grid;
  std::span<uint64_t> keys;
  std::span<int32_t> indices;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    keys[i] = particles.mass[i] > 0
                  ? grid.key_of(cell_among(scaled(particles.position.load(i), grid.per_edge), grid.cells))
                  : grid.end_key();
    indices[i] = i;
  }
};

/// Each body looks at the half of the cells around it that come later.
struct LinkFriends {
  ParticleView particles;
  FriendGrid grid;
  Vec3i reach;  ///< In cells, and at most half of them.
  double length2 = 0;
  std::span<const uint64_t> keys;
  std::span<const int32_t> order;
  FriendSets sets;

  MOTE_HOST_DEVICE void link_to_cells(int32_t slot, Vec3d own, uint64_t first_key, uint64_t end_key) const {
    const auto count = static_cast<int32_t>(keys.size());
    for (int32_t next = first_not_below(keys, first_key, 0, count), end = 0;
         next < count && keys[next] < end_key; next = end) {
      const bool is_alone = next + 1 == count || keys[next + 1] != keys[next];
      end = is_alone ? next + 1 : first_not_below(keys, keys[next] + 1, next, count);
      if (!is_alone && sets.root(next) == sets.root(slot)) continue;
      for (int32_t other = next; other < end; ++other) {
        const Vec3d apart = particles.position.load(order[other]) - own;
        if (norm2(nearest_image(apart, grid.size, grid.per_edge)) > length2) continue;
        sets.join(slot, other);
        break;
      }
    }
  }

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (keys[slot] == grid.end_key()) return;
    if (slot > 0 && keys[slot - 1] == keys[slot]) sets.join(slot, slot - 1);
    const Vec3d own = particles.position.load(order[slot]);
    const Vec3i cells = grid.cells;
    const Vec3i home = cell_among(scaled(own, grid.per_edge), cells);
    for (int32_t z = 0; z <= reach.z; ++z) {
      for (int32_t y = z == 0 ? 0 : -reach.y; y <= reach.y; ++y) {
        const uint64_t row = grid.key_of({0, (home.y + y + cells.y) % cells.y, (home.z + z) % cells.z});
        const int32_t first = home.x + (y == 0 && z == 0 ? 1 : -reach.x);
        const int32_t end = home.x + reach.x + 1;
        link_to_cells(slot, own, row + (first > 0 ? first : 0), row + (end < cells.x ? end : cells.x));
        if (first < 0) link_to_cells(slot, own, row + (first + cells.x), row + cells.x);
        if (end > cells.x) link_to_cells(slot, own, row, row + (end - cells.x));
      }
    }
  }
};

/// Keys each body by the first place of its set, so that a stable sort puts each set together.
struct KeyBySet {
  FriendSets sets;
  std::span<uint64_t> keys;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const { keys[slot] = sets.root(slot); }
};

struct Halo {
  int32_t first_place = 0, members = 0;
  int32_t first_tag = 0;  ///< The lowest of its members'.
  double mass = 0;
  Vec3d center, velocity;
  double dispersion2 = 0;  ///< Along one axis.
};

/// Runs over the bodies in the order of their sets. It counts the large sets, and lists as many as fit.
struct ListHaloes {
  ParticleView particles;
  FriendGrid grid;
  std::span<const uint64_t> keys;
  std::span<const int32_t> order;
  int32_t least_members = 2;
  std::span<Halo> haloes;
  int32_t* count = nullptr;

  /// A filament may be longer than half the box, so its members' images are those nearest to this point.
  MOTE_HOST_DEVICE Vec3d circular_mean(std::span<const int32_t> members) const {
    Vec3<Vec3f> sums;
    for (const int32_t i : members) {
      const Vec3f edges = scaled(particles.position.load(i), grid.per_edge).as<float>();
      sums = sums + Vec3<Vec3f>{on_unit_circle(2 * edges.x), on_unit_circle(2 * edges.y),
                                on_unit_circle(2 * edges.z)};
    }
    const Vec3f angles{std::atan2(sums.x.y, sums.x.x), std::atan2(sums.y.y, sums.y.x),
                       std::atan2(sums.z.y, sums.z.x)};
    return scaled(angles.as<double>(), grid.size) * (0.5 / half_turn);
  }

  MOTE_HOST_DEVICE void operator()(int32_t first) const {
    const size_t least_last = static_cast<size_t>(first) + least_members - 1;
    if ((first > 0 && keys[first - 1] == keys[first]) || least_last >= keys.size() ||
        keys[least_last] != keys[first])
      return;
    const int32_t place = atomic_fetch_add(*count, 1);
    if (place >= static_cast<int32_t>(haloes.size())) return;
    const int32_t end = first_not_below(keys, keys[first] + 1, first, particles.count());
    Halo halo{first, end - first, particles.tag[order[first]]};
    const Vec3d origin = circular_mean(order.subspan(first, halo.members));
    double squares = 0;
    for (const int32_t i : order.subspan(first, halo.members)) {
      const double mass = particles.mass[i];
      const Vec3d velocity = particles.velocity.load(i);
      halo.first_tag = particles.tag[i] < halo.first_tag ? particles.tag[i] : halo.first_tag;
      halo.mass += mass;
      halo.center += nearest_image(particles.position.load(i) - origin, grid.size, grid.per_edge) * mass;
      halo.velocity += velocity * mass;
      squares += mass * norm2(velocity);
    }
    halo.center = origin + halo.center * (1 / halo.mass);
    halo.velocity = halo.velocity * (1 / halo.mass);
    halo.dispersion2 = std::fmax(squares / halo.mass - norm2(halo.velocity), 0.0) / 3;
    haloes[place] = halo;
  }
};

}  // namespace mote
