#include "sim/run/copies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// The thermostat's temperature in this copy of a tempering ladder.
double rung_temperature(const StageConfig& stage, int64_t copy, int64_t copies) {
  const TemperingConfig& ladder = stage.tempering.value();
  const double lowest = stage.thermostat.value().temperature.from;
  if (copy == 0 || copy == copies - 1) return copy == 0 ? lowest : ladder.highest;
  if (ladder.between) return ladder.between->at(copy - 1);
  return lowest *
         std::pow(ladder.highest / lowest, static_cast<double>(copy) / static_cast<double>(copies - 1));
}

}  // namespace

void check_copied_size(const Config& config, const System& system) {
  if (!config.copies || *config.copies == 1 || *config.copies * system.size() <= max_copied_particles) return;
  throw KeyError("copies", fmt::format("{} copies of {} particles are more than the {} that they may have "
                                       "together; sweep the seed instead",
                                       *config.copies, system.size(), max_copied_particles));
}

void check_copies_differ(const Config& config, const System& first,
                         const std::function<System()>& build_second) {
  const auto has_noise = [&](const StageConfig& stage) {
    const bool is_random =
        stage.has_thermostat(ThermostatKind::langevin) || stage.has_thermostat(ThermostatKind::bussi);
    return (is_random && stage.thermostat->temperature.largest() > 0) || stage.tempering ||
           !stage.group_thermostats.empty() || config.forces_of(stage).has_friction();
  };
  if (config.copies.value_or(1) == 1 || std::ranges::any_of(config.run, has_noise)) return;
  const auto is_at_rest = [](Vec3d velocity) { return velocity == Vec3d{}; };
  const auto start =
      std::ranges::find_if(config.run, [](const StageConfig& stage) { return !stage.minimize; });
  if (start != config.run.end() && start->rescales() && std::ranges::all_of(first.state.velocity, is_at_rest))
    return;
  const System second = build_second();
  if (second.state.position != first.state.position ||
      (start != config.run.end() && second.state.velocity != first.state.velocity) ||
      second.mass != first.mass || second.type != first.type)
    return;
  throw KeyError(
      "copies",
      "nothing in this deck is drawn at random, so every copy would be the same run, with error bars "
      "of zero; give a part `velocities` or a body `perturb`, or use a langevin or bussi thermostat");
}

Config config_of_copy(Config config, int64_t copy) {
  config.seed = seed_of_copy(config.seed, copy);
  for (StageConfig& stage : config.run) {
    if (stage.tempering) stage.thermostat->temperature = rung_temperature(stage, copy, config.copies.value());
  }
  config.copies.reset();
  return config;
}

}  // namespace mote
