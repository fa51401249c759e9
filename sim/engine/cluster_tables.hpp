#pragma once

#include "kernels/constraints/clusters.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/forces/term/term_energies.hpp"

namespace mote {

/// A system's constraints on a device, where each free atom is a cluster too.
class ClusterTables {
 public:
  ClusterTables(const TermContext& context, const System& system)
      : context_(context),
        waters_(context, system.constraints.waters),
        shake_clusters_(context, shake_clusters_and_free_atoms(system)),
        energy_virials_(context) {}

  /// Queues the operation that make(clusters) returns, for each shape.
  template <class Make>
  void apply(AbortFlag abort_flag, const Make& make) const {
    for_each_shape([&](const auto& clusters) {
      const Particles& particles = context_.particles;
      const auto shapes = static_cast<int32_t>(clusters.shapes.size());
      context_.device.for_each(
          abort_flag, particles.ranks() != nullptr ? particles.held() : shapes * particles.replicas(),
          make(clusters));
    });
  }

  /// Calls visit(clusters) for each shape that there is.
  template <class Visit>
  void for_each_shape(const Visit& visit) const {
    const auto visit_table = [&]<class Shape>(const Table<Shape>& table) {
      if (table.shapes.size() == 0) return;
      visit(Clusters<Shape>{table.shapes.span(), context_.particles.index_of_tag(), context_.particles.view(),
                            table.shape_of_entry.data()});
    };
    visit_table(waters_);
    visit_table(shake_clusters_);
  }

  void project(AbortFlag abort_flag, Vec3Array<double> rates) const {
    apply(abort_flag, [&]<class Shape>(const Clusters<Shape>& clusters) {
      return ProjectRates<Shape>{clusters, rates};
    });
  }

  /// These two give the constraints' virial and the stage's corrections. They need the accelerations, and
  /// velocities that are level with the positions.
  void sum_corrections(const MotionRules& rules, std::span<Totals> sums) const {
    energy_virial(rules, true);
    context_.particles.reduce(
        {}, SumEnergyVirial<double>{energy_virials_.wanted_by({.energy_virials = true})}, sums);
  }
  void add_per_atom(const MotionRules& rules, std::span<EnergyVirial<double>> per_atom) const {
    energy_virial(rules, false);
    energy_virials_.add_per_atom(per_atom);
  }

 private:
  template <class Shape>
  struct Table {
    Table(const TermContext& context, const std::vector<Shape>& given)
        : shapes(context.device, given), shape_of_entry(context.device) {
      if (context.particles.ranks() == nullptr) return;
      std::vector<int32_t> indices(context.particles.entries(), -1);
      for (int32_t index = 0; index < std::ssize(given); ++index) indices[given[index].tags[0]] = index;
      shape_of_entry = {context.device, indices};
    }

    Buffer<Shape> shapes;
    Buffer<int32_t> shape_of_entry;
  };

  static std::vector<ShakeCluster> shake_clusters_and_free_atoms(const System& system) {
    std::vector<bool> is_held(system.size());
    system.constraints.for_each([&](const auto& shape) {
      for (const int32_t tag : tags_of(shape)) is_held[tag] = true;
    });
    std::vector<ShakeCluster> shake_clusters = system.constraints.shake_clusters;
    for (int32_t tag = 0; tag < system.size(); ++tag) {
      if (!is_held[tag]) shake_clusters.push_back({{tag}});
    }
    return shake_clusters;
  }

  void energy_virial(const MotionRules& rules, bool with_kinetic) const {
    apply({}, [&]<class Shape>(const Clusters<Shape>& clusters) {
      return ConstraintVirial<Shape>{clusters, rules, context_.units.mv2_to_energy, with_kinetic,
                                     energy_virials_.wanted_by({.energy_virials = true})};
    });
  }

  TermContext context_;
  Table<Water> waters_;
  Table<ShakeCluster> shake_clusters_;
  TermEnergies<double> energy_virials_;
};

}  // namespace mote
