// Parallel tempering (Sugita & Okamoto 1999). Each replica keeps its temperature, and neighbours trade
// particles.
#pragma once

#include "sim/run/replica_progress.hpp"

namespace mote {

/// The thermostat's temperature in this copy.
double rung_temperature(const StageConfig& stage, int64_t copy, int64_t copies);

/// One round, between the even neighbours or the odd ones. The engine's forces must have energies and
/// virials. Records the attempts in the courses' reports, and returns the swaps to make.
std::vector<ReplicaSwap> choose_swaps(const Engine& engine, std::span<ReplicaProgress> all_progress,
                                      int64_t round);

}  // namespace mote
