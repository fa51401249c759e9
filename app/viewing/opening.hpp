#pragma once

#include "app/commands.hpp"
#include "viz/window/source.hpp"

namespace mote {

/// The deck's view with the command line's changes, checked against the glimpse. Throws InputError.
Opening opening_for(const Glimpse& first, const Config* config, const ViewOptions& options);

}  // namespace mote
