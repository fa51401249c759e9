#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The tags of the particles that snapshots hold, or null for all. Throws KeyError if there is no such group.
const std::vector<int32_t>* snapshot_group(const SnapshotsConfig& contents, const System& system);

/// Throws KeyError for a format that several ranks cannot write.
void check_outputs_divisible(const Config& config);

/// Throws KeyError if the deck's snapshots or its final file cannot hold this system.
void check_outputs_fit(const Config& config, const System& system);

}  // namespace mote
