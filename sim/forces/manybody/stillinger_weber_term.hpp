#pragma once

#include "kernels/manybody/bond_moments.hpp"
#include "kernels/manybody/three_body.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/manybody/triplet_model.hpp"
#include "sim/forces/term/tile_sweeps.hpp"

namespace mote {

template <class Real>
class StillingerWeberTerm final : public ShortRangeTerm<Real> {
 public:
  StillingerWeberTerm(const TermContext& context, const TripletModel& model)
      : ShortRangeTerm<Real>(context, "many_body"),
        cutoff_(model.cutoff),
        near_(context, model.map.of_type, model.map.count()),
        triplets_(context.device, mapped(model.triplets,
                                         [](const std::vector<double>& values) {
                                           return potential_from<StillingerWeber<Real>, Real>(values);
                                         })),
        moments_(context.particles, model.map.count()),
        energies_(context.particles) {}

  void queue(const ForceRequest& request) override {
    near_.queue(request, cutoff_, packed_positions_as_fields<Real>(request));
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            SumBondMoments<Real>{centers()});
    centers().near.elements > 1 ? gather<true>(request) : gather<false>(request);
  }

  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    this->device().for_each({}, this->count(),
                            ShareOutCenters<StillingerWeber, Real>{
                                {near_.lists(), triplets_.data()}, energies_.data(), per_atom});
  }

  bool scatters_heat_shares() const override { return true; }
  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const override {
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            ScatterBondHeatShares<Real>{centers(), shares});
  }

 private:
  BondedCenters<Real> centers() const { return {near_.lists(), triplets_.data(), moments_.data()}; }

  template <bool Mixture>
  void gather(const ForceRequest& request) const {
    this->device().for_each(
        request.abort_flag, this->count(),
        GatherBondForces<Real, Mixture>{centers(), energies_.data(), this->output_for(request)});
  }

  double cutoff_;
  NearListSpace<Real> near_;
  Buffer<StillingerWeber<Real>> triplets_;
  PerParticle<BondMoments<Real>> moments_;
  PerParticle<Real> energies_;
};

}  // namespace mote
