// The deck's `run`, as typed values.
#pragma once

#include "sim/forces/forces_config.hpp"
#include "sim/schedule_config.hpp"

namespace mote {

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

}  // namespace mote
