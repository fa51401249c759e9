#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "sim/forces/electrostatics/charge_mesh.hpp"

namespace mote {

/// This is what an evaluation of the listed pairs takes, apart from the request.
template <class Real>
struct NearRequest {
  Screening<Real> screening;
  ForceOutput<Real> output;
  bool with_vdw = true;
  std::span<EnergyVirial<Real>> vdw_energy_virials;
  const ChargeMesh<Real>* mesh = nullptr;  ///< Its forces are added last.
};

/// Gives the Coulomb forces within the cutoff, and with them any Lennard-Jones forces, over one kind of list.
template <class Real>
class NearSweep {
 public:
  virtual ~NearSweep() = default;

  /// Returns null for a sweep over the engine's tile lists.
  virtual TriadLists* triad_lists() { return nullptr; }
  /// Returns the sequence in which a mesh should take the particles, or nothing for their own.
  virtual std::span<const int32_t> mesh_sequence() const { return {}; }
  virtual void queue_ahead(const ForceRequest& /*request*/, const NearRequest<Real>& /*near*/) const {}
  /// This joins any work that has been running beside the other terms.
  virtual void queue(const ForceRequest& request, const NearRequest<Real>& near) const = 0;
};

constexpr const char* mesh_activity = "forces.coulomb: the mesh";

}  // namespace mote
