// A virtual site has no mass. Its parent atoms fix its position, and take the forces on it.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/integrate/strain.hpp"
#include "kernels/math/dual.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

MOTE_HOST_DEVICE Vec3d unit_along(Vec3d v) { return v * (1 / norm(v)); }
MOTE_HOST_DEVICE Vec3<Dual> unit_along(Vec3<Dual> v) {
  const Dual square = v.x * v.x + v.y * v.y + v.z * v.z;
  const double inverse = 1 / std::sqrt(square.value);
  return v * Dual{inverse, -square.slope * inverse * inverse * inverse / 2};
}

/// With a, b and c the vectors from the first parent to the others, and w the values, the offset is:
/// linear: w0 a + w1 b + w2 c. out_of_plane: w0 a + w1 b + w2 a x b. fixed_distance: w3 along the linear one.
/// local_frame: (w6, w7, w8) in axes whose x lies along the linear one, and whose xy plane holds w3 a + w4 b
/// + w5 c.
enum class SiteStyle : int32_t { linear, out_of_plane, fixed_distance, local_frame };

struct SiteRule {
  SiteStyle style = SiteStyle::linear;
  std::array<double, 9> values{};

  template <class T>
  MOTE_HOST_DEVICE Vec3<T> offset(Vec3<T> a, Vec3<T> b, Vec3<T> c) const {
    const auto w = [&](int k) { return T{values[k]}; };
    const Vec3<T> sum = a * w(0) + b * w(1) + (style == SiteStyle::out_of_plane ? cross(a, b) : c) * w(2);
    if (style == SiteStyle::fixed_distance) return unit_along(sum) * w(3);
    if (style != SiteStyle::local_frame) return sum;
    const Vec3<T> x = unit_along(sum);
    const Vec3<T> z = unit_along(cross(x, a * w(3) + b * w(4) + c * w(5)));
    return x * w(6) + cross(z, x) * w(7) + z * w(8);
  }
};

/// A site lies at its first parent plus the offsets of all its constructions, which share that parent. One
/// with fewer than four parents repeats the first.
struct SiteConstruction {
  int32_t site;
  std::array<int32_t, 4> parents;
  int32_t rule;
  bool is_first;  ///< Among those of its site.
};

/// Returns the vectors from the first parent to the others. at(tag) gives a position.
template <class At>
MOTE_HOST_DEVICE std::array<Vec3d, 3> arms_of(const SiteConstruction& construction, const Box& box,
                                              const At& at) {
  const Vec3d first = at(construction.parents[0]);
  return {box.shortest(at(construction.parents[1]) - first),
          box.shortest(at(construction.parents[2]) - first),
          box.shortest(at(construction.parents[3]) - first)};
}

/// Puts each site where its parents have it, once they have moved.
template <class Real>
struct PlaceSites {
  AbortFlag abort_flag;
  ParticleView particles;
  ByTag<SiteConstruction> of_site;
  TagIndex index_of_tag;
  const SiteRule* rules;
  const BoxStep* box_steps;
  DisplacementTest<Real> lists;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const std::span<const SiteConstruction> constructions = of_site.of(particles.entry[i]);
    if (constructions.empty()) return;
    const PartnerPositions partners_at = partners_of(i, particles, index_of_tag);
    const Box& box = partners_at.box;
    Vec3d at = partners_at.of(constructions[0].parents[0]);
    for (const SiteConstruction& construction : constructions) {
      const auto arms = arms_of(construction, box, [&](int32_t tag) { return partners_at.of(tag); });
      at += rules[construction.rule].offset(arms[0], arms[1], arms[2]);
    }
    const int32_t replica = particles.replica_of(i);
    if (!std::isfinite(norm2(at))) return report_blow_up(abort_flag, particles, i, replica);
    // The site was wrapped into the box by itself, and stays in that image.
    at -= box.shift(box.nearest_image(at - particles.position.load(i)));
    place(abort_flag, particles, lists, box_steps[replica], i, at);
  }
};

/// Gives each parent its share of its sites' forces. The virial changes unless the construction is linear.
template <class Real>
struct SpreadSiteForces {
  ByTag<SiteConstruction> of_parent;
  TagIndex index_of_tag;
  const SiteRule* rules;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const ParticleView& particles = output.particles;
    if (particles.is_site(i)) return;
    const int32_t tag = particles.entry[i];
    const PartnerPositions partners_at = partners_of(i, particles, index_of_tag);
    Vec3d force;
    EnergyVirial<double> energy_virial;
    for (const SiteConstruction& construction : of_parent.of(tag)) {
      const int32_t site = partners_at.index_of(construction.site);
      const Vec3d on_site = particles.acceleration.load(site) * (site_mass / output.acceleration_unit);
      const Vec3d own = share_of(construction, tag, partners_at, on_site);
      force += own;
      energy_virial.add_virial(
          partners_at.box.shortest(particles.position.load(i) - particles.position.load(site)), own);
    }
    output.store(i, force.as<Real>(), energy_virial.as<Real>());
  }

  MOTE_HOST_DEVICE Vec3d share_of(const SiteConstruction& construction, int32_t tag,
                                  const PartnerPositions& partners_at, Vec3d on_site) const {
    const SiteRule& rule = rules[construction.rule];
    const double is_origin = construction.parents[0] == tag ? 1 : 0;
    // These are the rates at which the three arms change as this parent moves.
    Vec3d rates;
    for (int arm = 0; arm < 3; ++arm) rates[arm] = (construction.parents[arm + 1] == tag ? 1 : 0) - is_origin;
    Vec3d share = on_site * (construction.is_first ? is_origin : 0);
    if (rule.style == SiteStyle::linear)
      return share + on_site * dot(rates, {rule.values[0], rule.values[1], rule.values[2]});
    const auto arms =
        arms_of(construction, partners_at.box, [&](int32_t other) { return partners_at.of(other); });
    MOTE_ROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const auto moving = [&](Vec3d arm, double rate) {
        return Vec3<Dual>{
            {arm.x, axis == 0 ? rate : 0}, {arm.y, axis == 1 ? rate : 0}, {arm.z, axis == 2 ? rate : 0}};
      };
      const Vec3<Dual> offset =
          rule.offset(moving(arms[0], rates.x), moving(arms[1], rates.y), moving(arms[2], rates.z));
      share[axis] += dot(on_site, {offset.x.slope, offset.y.slope, offset.z.slope});
    }
    return share;
  }
};

/// Follows SpreadSiteForces, once every parent has read its sites.
template <class Real>
struct ClearSiteForces {
  ParticleView particles;
  std::span<EnergyVirial<Real>> energy_virials;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!particles.is_site(i)) return;
    particles.acceleration.store(i, {});
    if (!energy_virials.empty()) energy_virials[i] = {};
  }
};

}  // namespace mote
