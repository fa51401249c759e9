#include "sim/copies.hpp"

#include <fmt/format.h>

#include "sim/tempering.hpp"

namespace mote {

void check_copied_size(const Config& config, const System& system) {
  if (!config.copies || *config.copies == 1 || *config.copies * system.size() <= max_copied_particles) return;
  throw KeyError("copies", fmt::format("{} copies of {} particles are more than the {} that they may have "
                                       "together; sweep the seed instead",
                                       *config.copies, system.size(), max_copied_particles));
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
