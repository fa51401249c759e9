#include "sim/forces/gravity/periodic_plan.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/forces/electrostatics/ewald_plan.hpp"

namespace mote {
namespace {

// With a cell of a quarter of the box, these two leave a group's sources within half of it.
constexpr double longest_cutoff_share = 0.3;
constexpr double least_mesh_size = 32;
/// A tighter accuracy may need a cutoff of more points than so small a mesh allows.
constexpr double tightest_for_least_mesh = 5e-4;

}  // namespace

PeriodicPlan::PeriodicPlan(const GravityConfig& gravity, const System& system)
    : accuracy_(gravity.accuracy),
      per_length_(std::cbrt(system.size() / system.state.box.volume())),
      size_(system.state.box.size * per_length_) {
  // A finer mesh shortens the walk by as much as it costs. The margin keeps rounding from adding points.
  const double spacing = std::max(1.0001 / 1.25, 1.05 * std::cbrt(system.size() / most_mesh_points));
  const double least_size = (accuracy_ < tightest_for_least_mesh ? 2 : 1) * least_mesh_size;
  mesh_ = shape_for({.size = size_}, std::min(spacing, 1.0001 * shortest_edge() / least_size), 4).size;
  if (static_cast<double>(mesh_.x) * mesh_.y * mesh_.z > most_mesh_points)
    throw KeyError("forces.gravity", "the box is too thin for its length, and its mesh would be too large");
  const Softenings softenings(gravity, system);
  // Plummer's force differs from Newton's by 1.5 (eps / r)^2, and only the tree knows of that.
  const double reach = softenings.is_spline ? Softenings::spline_radius_in_eps : std::sqrt(0.5 / accuracy_);
  least_cutoff_ = reach * softenings.distinct.back() * per_length_;
  if (least_cutoff_ > longest_cutoff_share * shortest_edge()) {
    throw KeyError("forces.gravity",
                   fmt::format("in this periodic box the softening can be at most {:.3g}{}",
                               longest_cutoff_share * shortest_edge() / per_length_ / reach,
                               softenings.is_spline ? "" : " at this accuracy, or more with kernel: spline"));
  }
  // Bodies that are within a softening or two of each other need no order.
  const double finest = 2 * softenings.distinct.front() * per_length_;
  key_bits_ = static_cast<int>(
      std::clamp(std::ceil(std::log2(std::max({size_.x, size_.y, size_.z}) / finest)), 10.0, 20.0));
}

Vec3d PeriodicPlan::mesh_spacing() const { return {size_.x / mesh_.x, size_.y / mesh_.y, size_.z / mesh_.z}; }

double PeriodicPlan::widest_spacing() const {
  const Vec3d spacing = mesh_spacing();
  return std::max({spacing.x, spacing.y, spacing.z});
}

int PeriodicPlan::least_tightness() const {
  return static_cast<int>(std::clamp(std::round(3 * std::log10(4e-3 / accuracy_)), 0.0, double{tightest}));
}

double PeriodicPlan::first_tolerance() const { return 0.1 * accuracy_; }

double PeriodicPlan::cutoff(int tightness) const {
  // A small system has a finer mesh than it needs, and a cutoff as short as that would magnify the mesh's
  // errors.
  return std::min(std::max(3 * std::pow(1.1, tightness) * std::max(widest_spacing(), 0.7), least_cutoff_),
                  longest_cutoff_share * shortest_edge());
}

ForceSplit PeriodicPlan::split_at(double cutoff, int32_t order, int most_terms) const {
  return {{cutoff, ChargeCloud::best_for(widest_spacing() / cutoff, order, most_terms).first.weights}, order};
}

ForceSplit PeriodicPlan::split(int tightness, int most_terms) const {
  const int order = tightness < 3 ? 4 : tightness < 6 ? 5 : tightness < 9 ? 6 : 8;
  return split_at(cutoff(tightness), order, most_terms);
}

ForceSplit PeriodicPlan::reference_for(int tightness) const {
  return split_at(std::min(2 * cutoff(tightness), 0.49 * shortest_edge()), mesh_orders.back(),
                  Screening<double>::terms - 1);
}

}  // namespace mote
