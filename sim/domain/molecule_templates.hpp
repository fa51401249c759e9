#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Gives an id range its System::molecule_templates(). A molecule here is the shortest run of tags that no
/// bonded interaction leaves, so a particle's partners have the same tag offsets as in its template.
void make_molecule_templates(const Config& config, System& system);

}  // namespace mote
