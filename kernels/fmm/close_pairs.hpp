// A float places a body to about 1e-7 of its leaf's radius, which is too coarse for a partner that is much
// closer than that radius. Such a body's near field is summed again in double.
#pragma once

#include "kernels/fmm/tree.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote::fmm {

template <class Real>
struct ClosePairs {
  /// A pair is close within this fraction of a leaf's radius.
  float closeness = 0;
  float mean_mass = 0;

  /// A close partner shows in the near field's acceleration, so most bodies need no search. A partner is
  /// taken to be no lighter than the body: a lighter one counts for little here, and is tested itself.
  MOTE_HOST_DEVICE bool is_suspected(const Tree<Real>& tree, const Cell& leaf, int32_t slot) const {
    const float reach = closeness * leaf.radius;
    if (sizeof(Real) == sizeof(double) || reach <= (tree.is_spline ? leaf.softening / 2 : leaf.softening))
      return false;
    const auto own = static_cast<float>(tree.points[slot].mass);
    const float mass = own > 0 && own < mean_mass ? own : mean_mass;
    const Vec3<float> pull = tree.near_sums[slot].at.template as<float>() * (reach * reach / mass);
    return !(norm2(pull) < 1);
  }

  MOTE_HOST_DEVICE bool has_partner(const Tree<Real>& tree, int32_t leaf, int32_t slot) const {
    const Cell& cell = tree.cells[leaf];
    const Vec3d at = cell.center + tree.points[slot].at.template as<double>();
    bool found = false;
    tree.pool.for_each(tree.interaction_lists[leaf].near, [&](int32_t index) {
      const Cell& source = tree.cells[index];
      const float reach = closeness * std::fmax(cell.radius, source.radius);
      const Vec3<float> own = (at - source.center).as<float>();
      if (found || norm2(own) > square(source.radius + reach)) return;
      for (int32_t j = source.first_body; j < source.end_body; ++j)
        found |= j != slot && norm2(tree.points[j].at.template as<float>() - own) < reach * reach;
    });
    return found;
  }

  /// Sums the near field from the particles' own positions, in the tree's unit of length.
  MOTE_HOST_DEVICE static Point<double> sum_in_double(const Tree<Real>& tree, int32_t leaf, int32_t slot,
                                                      Vec3Array<double> position,
                                                      std::span<const int32_t> order, double per_length) {
    const Vec3d at = position.load(order[slot]);
    Point<double> sum;
    tree.pool.for_each(tree.interaction_lists[leaf].near, [&](int32_t index) {
      const Cell& source = tree.cells[index];
      const auto length = static_cast<double>(tree.softening_between(tree.cells[leaf], source));
      for (int32_t j = source.first_body; j < source.end_body; ++j) {
        if (j == slot) continue;
        const Vec3d apart = (position.load(order[j]) - at) * per_length;
        const PointField<double> field =
            tree.is_spline ? near_field<true>(apart, length) : near_field<false>(apart, length * length);
        const auto mass = static_cast<double>(tree.points[j].mass);
        sum = {scale_add(mass * field.pull, apart, sum.at), sum.mass + mass * field.depth};
      }
    });
    return sum;
  }
};

}  // namespace mote::fmm
