// Which runs can be replicas of one engine, and still give the bits that each gives alone.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Names what keeps any two runs of this deck from sharing launches, or is empty.
std::string obstacle_to_sharing(const Config& config);
/// This overload also finds the obstacles that depend on the system.
std::string obstacle_to_sharing(const Config& config, const System& system);

/// Returns how many replicas of this system one engine takes.
int64_t most_in_a_batch(const Config& config, const System& system);

/// Returns the keys in which replicas must agree. They may differ in their seeds, systems and output, in the
/// numbers of their thermostats, barostats and strain rates, and in when they stop.
std::string shared_settings(Config config);

/// The two systems' decks must have the same shared settings.
bool can_share_launches(const Config& config, const System& one, const System& other);

}  // namespace mote
