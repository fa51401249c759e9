#pragma once

#include <functional>

#include "sim/model/system.hpp"

namespace mote {

/// Its tag and distance; the particle itself if it is alone.
std::pair<int32_t, double> nearest_partner(const State& state, int32_t tag);

/// Names the step, the culprit, its nearest neighbour and their distance. Particles that blew up have a NaN
/// velocity and have not moved; the others are first taken back by `moved_for`. Every rank calls it, with
/// the culprit counted from the start of its own id range.
std::string describe_blow_up(const System& system, State state, int32_t culprit, double moved_for,
                             bool short_range, const std::function<std::string(const State&)>& explain = {});

/// For a particle that has left a term's range. The tag counts all id ranges, and every rank must call.
std::string describe_excess(const System& system, int64_t step, int32_t tag, const std::string& cause);

}  // namespace mote
