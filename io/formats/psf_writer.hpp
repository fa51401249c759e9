#pragma once

#include "io/support/output_file.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Writes names, charges, masses, molecules and bonded interactions, in the form of PSF that has spaces
/// between its fields. The atoms are in the order of a trajectory's.
void write_psf(OutputFile& file, const System& system);

}  // namespace mote
