#pragma once

#include <span>

#include "kernels/math/box.hpp"

namespace mote {

/// Accelerations are stored in place of forces, so on a device a virtual site has this mass. It is too small
/// to show in any sum, and as a power of two it gives the force back exactly.
inline constexpr double site_mass = 0x1p-100;

/// A Field says how one of ParticleView's arrays is treated.
struct Field {
  /// A step changes a `moving` array, and leaves a `constant` one. A `derived` one is computed again after a
  /// sort.
  enum class Role { moving, constant, derived };

  MOTE_HOST_DEVICE Field(const char* given, Role role)
      : name(given), travels(role != Role::derived), changes(role != Role::constant) {}

  const char* name;
  bool travels;  ///< It follows its particle through sorts, swaps and halos, and is in checkpoints.
  bool changes;  ///< Output needs a copy of it.
};

/// The device's particle arrays. Replicas are equally large and lie one after another; inside each the
/// order changes with every sort, and `tag` says which particle is which. One of several ranks holds its own
/// particles of a single replica, and then its ghosts.
struct ParticleView {
  Vec3Array<double> position;  ///< A list build wraps each particle's reference point into the box.
  Vec3Array<double> velocity;
  Vec3Array<double> acceleration;  ///< Stored in place of the force, so that a body may be massless.
  Vec3Array<int32_t> image;
  std::span<double> mass;
  std::span<int32_t> type;
  std::span<int32_t> tag;
  std::span<const Box> boxes;  ///< One per replica.
  int32_t per_replica = 0;     ///< On all ranks together.
  int32_t ghosts = 0;
  bool is_divided = false;
  /// Gives each particle's entry in the molecule templates. On a single rank that is its tag.
  const int32_t* entry = nullptr;

  MOTE_HOST_DEVICE int32_t held() const { return static_cast<int32_t>(tag.size()); }
  MOTE_HOST_DEVICE int32_t count() const { return held() - ghosts; }
  MOTE_HOST_DEVICE bool owns(int32_t i) const { return i >= 0 && i < count(); }
  MOTE_HOST_DEVICE bool is_site(int32_t i) const { return mass[i] == site_mass; }
  MOTE_HOST_DEVICE int32_t replica_of(int32_t i) const { return boxes.size() == 1 ? 0 : i / per_replica; }
  /// Indexes extra per-particle data, which stay in tag order on one rank, and migrate on several.
  MOTE_HOST_DEVICE int32_t data_index_of(int32_t i) const {
    return is_divided ? i : replica_of(i) * per_replica + tag[i];
  }

  /// Allocation, sorting, swapping, halos, views, frames and checkpoints all work from this one table.
  template <class Visit>
  MOTE_HOST_DEVICE static void for_each_field(const Visit& visit) {
    visit(&ParticleView::position, Field("position", Field::Role::moving));
    visit(&ParticleView::velocity, Field("velocity", Field::Role::moving));
    visit(&ParticleView::acceleration, Field("acceleration", Field::Role::derived));
    visit(&ParticleView::image, Field("image", Field::Role::moving));
    visit(&ParticleView::mass, Field("mass", Field::Role::constant));
    visit(&ParticleView::type, Field("type", Field::Role::constant));
    visit(&ParticleView::tag, Field("tag", Field::Role::constant));
  }

  /// Returns a view of one replica, as if it were the only one.
  MOTE_HOST_DEVICE ParticleView only(int32_t replica) const {
    const int32_t first = replica * per_replica;
    ParticleView one{.boxes = boxes.subspan(replica, 1), .per_replica = per_replica, .entry = entry + first};
    for_each_field([&](auto array, Field /*field*/) { one.*array = replica_from(this->*array, first); });
    return one;
  }

 private:
  template <class T>
  MOTE_HOST_DEVICE Vec3Array<T> replica_from(Vec3Array<T> array, int32_t first) const {
    return array.from(first);
  }
  template <class T>
  MOTE_HOST_DEVICE std::span<T> replica_from(std::span<T> array, int32_t first) const {
    return array.subspan(first, per_replica);
  }
};

/// Holds one particle's part of a term's energy and virial (xx, yy, zz, xy, xz, yz).
template <class Real>
struct EnergyVirial {
  Real energy = 0;
  Vec3<Real> diagonal;
  Vec3<Real> off_diagonal;

  template <class Other>
  MOTE_HOST_DEVICE EnergyVirial<Other> as() const {
    return {static_cast<Other>(energy), diagonal.template as<Other>(), off_diagonal.template as<Other>()};
  }

  MOTE_HOST_DEVICE EnergyVirial operator*(Real factor) const {
    return {energy * factor, diagonal * factor, off_diagonal * factor};
  }

  MOTE_HOST_DEVICE void operator+=(const EnergyVirial& other) {
    energy += other.energy;
    diagonal += other.diagonal;
    off_diagonal += other.off_diagonal;
  }

  /// Adds r (x) f to the virial.
  MOTE_HOST_DEVICE void add_virial(Vec3<Real> r, Vec3<Real> f) {
    diagonal = {std::fma(r.x, f.x, diagonal.x), std::fma(r.y, f.y, diagonal.y),
                std::fma(r.z, f.z, diagonal.z)};
    off_diagonal = {std::fma(r.x, f.y, off_diagonal.x), std::fma(r.x, f.z, off_diagonal.y),
                    std::fma(r.y, f.z, off_diagonal.z)};
  }
};

}  // namespace mote
