#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// Marks the atoms of a selection in MDAnalysis's words. Every rank must call this. Throws InputError.
std::vector<bool> select_atoms(const System& system, std::string_view selection);

}  // namespace mote
