// ACE's functions of the distance, which the host tabulates.
#pragma once

#include "sim/forces/learned/ace_file.hpp"

namespace mote {

/// Returns the bond's basis. It goes on smoothly past the cutoff, so that it has a slope there.
std::vector<double> ace_basis(const AceFile::Bond& bond, double r);

/// Returns what one neighbour adds to the core's repulsion.
double ace_core(const AceFile& file, size_t center, size_t other, double r);

}  // namespace mote
