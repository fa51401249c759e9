// These operations measure the error of periodic gravity, on the bodies whose indices a stride divides.
#pragma once

#include "kernels/periodic/tree.hpp"

namespace mote::periodic {

/// Runs over the bodies in the tree's order.
template <class Real>
struct PickFields {
  Tree<Real> tree;
  std::span<const int32_t> order;
  int32_t stride = 1;
  bool is_walked = false;  ///< Otherwise the fields are still the mesh's.
  std::span<Vec3d> sample;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (order[slot] % stride != 0) return;
    sample[order[slot] / stride] =
        (is_walked ? tree.fields[slot].force : tree.mesh_field(slot).pull).template as<double>();
  }
};

/// Sums the short-range pull on one body of the sample pair by pair, in double, from the particles' own
/// positions. Each element takes one of `shares` interleaved sets of groups, which must all have been
/// planned.
struct SumSampleNearby {
  ParticleView particles;
  std::span<const int32_t> order;
  std::span<const Group> groups;
  Vec3d size, spacing;  ///< Of the box and the mesh, in the tree's lengths.
  double per_length = 1, per_mass = 1;
  std::span<const double> softening_of_type;
  double softening_factor = 1;
  bool is_spline = false;
  Screening<double> screening;
  double reach = 0;  ///< Plummer's softening is felt beyond the cutoff.
  int32_t stride = 1, shares = 1;
  std::span<Vec3d> sums;

  MOTE_HOST_DEVICE double pull_between(int32_t i, int32_t j, double r2) const {
    const double length = softening_factor * std::fmax(softening_of_type[particles.type[i]],
                                                       softening_of_type[particles.type[j]]);
    const Softening<double> softening{is_spline ? 0 : length, is_spline ? length : 0};
    return softening.field(r2 + softening.floor()).pull -
           (r2 < screening.cutoff2 ? screening.at(r2).force_over_r : newton_field(r2).pull);
  }

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const int32_t i = element / shares * stride;
    const Vec3d own = particles.position.load(i);
    const Vec3d per_edge = reciprocals(size);
    const auto count = static_cast<int32_t>(groups.size());
    Vec3d sum;
    for (int32_t index = element % shares; index < count; index += shares) {
      const Group group = groups[index];
      const Vec3d middle = scaled(group.origin.as<double>(), spacing) + group.center.as<double>();
      const Vec3f offset = nearest_image(own * per_length - middle, size, per_edge).as<float>();
      if (static_cast<double>(group.gap2(group.center + offset)) > square(reach)) continue;
      const int32_t end = index + 1 < count ? groups[index + 1].first_body : particles.count();
      for (int32_t slot = group.first_body; slot < end; ++slot) {
        const int32_t j = order[slot];
        const Vec3d apart = nearest_image((particles.position.load(j) - own) * per_length, size, per_edge);
        if (norm2(apart) > 0)
          sum = scale_add(particles.mass[j] * per_mass * pull_between(i, j, norm2(apart)), apart, sum);
      }
    }
    sums[element] = sum;
  }
};

}  // namespace mote::periodic
