#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/constraints/network.hpp"
#include "kernels/constraints/rigid.hpp"

namespace mote {

/// A system's fixed distances. No two clusters share an atom, and none shares one with the networks.
struct Constraints {
  std::vector<Water> waters;
  std::vector<ShakeCluster> shake_clusters;
  std::vector<FixedDistance> links;           ///< Of all the networks.
  std::vector<bool> holds_bond, holds_angle;  ///< Empty if there are no clusters.

  bool empty() const { return waters.empty() && shake_clusters.empty() && links.empty(); }
  /// Calls visit(shape) for each cluster, and then for each link.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_cluster(visit);
    for (const FixedDistance& link : links) visit(link);
  }
  template <class Visit>
  void for_each_cluster(const Visit& visit) const {
    for (const Water& water : waters) visit(water);
    for (const ShakeCluster& shake_cluster : shake_clusters) visit(shake_cluster);
  }
  /// The tags of this atom's cluster, or none.
  std::span<const int32_t> cluster_of(int32_t tag) const;
  std::string describe() const;
};

template <class Shape>
std::span<const int32_t> tags_of(const Shape& shape) {
  return std::span(shape.tags).first(shape.atoms());
}

/// "particles 4, 5 and 6", from each tag's id.
std::string name_particles(std::span<const int32_t> tags, std::span<const int64_t> ids);

}  // namespace mote
