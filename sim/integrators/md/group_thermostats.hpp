#pragma once

#include "kernels/transport/group_baths.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// A stage's thermostats on groups, and the energy that each has added.
class GroupThermostats {
 public:
  /// The context must outlive this object.
  explicit GroupThermostats(const StageContext& context);

  /// Makes the table for steps of one length.
  StepTable<GroupBath> baths_for(double dt) const;
  /// Queue this before a step's closing kick, under the abort flag of its move.
  void queue(AbortFlag abort_flag, int32_t queued_step, double dt, const StepTable<GroupBath>& baths) const;

  void add_extras(std::span<Integrator::Extras> replicas) const;
  void persist(const ReplicaArchives& archives) const;

 private:
  const StageContext& context_;
  BathGroups groups_;
  Buffer<std::uint8_t> group_of_entry_;
  Buffer<double> added_;
  Buffer<Totals> sums_;
  Buffer<GroupScaling> scalings_;
};

}  // namespace mote
