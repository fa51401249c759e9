// Which runs can be replicas of one engine, and still give the bits that each gives alone.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Names what keeps any two runs of this deck from sharing launches, or is empty.
std::string obstacle_to_sharing(const Config& config);
/// This overload also finds the obstacles that depend on the system.
std::string obstacle_to_sharing(const Config& config, const System& system);

/// Whether a job's replicas affect each other, so that it must not share launches with another job. Charged
/// ones do, since the one that needs the finest mesh sets it for all.
bool shares_only_among_copies(const Config& config);

/// Returns how many replicas of this system one engine takes.
int64_t most_in_a_batch(const Config& config, const System& system);

/// Returns the keys in which replicas must agree. They may differ in their seeds, systems and output, in the
/// numbers of their thermostats, barostats and strain rates, and in when they stop.
std::string shared_settings(Config config);

/// The two systems' decks must have the same shared settings.
bool can_share_launches(const Config& config, const System& one, const System& other);

}  // namespace mote
