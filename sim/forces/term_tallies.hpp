#pragma once

#include "kernels/ops/registry.hpp"
#include "sim/forces/force_term.hpp"

namespace mote {

/// A term's energy and virial per particle, and their sums.
template <class Real>
class TermTallies {
 public:
  explicit TermTallies(const TermContext& context)
      : context_(context),
        tallies_(context.device, context.particles.count()),
        sums_(context.device, context.particles.replicas()) {}

  std::span<Tally<Real>> wanted_by(const ForceRequest& request) const {
    return request.tallies ? tallies_.span() : std::span<Tally<Real>>();
  }

  void add_totals(const std::string& name, std::span<ForceTotals> replicas) {
    context_.device.reduce({}, context_.particles.per_replica(), SumTallies<Real>{tallies_.span()},
                           sums_.span());
    const std::vector<Totals> sums = sums_.download();
    for (size_t replica = 0; replica < sums.size(); ++replica) replicas[replica].add(name, sums[replica]);
  }

  std::vector<double> energies(int32_t replica) const {
    std::vector<double> energies;
    for (const Tally<Real>& tally : tallies_.download()) energies.push_back(tally.energy);
    return context_.particles.by_tag(energies, replica);
  }

 private:
  TermContext context_;
  Buffer<Tally<Real>> tallies_;
  Buffer<Totals> sums_;
};

}  // namespace mote
