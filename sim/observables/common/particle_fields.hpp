// Values for each particle that are worked out only when someone asks. None of this changes the engine.
#pragma once

#include "sim/engine/replica.hpp"

namespace mote {

class CellList;

inline constexpr std::array stress_names = {"stress_xx", "stress_yy", "stress_zz",
                                            "stress_xy", "stress_xz", "stress_yz"};
inline constexpr const char* cna_name = "cna";

/// Returns, by tag, the columns of SnapshotField::stress and SnapshotField::cna. The stress needs forces that
/// were evaluated with energies and virials, and velocities at the same time as the positions.
Named<std::vector<double>> particle_fields(Replica replica, std::span<const SnapshotField> fields);

/// One component of minus (m v v + virial), a pressure times a volume, as LAMMPS's stress/atom has it.
void queue_stress(Replica replica, std::span<const EnergyVirial<double>> per_atom, int component,
                  std::span<double> by_tag);

/// Each particle's LocalStructure. The list must have room for all of them.
void queue_structures(Replica replica, CellList& list, std::span<double> by_tag);

}  // namespace mote
