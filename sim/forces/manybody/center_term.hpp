// The bases of the terms whose energy is a sum over centres. See kernels/manybody/centers.hpp.
#pragma once

#include "kernels/manybody/centers.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

template <class Real>
class CenterTerm : public ShortRangeTerm<Real> {
 public:
  CenterTerm(const TermContext& context, double cutoff, const ElementMap& map)
      : ShortRangeTerm<Real>(context, "many_body"),
        cutoff_(cutoff),
        near_(context, map.of_type, map.count()),
        gradients_(context.device),
        energies_(context.particles) {}

  /// The term keeps each neighbour's offset and gradient.
  static double bytes_per_particle(const MemoryQuery& query) {
    return 1.75 * query.list_entries * query.position_bytes;
  }

  void queue(const ForceRequest& request) final {
    near_.queue(request, cutoff_, packed_positions_as_fields<Real>(request));
    gradients_.reserve(near_.capacity());
    differentiate(request, request.lists->tables().tiled);
    store_forces(request);
  }

  bool scatters_heat_shares() const final { return true; }
  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const final {
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            ScatterHeatShares<Real>{centers(), shares});
  }

 protected:
  CenterGradients<Real> centers() const { return {near_.lists(), gradients_.data(), energies_.data()}; }
  size_t list_capacity() const { return near_.capacity(); }

 private:
  /// Queues the energies and gradients of this many centres, which include some ghosts.
  virtual void differentiate(const ForceRequest& request, int32_t count) = 0;
  virtual void store_forces(const ForceRequest& request) const = 0;

  double cutoff_;
  NearListSpace<Real> near_;
  Buffer<Vec3<Real>> gradients_;
  PerParticle<Real> energies_;
};

template <class Real>
class ScatteredForceSpace {
 public:
  explicit ScatteredForceSpace(const Particles& particles) : forces_(particles), energy_virials_(particles) {}
  ScatteredForces<Real> view() const { return {forces_.data(), energy_virials_.data()}; }

 private:
  PerParticle<typename ScatteredForces<Real>::Force> forces_;
  PerParticle<EnergyVirial<Real>> energy_virials_;
};

/// This base suits a term with long lists. An atom's energy and virial are those of the terms about it.
template <class Real>
class ScatteringTerm : public CenterTerm<Real> {
 public:
  using CenterTerm<Real>::CenterTerm;

  /// The term also keeps each particle's scattered force.
  static double bytes_per_particle(const MemoryQuery& query) {
    return CenterTerm<Real>::bytes_per_particle(query) + 3 * query.position_bytes;
  }

 private:
  void store_forces(const ForceRequest& request) const final {
    const ScatteredForces<Real> scattered = scattered_.view();
    this->device().for_each(request.abort_flag, this->count(), ClearScatteredForces<Real>{scattered});
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            ScatterGradients<Real>{this->centers(), scattered});
    this->device().for_each(request.abort_flag, this->count(),
                            StoreScatteredForces<Real>{scattered, this->output_for(request)});
  }

  ScatteredForceSpace<Real> scattered_{this->context().particles};
};

}  // namespace mote
