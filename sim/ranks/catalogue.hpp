#pragma once

#include "sim/config.hpp"
#include "sim/system.hpp"

namespace mote {

/// Gives a slice its System::catalogue(). A molecule here is the shortest run of tags that no link leaves, so
/// a particle's partners are as far from it in tags as they are in the catalogue.
void make_catalogue(const Config& config, System& system);

}  // namespace mote
