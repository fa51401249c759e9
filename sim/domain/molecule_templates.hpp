#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Gives an id range its System::molecule_templates(). A molecule here is the shortest run of tags that no
/// bonded interaction leaves, so a particle's partners are as far from it in tags as they are in the table of
/// molecule templates.
void make_molecule_templates(const Config& config, System& system);

}  // namespace mote
