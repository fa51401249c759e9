// The bases of the terms whose energy is a sum over centres. See kernels/manybody/centers.hpp.
#pragma once

#include "kernels/manybody/centers.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

/// Each evaluation first lists the neighbours within the cutoff, and each centre gets an energy.
template <class Real>
class NearListTerm : public ShortRangeTerm<Real> {
 public:
  NearListTerm(const TermContext& context, double cutoff, const ElementMap& map)
      : ShortRangeTerm<Real>(context, "many_body"),
        cutoff_(cutoff),
        near_(context, map.of_type, map.count()) {}

  bool scatters_heat_shares() const final { return true; }

 protected:
  void queue_near_lists(const ForceRequest& request) {
    near_.queue(request, cutoff_, packed_positions_as_fields<Real>(request));
  }
  NearLists<Real> near_lists() const { return near_.lists(); }
  size_t list_capacity() const { return near_.capacity(); }
  Real* center_energies() const { return energies_.data(); }

 private:
  double cutoff_;
  NearListSpace<Real> near_;
  PerParticle<Real> energies_{this->context().particles};
};

template <class Real>
class CenterTerm : public NearListTerm<Real> {
 public:
  using NearListTerm<Real>::NearListTerm;

  /// The term keeps each neighbour's offset and gradient.
  static double bytes_per_particle(const MemoryQuery& query) {
    return 1.75 * query.list_entries * query.position_bytes;
  }

  void queue(const ForceRequest& request) final {
    this->queue_near_lists(request);
    gradients_.reserve(this->list_capacity());
    differentiate(request, request.lists->tables().tiled);
    store_forces(request);
  }

  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const final {
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            ScatterHeatShares<Real>{centers(), shares});
  }

 protected:
  CenterGradients<Real> centers() const {
    return {this->near_lists(), gradients_.data(), this->center_energies()};
  }

 private:
  /// Queues the energies and gradients of this many centres, which include some ghosts.
  virtual void differentiate(const ForceRequest& request, int32_t count) = 0;
  virtual void store_forces(const ForceRequest& request) const = 0;

  Buffer<Vec3<Real>> gradients_{this->device()};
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
