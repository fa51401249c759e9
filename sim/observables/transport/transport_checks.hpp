#pragma once

#include "sim/engine/heat_current.hpp"
#include "sim/observables/common/observable.hpp"

namespace mote {

/// A box with vacuum in it would make a coefficient too small.
inline void check_filled_volume(const ObservableCheck& check) {
  check.refuse_if(!check.system.is_fully_periodic() && !check.settings.volume && !check.settings.area, "kind",
                  "the box has an open axis, so give the volume that the matter fills, or a wire's area");
}

inline void check_heat_current(const ObservableCheck& check) {
  for (size_t index = 0; index < check.config.run.size(); ++index) {
    const StageConfig& stage = check.config.run[index];
    if (!check.settings.watches(stage.called(index))) continue;
    if (stage.heat_drive) check_filled_volume(check);
    check.refuse_if(stage.is_brownian(), "kind", "brownian dynamics has no heat current");
    const std::string obstacle = obstacle_to_heat_current(check.config.forces_of(stage), check.system);
    check.refuse_if(!obstacle.empty(), "kind", obstacle);
  }
}

inline double heat_current_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/,
                                 const System& system) {
  return double{sizeof(EnergyVirial<double>) + sizeof(HeatShares::Tensor)} * system.size();
}

}  // namespace mote
