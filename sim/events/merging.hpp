#pragma once

#include <span>

#include "sim/model/system.hpp"

namespace mote {

struct Merger {
  int64_t survivor = 0, absorbed = 0;  ///< Ids.
  double mass = 0, radius = 0;         ///< Afterwards.
};

/// Joins each pair of tags at its centre of mass, keeping mass, momentum and volume. The heavier body keeps
/// its id and type. The result's state is this one, with the absorbed bodies left out.
System merged(System system, State state, std::span<const std::pair<int32_t, int32_t>> pairs,
              std::vector<Merger>& mergers);

}  // namespace mote
