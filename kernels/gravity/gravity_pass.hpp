// This direct sum evaluates each pair once. The loops belong to the back ends, and all else is here.
//
// Bodies are put in Morton order and cut into groups of 256, and these into chunks of 32. A group meets
// every chunk from its own onwards, with coordinates taken relative to the group's centre. A far chunk
// needs no more care than that. For a near one, float coordinates are split into two parts so that close
// pairs keep their separation, self-pairs are masked by index, and the spline is applied. A small system is
// not worth sorting, so all its chunks count as near.
#pragma once

#include <variant>

#include "kernels/core/work_share.hpp"
#include "kernels/gravity/softening.hpp"
#include "kernels/math/fixed_point.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// The number of blocks in a CUDA grid sets this limit.
constexpr int32_t max_direct_bodies = 60'000'000;
constexpr int chunk_bodies = 32;
constexpr int group_bodies = 256;
constexpr int chunks_per_group = group_bodies / chunk_bodies;

/// Bodies are scaled by powers of two, so that the system's extent and total mass are near one in any units.
struct alignas(16) Body {
  Vec3d at;
  double mass = 0;
};

/// Puts two zeros after each of the lowest 21 bits.
MOTE_HOST_DEVICE uint64_t spread_bits(uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// The sums are the acceleration's three components and minus the potential.
constexpr int gravity_sums_per_body = 4;

struct GravityScene {
  int32_t count = 0;
  Softening<double> softening;
  double per_mass = 1;
  const Totals* bounds = nullptr;
  Vec3Array<double> position;  ///< This and the masses are in the deck's units.
  const double* mass = nullptr;
  std::span<Bounds> chunk_bounds;  ///< These two are empty if the bodies are not sorted.
  std::span<Bounds> group_bounds;
  FixedPointSums sums;
  WorkShare share;         ///< The ranks take their parts round-robin.
  int32_t processors = 1;  ///< A GPU cuts the work up for this many, which must be the same on every rank.

  MOTE_HOST_DEVICE double per_length() const {
    const Bounds box = Bounds::from(*bounds);
    const double extent = norm(box.high - box.low) + softening.plummer + softening.spline_radius;
    return extent > 0 ? std::ldexp(1.0, -1 - std::ilogb(extent)) : 1;
  }

  template <class Real>
  MOTE_HOST_DEVICE Softening<Real> scaled_softening() const {
    const double scale = per_length();
    return {static_cast<Real>(softening.plummer * scale), static_cast<Real>(softening.spline_radius * scale)};
  }

  /// Whole groups are filled up with massless copies of the last body. `scale` is per_length().
  MOTE_HOST_DEVICE Body body(int32_t slot, double scale) const {
    const int32_t i = slot < count ? slot : count - 1;
    return {position.load(i) * scale, mass[i] * (slot < count ? per_mass : 0)};
  }

  MOTE_HOST_DEVICE size_t sum_index(int32_t body, int component) const {
    return component * (sums.count / gravity_sums_per_body) + body;
  }

  template <bool WithPotential, class Real>
  MOTE_HOST_DEVICE void add(int32_t body, Vec3<Real> acceleration, Real depth) const {
    for (int axis = 0; axis < 3; ++axis) {
      sums.add(sum_index(body, axis), acceleration[axis]);
    }
    if constexpr (WithPotential) sums.add(sum_index(body, 3), depth);
  }
};

/// The position is relative to a group's centre. In float, `rest` is what rounding took from `at`.
template <class Real>
struct LocalBody {
  Vec3<Real> at;
  Real mass;
  Vec3<Real> rest;
};

/// A group's frame gives bodies their local coordinates, and tells near chunks from far ones.
template <class Real>
class GroupFrame {
 public:
  static constexpr bool splits = std::is_same_v<Real, float>;

  MOTE_HOST_DEVICE GroupFrame(const GravityScene& scene, int32_t group, Softening<Real> softening)
      : chunks_(scene.chunk_bounds) {
    const Vec3d first = scene.body(group * group_bodies, scene.per_length()).at;
    group_ = chunks_.empty() ? Bounds{first, first} : scene.group_bounds[group];
    // Beyond a sixteenth of the group's radius, rounding moves a separation by at most 2e-6 of itself.
    const double rounding_range2 = splits ? norm2(group_.high - group_.low) / (32 * 32) : 0;
    const double spline_range2 = square(static_cast<double>(softening.spline_radius));
    near2_ = rounding_range2 > spline_range2 ? rounding_range2 : spline_range2;
  }

  /// Bodies that are not sorted may have any centre.
  MOTE_HOST_DEVICE explicit GroupFrame(Vec3d center) : group_{center, center} {}

  MOTE_HOST_DEVICE bool is_near(int32_t index) const {
    if (chunks_.empty()) return true;
    const Bounds& chunk = chunks_[index];
    return norm2(upper(upper(chunk.low - group_.high, group_.low - chunk.high), {})) <= near2_;
  }

  MOTE_HOST_DEVICE LocalBody<Real> localize(const Body& body) const {
    const Vec3d exact = splits ? body.at - group_.center() : body.at;
    const Vec3<Real> rounded = exact.as<Real>();
    return {rounded, static_cast<Real>(body.mass),
            (exact - rounded.template as<double>()).template as<Real>()};
  }

 private:
  std::span<const Bounds> chunks_;
  Bounds group_;
  double near2_ = 0;
};

enum class Encounter { far, near, near_with_spline };

/// Returns the field between two bodies, and sets d from `own` to `other`. Only a near pair can be unwanted.
template <Encounter Kind, class Real>
MOTE_HOST_DEVICE PointField<Real> field_between(const LocalBody<Real>& own, const LocalBody<Real>& other,
                                                Softening<Real> softening, bool wanted, Vec3<Real>& d) {
  d = other.at - own.at;
  if constexpr (Kind != Encounter::far && GroupFrame<Real>::splits) d += other.rest - own.rest;
  const Real r2 = dot_plus(d, d, softening.floor());
  const PointField<Real> field = Kind == Encounter::near_with_spline ? softening.field(r2) : newton_field(r2);
  if constexpr (Kind == Encounter::far) return field;
  // Two massless bodies may coincide.
  const bool counts = wanted & (own.mass + other.mass > 0);
  return {counts ? field.depth : 0, counts ? field.pull : 0, 0};
}

template <class Real_>
struct GravityPass {
  using Real = Real_;
  GravityScene scene;
  bool with_potential = false;
};

struct AnyGravityPass : std::variant<GravityPass<float>, GravityPass<double>> {
  using variant::variant;
};

}  // namespace mote
