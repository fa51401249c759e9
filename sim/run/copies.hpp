// What each of a deck's `copies` is.
#pragma once

#include <functional>

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

constexpr int64_t max_copies = 100'000;
/// This limits all the copies together, since the host holds each.
constexpr int64_t max_copied_particles = 500'000'000;

/// The seeds are far apart, so that no copy in a sweep over seeds repeats another's.
constexpr int64_t seed_of_copy(int64_t seed, int64_t copy) {
  return static_cast<int64_t>((static_cast<uint64_t>(seed) + (static_cast<uint64_t>(copy) << 32)) &
                              INT64_MAX);
}

/// Throws KeyError if there are too many copies of a system so large.
void check_copied_size(const Config& config, const System& system);

/// Throws KeyError if the seed would change nothing. `build_second` is called only if need be.
void check_copies_differ(const Config& config, const System& first,
                         const std::function<System()>& build_second);

/// Gives the copy its own seed, and its rung of any tempering ladder.
Config config_of_copy(Config config, int64_t copy);

}  // namespace mote
