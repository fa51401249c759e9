// The splitting, mesh and order that should give a force error, were the charges placed at random.
#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "sim/comm/archive.hpp"
#include "sim/forces/electrostatics/charge_cloud.hpp"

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

struct MeshPlan {
  ChargeCloud cloud;
  double spacing = 0;  ///< That for which the cloud is best.
  MeshShape shape;

  bool operator==(const MeshPlan&) const = default;
};

constexpr double most_mesh_points = 1 << 30;

/// Returns the smallest mesh with at most this spacing whose transforms are quick.
MeshShape shape_for(const Box& box, double spacing, int order);

/// Picks the cheapest mesh for Coulomb's law. The error is relative to the typical force. Throws InputError
/// if the mesh would be too large.
MeshPlan plan_mesh(const ChargeCensus& charges, const Box& box, double cutoff, double error,
                   Precision precision);

/// Plans a sum with Gaussians and the highest order, against which that mesh is checked.
EwaldPlan plan_ewald(const ChargeCensus& charges, const Box& box, OpenAxis open, double cutoff, double error);

/// Plans LJ-PME by a rule alone. `accuracy` is the share of the attraction at the cutoff that the mesh leaves
/// out.
EwaldPlan plan_dispersion(const Box& box, double cutoff, double sigma, double accuracy);

void keep_shape(Archive& archive, const std::string& name, MeshShape& shape);

}  // namespace mote
