#pragma once

#include "sim/forces/term/force_term.hpp"

namespace mote {

/// Returns the term that places a system's virtual sites and spreads their forces. It must come after all
/// others.
TermPointer make_site_term(const TermContext& context, const System& system);

}  // namespace mote
