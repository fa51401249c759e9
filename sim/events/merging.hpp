// How mergers and escapes change a system. Each result has the given state, without the bodies that are gone.
#pragma once

#include <span>

#include "kernels/gravity/body_event.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Joins each pair of tags. The heavier body keeps its id and type. `constant` is as for merger_of().
System merged(System system, State state, std::span<const std::pair<int32_t, int32_t>> pairs, double constant,
              std::vector<BodyEvent>& events);

/// Takes out the bodies with these sorted tags.
System without_escapers(System system, State state, std::span<const int32_t> tags,
                        std::vector<BodyEvent>& events);

}  // namespace mote
