#pragma once

#include "kernels/manybody/bond_moments.hpp"
#include "kernels/manybody/three_body.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/manybody/triplet_model.hpp"

namespace mote {

template <class Real>
class StillingerWeberTerm final : public NearListTerm<Real> {
 public:
  StillingerWeberTerm(const TermContext& context, const TripletModel& model)
      : NearListTerm<Real>(context, model.cutoff, model.map),
        triplets_(context.device, mapped(model.triplets,
                                         [](const std::vector<double>& values) {
                                           return potential_from<StillingerWeber<Real>, Real>(values);
                                         })),
        moments_(context.particles, model.map.count()) {}

  void queue(const ForceRequest& request) override {
    this->queue_near_lists(request);
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            SumBondMoments<Real>{centers()});
    centers().near.elements > 1 ? gather<true>(request) : gather<false>(request);
  }

  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    this->device().for_each({}, this->count(),
                            ShareOutCenters<StillingerWeber, Real>{
                                {this->near_lists(), triplets_.data()}, this->center_energies(), per_atom});
  }

  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const override {
    this->device().for_each(request.abort_flag, request.lists->tables().tiled,
                            ScatterBondHeatShares<Real>{centers(), shares});
  }

 private:
  BondedCenters<Real> centers() const { return {this->near_lists(), triplets_.data(), moments_.data()}; }

  template <bool Mixture>
  void gather(const ForceRequest& request) const {
    this->device().for_each(
        request.abort_flag, this->count(),
        GatherBondForces<Real, Mixture>{centers(), this->center_energies(), this->output_for(request)});
  }

  Buffer<StillingerWeber<Real>> triplets_;
  PerParticle<BondMoments<Real>> moments_;
};

}  // namespace mote
