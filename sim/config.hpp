// A deck as typed values, in the deck's units. Member initialisers are the defaults that users get;
// io/deck/*declarations.cpp give each member its key, range and help.
#pragma once

#include <algorithm>
#include <optional>

#include "sim/builders/part_config.hpp"
#include "sim/observables/observe_config.hpp"
#include "sim/output_config.hpp"
#include "sim/stage_config.hpp"
#include "sim/units.hpp"

namespace mote {

struct TypeConfig {
  std::optional<double> mass;
  std::optional<double> charge;
  std::optional<double> softening;
  std::optional<double> radius;
  std::optional<int64_t> gadget;
};

/// A sweep is expanded before a deck is read, so a job's config holds nothing of it.
struct SweepConfig {};

struct Config {
  UnitSystem units = UnitSystem::lj;
  int64_t seed = 1;
  Named<TypeConfig> types;
  BoxConfig box;
  OneOrMore<PartConfig> system;
  Named<GroupConfig> groups;
  ForcesConfig forces;
  OneOrMore<StageConfig> run;
  OutputConfig output;
  OneOrMore<ObservableConfig> observe;
  std::optional<ViewConfig> view;
  SweepConfig sweep;

  std::optional<double> gravitational_constant() const {
    return forces.gravity && forces.gravity->constant ? forces.gravity->constant
                                                      : units_of(units).gravitational_constant;
  }

  bool is_high_accuracy() const {
    return std::any_of(run.begin(), run.end(),
                       [](const StageConfig& stage) { return stage.is_high_accuracy(); });
  }

  bool merges() const {
    return std::any_of(run.begin(), run.end(),
                       [](const StageConfig& stage) { return stage.collisions == Collisions::merge; });
  }

  bool has_thermostat() const {
    return std::any_of(run.begin(), run.end(),
                       [](const StageConfig& stage) { return stage.thermostat.has_value(); });
  }
};

}  // namespace mote
