#pragma once

#include "sim/model/system.hpp"

namespace mote {

// These go by the residue names that MDAnalysis knows.
bool is_protein_residue(std::string_view name);
bool is_nucleic_residue(std::string_view name);
bool is_water_residue(std::string_view name);

/// Returns the system's names, with a guess for each that no file gave. An atom is called by its type, and
/// its element follows from its mass before any repartitioning. A water is SOL, a lone atom is a residue of
/// its own name, and any other molecule is MOL.
AtomNames completed_names(const System& system);

}  // namespace mote
