#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "kernels/electrostatics/triad_pairs.hpp"

namespace mote {

/// Ends an evaluation over triad lists. It gives each particle the forces of its pairs and of any mesh, which
/// ran side by side, and readies the lists for the next step.
template <class Real>
struct AddTriadForces {
  TriadTables tables;
  const PairForce<Real>* forces;
  const EnergyVirial<Real>* energy_virials;
  MeshResults<Real> mesh;
  int32_t* mesh_sequence;  ///< The mesh needs its own copy, since it runs beside any build.
  std::span<EnergyVirial<Real>> vdw_energy_virials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const PairForce<Real> own = forces[i];
    mesh.store(output, i, own.force, output.wants_energy_virial() ? energy_virials[i] : EnergyVirial<Real>{});
    if (!vdw_energy_virials.empty()) vdw_energy_virials[i] = {own.vdw};
    if (mesh_sequence != nullptr && i < tables.triads * tables.replicas) {
      const TriadMembers indices = tables.band_indices[i];
      MOTE_UNROLL
      for (int atom = 0; atom < triad_atoms; ++atom)
        mesh_sequence[i * triad_atoms + atom] = indices.tags[atom];
    }
    if (i >= tables.replicas) return;
    TriadState& state = tables.states[i];
    state.builds += (state.stale & TriadState::has_moved) != 0 ? 1 : 0;
    state.stale = state.largest_move = 0;
  }
};

}  // namespace mote
