#pragma once

#include "kernels/particles/reductions.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// A term's energy and virial per particle, and their sums.
template <class Real>
class TermEnergies {
 public:
  explicit TermEnergies(const TermContext& context)
      : context_(context),
        energy_virials_(context.particles),
        sums_(context.device, context.particles.replicas()) {}

  std::span<EnergyVirial<Real>> wanted_by(const ForceRequest& request) const {
    return request.energy_virials ? energy_virials_.span() : std::span<EnergyVirial<Real>>();
  }

  void add_totals(const std::string& name, std::span<ForceTotals> replicas) {
    context_.particles.reduce({}, SumEnergyVirial<Real>{energy_virials_.span()}, sums_.span());
    const std::vector<Totals> sums = sums_.download();
    for (size_t replica = 0; replica < sums.size(); ++replica) replicas[replica].add(name, sums[replica]);
  }

  /// `by_type` is more energy for each replica and type, or nothing.
  void add_per_atom(std::span<EnergyVirial<double>> per_atom, std::span<const double> by_type = {}) const {
    context_.device.for_each(
        {}, context_.particles.count(),
        AddPerAtom<Real>{context_.particles.view(), energy_virials_.span(), by_type, per_atom});
  }

 private:
  TermContext context_;
  PerParticle<EnergyVirial<Real>> energy_virials_;
  Buffer<Totals> sums_;
};

}  // namespace mote
