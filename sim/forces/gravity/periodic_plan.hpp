// The mesh of periodic gravity, and the ways to split the force between that and the tree.
#pragma once

#include "sim/forces/electrostatics/charge_cloud.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

struct ForceSplit {
  ChargeCloud cloud;  ///< Its radius is the cutoff.
  int32_t order = 4;
};

/// Lengths are in mean spacings. The mesh is fixed, since it is what takes memory. A split with a higher
/// `tightness` has a longer cutoff, and so a smaller error on the mesh and more work in the tree.
class PeriodicPlan {
 public:
  static constexpr int tightest = 18;

  /// Throws KeyError for a box or a softening that does not suit.
  PeriodicPlan(const GravityConfig& gravity, const System& system);

  double per_length() const { return per_length_; }
  Vec3d box_size() const { return size_; }
  Vec3i mesh_size() const { return mesh_; }
  Vec3d mesh_spacing() const;
  /// The bits of each coordinate by which bodies are sorted.
  int key_bits() const { return key_bits_; }

  /// These two suit a clustered state.
  int least_tightness() const;
  double first_tolerance() const;

  ForceSplit split(int tightness, int most_terms) const;
  /// This split is far closer than that one, and serves to measure its error.
  ForceSplit reference_for(int tightness) const;
  /// Beyond this distance, the softening makes no difference that such a measurement could show.
  double softening_reach() const { return 20 * least_cutoff_; }

 private:
  double widest_spacing() const;
  double shortest_edge() const { return std::min({size_.x, size_.y, size_.z}); }
  double cutoff(int tightness) const;
  ForceSplit split_at(double cutoff, int32_t order, int most_terms) const;

  double accuracy_;
  double per_length_;
  Vec3d size_;
  Vec3i mesh_;
  double least_cutoff_ = 0;
  int key_bits_ = 0;
};

}  // namespace mote
