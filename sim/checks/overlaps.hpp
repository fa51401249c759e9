#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Warns of particles deep inside each other's repulsive cores, and coincident bodies with no softening.
/// It searches on the CPU, and takes about as long as one step there.
std::vector<std::string> overlaps(const Config& config, const System& system);

}  // namespace mote
