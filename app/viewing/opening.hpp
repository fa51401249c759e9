#pragma once

#include "app/options/commands.hpp"
#include "viz/window/source.hpp"

namespace mote {

/// The deck's view with the command line's changes, checked against the view frame. Throws InputError.
Opening opening_for(const ViewFrame& first, const Config* config, const ViewOptions& options);

}  // namespace mote
