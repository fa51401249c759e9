// Which runs can be replicas of one engine, and still give the bits that each gives alone.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// What keeps any two runs of this deck from sharing launches, or nothing.
std::string obstacle_to_sharing(const Config& config);
/// The same, knowing the system too.
std::string obstacle_to_sharing(const Config& config, const System& system);

/// How many replicas of this system one engine takes.
int64_t most_in_a_batch(const Config& config, const System& system);

/// All of a deck in which replicas must agree. They may differ in their seeds, systems and output, in the
/// numbers of their thermostats, barostats and strain rates, and in when they stop.
std::string shared_settings(Config config);

/// For two systems whose decks have the same shared settings.
bool can_share_launches(const Config& config, const System& one, const System& other);

}  // namespace mote
