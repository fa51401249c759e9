// A deck as typed values, in the deck's units. Member initialisers are the defaults that users get;
// io/deck/declarations.cpp gives each member its key, range and help.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/vec3.hpp"
#include "sim/builders/part_config.hpp"
#include "sim/units.hpp"
#include "sim/view/view_config.hpp"

namespace mote {

/// A list that a deck may write as its only item.
template <class T>
struct OneOrMore : std::vector<T> {};

struct TypeConfig {
  std::optional<double> mass;
  std::optional<double> softening;
  std::optional<double> radius;
  std::optional<int64_t> gadget;
};

enum class Mixing { arithmetic, geometric, none };

struct LennardJonesPairConfig {
  std::array<std::string, 2> types;
  double epsilon = 0;
  double sigma = 0;
  std::optional<double> cutoff;
};

struct LennardJonesConfig {
  double cutoff = 0;
  bool shift = false;
  bool tail = false;
  Mixing mixing = Mixing::arithmetic;
  std::vector<LennardJonesPairConfig> coefficients;
};

enum class ExternalKind { point_mass, plummer, hernquist, nfw, miyamoto_nagai, logarithmic };

struct ExternalConfig {
  ExternalKind kind = ExternalKind::point_mass;
  std::optional<double> mass, scale, a, b, speed, flattening;
  Vec3d center;
};

enum class GravityMethod { automatic, direct };
enum class SofteningKernel { plummer, spline, none };

struct GravityConfig {
  GravityMethod method = GravityMethod::automatic;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::optional<double> constant;
};

struct ForcesConfig {
  std::optional<LennardJonesConfig> lj;
  std::optional<GravityConfig> gravity;
  OneOrMore<ExternalConfig> external;

  bool only_gravity() const { return !lj; }
};

enum class ThermostatKind { langevin };

struct ThermostatConfig {
  ThermostatKind kind = ThermostatKind::langevin;
  double temperature = 0;
  double damping = 0;
};

enum class IntegratorKind { verlet, leapfrog };

struct Schedule {
  enum class Kind { never, steps, time, logarithmic };
  Kind kind = Kind::never;
  int64_t count = 0;  ///< Of steps between marks, or of marks in a decade.
  double period = 0;
};

struct ScheduleConfig {
  Schedule every;
};

struct StageOutputConfig {
  std::optional<ScheduleConfig> log;
  std::optional<ScheduleConfig> snapshots;
  std::optional<ScheduleConfig> render;
};

struct StageConfig {
  std::optional<std::string> name;
  std::optional<int64_t> steps;
  std::optional<double> time;
  double dt = 0;
  IntegratorKind integrator = IntegratorKind::verlet;
  std::optional<ThermostatConfig> thermostat;
  std::optional<StageOutputConfig> output;
};

struct LogConfig {
  Schedule every{Schedule::Kind::steps, 100};
};

enum class SnapshotFormat { h5md, gadget };
enum class SnapshotField { position, velocity, force, energy };
enum class SnapshotPrecision { float64, float32 };

struct SnapshotsConfig {
  Schedule every;
  std::optional<SnapshotFormat> format;  ///< Always set in the result of trajectory_of().
  std::vector<SnapshotField> fields = {SnapshotField::position, SnapshotField::velocity};
  SnapshotPrecision precision = SnapshotPrecision::float64;

  bool has(SnapshotField field) const {
    return std::find(fields.begin(), fields.end(), field) != fields.end();
  }
};

/// Time on the wall clock, whatever the deck's units. Infinite for never.
struct WallTime {
  double seconds = 0;
};

struct CheckpointConfig {
  Schedule every;
  WallTime every_wall{600};
  bool at_end = true;
};

struct RenderConfig {
  Schedule every;
  MovieConfig movie;
};

struct OutputConfig {
  LogConfig log;
  std::optional<SnapshotsConfig> snapshots;
  CheckpointConfig checkpoint;
  std::optional<std::string> final_state;
  std::optional<RenderConfig> render;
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
  std::optional<ViewConfig> view;
  SweepConfig sweep;

  std::optional<double> gravitational_constant() const {
    return forces.gravity && forces.gravity->constant ? forces.gravity->constant
                                                      : units_of(units).gravitational_constant;
  }

  bool has_thermostat() const {
    return std::any_of(run.begin(), run.end(),
                       [](const StageConfig& stage) { return stage.thermostat.has_value(); });
  }
};

}  // namespace mote
