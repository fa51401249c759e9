#pragma once

#include <functional>

#include "sim/model/system.hpp"

namespace mote {

/// Returns the partner's tag and distance. A particle that is alone is its own partner.
std::pair<int32_t, double> nearest_partner(const State& state, int32_t tag);

/// Names the step, the culprit, its nearest neighbour and their distance. Particles that blew up have a NaN
/// velocity and have not moved; the others are first taken back by `moved_for`. Every rank calls it, with
/// the culprit counted from the start of its own id range.
std::string describe_blow_up(const System& system, State state, int32_t culprit, double moved_for,
                             bool short_range, const std::function<std::string(const State&)>& explain = {});

/// Describes a particle that has left a term's range. The tag counts all id ranges. Every rank must call.
std::string describe_excess(const System& system, int64_t step, int32_t tag, const std::string& cause);

}  // namespace mote
