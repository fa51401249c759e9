// What a deck writes, and in which stages.
#pragma once

#include "sim/config/config.hpp"

namespace mote {

/// These return a stage's own schedule, or else the deck's.
Schedule log_schedule(const Config& config, size_t stage);
Schedule snapshot_schedule(const Config& config, size_t stage);
Schedule render_schedule(const Config& config, size_t stage);

/// What the trajectory holds, if any stage writes one.
std::optional<SnapshotsConfig> trajectory_of(const Config& config);
/// The size and rate of the pictures, if any stage renders some.
std::optional<MovieConfig> movie_of(const Config& config);

}  // namespace mote
