// What a fixed step will do to orbits about point masses. The energy error shows neither a pericentre that
// turns nor the loss of one light body, but both follow from the orbits at the stage's start.
#pragma once

#include "kernels/gravity/central_forces.hpp"
#include "sim/config/config.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {

/// Each test describes the worst orbit that fails it, with the step that would do.
class StageOrbits {
 public:
  /// The stage and the system must outlive it. `state` is called only if the system can have such orbits.
  StageOrbits(const Config& config, const StageConfig& stage, double duration, const System& system,
              const std::function<State()>& state);

  std::optional<std::string> turned_by_leapfrog() const;
  /// Passes over the orbits whose error `is_measured` anyway.
  std::optional<std::string> pericentre_missed_by_leapfrog(
      const std::function<bool(int32_t body, double binding_energy)>& is_measured) const;
  /// WHFast is no better than leapfrog for an orbit about any body but the heaviest.
  std::optional<std::string> moon_turned_by_whfast() const;
  /// The hybrid method's kicks must come often enough in each orbit. The rates are by tag.
  std::optional<std::string> too_quick_to_migrate(std::span<const MigrationRates> rates) const;

 private:
  std::string name_of_pair(const TwoBodyOrbit& orbit) const;
  std::optional<std::string> describe_turning(const std::function<bool(const TwoBodyOrbit&)>& counts) const;

  const StageConfig& stage_;
  const System& system_;
  double duration_;
  double mv2_to_energy_;
  std::vector<TwoBodyOrbit> orbits_;
};

}  // namespace mote
