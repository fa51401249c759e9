// The splitting, mesh and order that should give a force error, were the charges placed at random.
#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

/// These are sums over charges that have been multiplied by the square root of Coulomb's constant.
struct ChargeCensus {
  double count = 0;  ///< Of those that are not zero.
  double squares = 0, net = 0, largest = 0;

  explicit ChargeCensus(std::span<const double> charges, const IdRange& id_range = {});
  /// Returns the force between two typical charges at their mean spacing.
  double typical_force(const Box& box) const;
};

struct EwaldPlan {
  double alpha = 0;
  MeshShape shape;

  bool operator==(const EwaldPlan&) const = default;
};

/// Picks the cheapest of these orders. The error is relative to the typical force. Throws InputError if the
/// mesh would be too large.
EwaldPlan plan_ewald(const ChargeCensus& charges, const Box& box, double cutoff, double error,
                     std::span<const int> orders = mesh_orders);

/// Plans LJ-PME by a rule alone. `accuracy` is the share of the attraction at the cutoff that the mesh leaves
/// out.
EwaldPlan plan_dispersion(const Box& box, double cutoff, double sigma, double accuracy);

void keep_shape(Archive& archive, const std::string& name, MeshShape& shape);

}  // namespace mote
