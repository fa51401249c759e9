#pragma once

#include "kernels/ensembles/coupling.hpp"
#include "sim/engine/heat_current.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/md/group_thermostats.hpp"
#include "sim/integrators/md/rigid_pieces.hpp"

namespace mote {

/// What a coupled stage keeps from step to step, whatever their length.
struct Couplings {
  explicit Couplings(StageContext stage_context);

  /// `later` is a fraction of a step.
  double kt_at(const StageConfig& stage, int64_t step, double later = 0) const;
  std::vector<CouplingTargets> targets_at(int64_t step) const;
  std::vector<CouplingRules> rules_for(double dt) const;

  StageContext context;
  int32_t interval;
  DrivenGroups driven_groups;
  Buffer<std::uint8_t> driven_group_of_tag;
  RigidPieces pieces;
  double degrees;
  /// Sets the masses of each replica's chains and box, which stay as they are through a ramp.
  std::vector<double> scale_kt;
  std::optional<GroupThermostats> group_thermostats;
  std::optional<HeatCurrent> heat_current;
  bool has_sums = false;
  Buffer<CouplingState> states;
  Buffer<OvershootLimit> limits{context.engine.device(), std::vector<OvershootLimit>(states.size())};
};

}  // namespace mote
