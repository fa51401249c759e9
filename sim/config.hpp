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
#include "kernels/physics/external_potential.hpp"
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

struct ExternalConfig {
  ExternalKind kind = ExternalKind::point_mass;
  std::optional<double> mass, scale, a, b, speed, flattening;
  Vec3d center;
};

enum class GravityMethod { automatic, direct, fmm };
enum class SofteningKernel { plummer, spline, none };

struct GravityConfig {
  GravityMethod method = GravityMethod::automatic;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::optional<double> constant;
  double accuracy = 1e-3;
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

enum class IntegratorKind { verlet, leapfrog, hermite, ias15, whfast };
enum class Collisions { none, merge };

struct BlockStepsConfig {
  double eta = 0.1;
  int64_t levels = 8;
};

struct UntilConfig {
  std::optional<double> escape, encounter, energy_error;
  std::optional<int64_t> bodies;
  int64_t every = 10;
};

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
  std::optional<double> dt;
  IntegratorKind integrator = IntegratorKind::verlet;
  std::optional<ThermostatConfig> thermostat;
  std::optional<StageOutputConfig> output;
  std::optional<BlockStepsConfig> blocks;
  std::optional<double> eta, epsilon;
  std::optional<Collisions> collisions;
  std::optional<UntilConfig> until;

  bool is_adaptive() const {
    return integrator == IntegratorKind::hermite || integrator == IntegratorKind::ias15;
  }
  /// These need direct summation, in double.
  bool is_high_accuracy() const { return is_adaptive() || integrator == IntegratorKind::whfast; }
};

struct LogConfig {
  std::optional<Schedule> every;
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

enum class ObservableKind {
  conservation,
  virial,
  density_center,
  lagrangian_radii,
  bound_mass,
  radial_profile,
  orbital_elements
};

inline constexpr std::array observable_names = {"conservation",     "virial",     "density_center",
                                                "lagrangian_radii", "bound_mass", "radial_profile",
                                                "orbital_elements"};

struct ObservableConfig {
  ObservableKind kind = ObservableKind::conservation;
  std::optional<std::string> name, group;
  std::optional<Schedule> every;
  std::optional<std::vector<double>> fractions;
  std::optional<int64_t> bins, around;
  std::optional<double> min, max;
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
