#pragma once

#include "kernels/ops/clusters.hpp"
#include "sim/forces/term_tallies.hpp"

namespace mote {

/// A system's constraints on a device, where each free atom is a cluster too.
class ClusterTables {
 public:
  ClusterTables(const TermContext& context, const System& system)
      : context_(context),
        waters_(context, system.constraints.waters),
        stars_(context, stars_and_free_atoms(system)),
        tallies_(context) {}

  /// Queues the operation that make(clusters) returns, for each shape.
  template <class Make>
  void apply(Gate gate, const Make& make) const {
    for_each_shape([&](const auto& clusters) {
      const Particles& particles = context_.particles;
      const auto shapes = static_cast<int32_t>(clusters.shapes.size());
      context_.device.apply_to_clusters(
          gate, particles.ranks() != nullptr ? particles.held() : shapes * particles.replicas(),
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
    visit_table(stars_);
  }

  void project(Gate gate, Planes<double> rates) const {
    apply(gate, [&]<class Shape>(const Clusters<Shape>& clusters) {
      return ProjectRates<Shape>{clusters, rates};
    });
  }

  /// The constraints' virial and the stage's corrections. These two need the accelerations, and velocities
  /// that are level with the positions.
  void sum_corrections(const MotionRules& rules, std::span<Totals> sums) const {
    tally(rules, true);
    context_.particles.reduce({}, SumTallies<double>{tallies_.wanted_by({.tallies = true})}, sums);
  }
  void add_shares(const MotionRules& rules, std::span<Tally<double>> shares) const {
    tally(rules, false);
    tallies_.add_shares(shares);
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

  static std::vector<Star> stars_and_free_atoms(const System& system) {
    std::vector<bool> is_held(system.size());
    system.constraints.for_each([&](const auto& shape) {
      for (const int32_t tag : tags_of(shape)) is_held[tag] = true;
    });
    std::vector<Star> stars = system.constraints.stars;
    for (int32_t tag = 0; tag < system.size(); ++tag) {
      if (!is_held[tag]) stars.push_back({{tag}});
    }
    return stars;
  }

  void tally(const MotionRules& rules, bool with_kinetic) const {
    apply({}, [&]<class Shape>(const Clusters<Shape>& clusters) {
      return TallyConstraints<Shape>{clusters, rules, context_.units.mv2_to_energy, with_kinetic,
                                     tallies_.wanted_by({.tallies = true})};
    });
  }

  TermContext context_;
  Table<Water> waters_;
  Table<Star> stars_;
  TermTallies<double> tallies_;
};

}  // namespace mote
