#include "sim/config/output_plan.hpp"

namespace mote {

Schedule log_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  return own && own->log ? own->log->every : config.output.log.every.value();
}

Schedule snapshot_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  if (own && own->snapshots) return own->snapshots->every;
  return config.output.snapshots ? config.output.snapshots->every : Schedule{};
}

Schedule render_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  if (own && own->render) return own->render->every;
  return config.output.render ? config.output.render->every : Schedule{};
}

std::optional<MovieConfig> movie_of(const Config& config) {
  for (size_t stage = 0; stage < config.run.size(); ++stage) {
    if (render_schedule(config, stage).kind != Schedule::Kind::never) {
      return config.output.render.value_or(RenderConfig{}).movie;
    }
  }
  return std::nullopt;
}

std::optional<SnapshotsConfig> trajectory_of(const Config& config) {
  for (size_t stage = 0; stage < config.run.size(); ++stage) {
    if (snapshot_schedule(config, stage).kind != Schedule::Kind::never) {
      SnapshotsConfig contents = config.output.snapshots.value_or(SnapshotsConfig{});
      if (!contents.format)
        contents.format = config.forces.only_gravity() ? SnapshotFormat::gadget : SnapshotFormat::h5md;
      return contents;
    }
  }
  return std::nullopt;
}

}  // namespace mote
