// A deck as typed values, in the deck's units. Member initialisers are the defaults that users get;
// io/deck/sections, and each force term, give each member its key, range and help.
#pragma once

#include <algorithm>
#include <optional>

#include "sim/base/units.hpp"
#include "sim/config/observe_config.hpp"
#include "sim/config/output_config.hpp"
#include "sim/config/part_config.hpp"
#include "sim/config/stage_config.hpp"
#include "sim/model/constraints_config.hpp"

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
  std::optional<int64_t> dimensions;
  std::optional<CosmologyConfig> cosmology;
  Named<TypeConfig> types;
  BoxConfig box;
  OneOrMore<PartConfig> system;
  Named<GroupConfig> groups;
  ForcesConfig forces;
  std::optional<ConstraintsConfig> constraints;
  std::optional<double> hydrogen_mass;
  OneOrMore<StageConfig> run;
  OutputConfig output;
  OneOrMore<ObservableConfig> observe;
  std::optional<ViewConfig> view;
  SweepConfig sweep;
  std::optional<int64_t> copies;

  std::optional<double> gravitational_constant() const {
    return forces.gravity && forces.gravity->constant ? forces.gravity->constant
                                                      : units_of(units).gravitational_constant;
  }

  /// Returns G only if the deck overrides that of its units.
  std::optional<double> own_gravitational_constant() const {
    return gravitational_constant() != units_of(units).gravitational_constant ? gravitational_constant()
                                                                              : std::nullopt;
  }

  bool has_topology_file() const {
    return std::ranges::any_of(system, [](const PartConfig& part) { return part.topology.has_value(); });
  }
  bool is_flat() const { return dimensions == 2; }

  /// Rounding in mixed precision leaves forces of up to about 1e-4 eV/A, or as much in reduced units.
  bool minimizes_in_double(const StageConfig& stage) const {
    return stage.minimize && stage.minimize->force < (units == UnitSystem::real ? 2.3e-3 : 1e-4);
  }

  /// Whether a stage's terms differ from the deck's.
  bool has_own_forces(const StageConfig& stage) const {
    return stage.forces || !stage.push.empty() || (stage.minimize && forces.has_friction()) ||
           minimizes_in_double(stage) || (stage.shears() && forces.uses("charges"));
  }

  ForcesConfig forces_of(const StageConfig& stage) const {
    ForcesConfig own = forces;
    if (stage.forces) own.apply(*stage.forces);
    own.pushes = stage.push;
    own.in_double = minimizes_in_double(stage);
    own.shears = stage.shears();
    if (stage.minimize && own.has_friction()) own.pair(PairStyle::dpd)->temperature.reset();
    return own;
  }

  ForcesConfig first_forces() const { return run.empty() ? forces : forces_of(run.front()); }

  /// Lists the files of the deck's terms, and then those that each stage names.
  std::vector<std::filesystem::path*> potential_files() {
    std::vector<std::filesystem::path*> paths = forces.files();
    for (StageConfig& stage : run) {
      if (stage.mass_loss) paths.push_back(&stage.mass_loss->file);
      if (!stage.forces) continue;
      for (std::filesystem::path* path : stage.forces->given.files()) paths.push_back(path);
    }
    return paths;
  }

  /// Lists a path for each part, which is empty for a built one, then the potential files, and last those
  /// that go with topologies.
  std::vector<std::filesystem::path> input_files() const {
    std::vector<std::filesystem::path> paths;
    for (const PartConfig& part : system) paths.push_back(part.main_file());
    Config copy{.forces = forces, .run = run};
    for (const std::filesystem::path* path : copy.potential_files()) paths.push_back(*path);
    for (const PartConfig& part : system) std::ranges::copy(part.further_files(), std::back_inserter(paths));
    return paths;
  }

  bool is_high_accuracy() const { return std::ranges::any_of(run, &StageConfig::is_high_accuracy); }

  bool wants_double() const {
    return is_high_accuracy() || forces.wants_double() ||
           std::ranges::any_of(run,
                               [&](const StageConfig& stage) { return forces_of(stage).wants_double(); });
  }

  bool changes_bodies() const { return std::ranges::any_of(run, &StageConfig::changes_bodies); }

  bool tempers() const {
    return std::ranges::any_of(run, [](const StageConfig& stage) { return stage.tempering.has_value(); });
  }

  /// Whether any stage draws random numbers as it goes.
  bool has_noise() const {
    return std::ranges::any_of(run, [&](const StageConfig& stage) {
      return stage.has_thermostat(ThermostatKind::langevin) || stage.has_thermostat(ThermostatKind::bussi) ||
             stage.tempering || forces_of(stage).has_friction() || !stage.group_thermostats.empty() ||
             (stage.barostat && stage.barostat->kind == BarostatKind::cell_rescaling);
    });
  }
};

}  // namespace mote
