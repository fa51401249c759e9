#pragma once

#include "sim/config/view_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Throws KeyError if a selection of the view is malformed or has no atoms. Every rank must call this.
void check_view_selections(const ViewConfig& view, const System& system);

}  // namespace mote
