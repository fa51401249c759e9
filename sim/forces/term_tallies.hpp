#pragma once

#include "kernels/ops/registry.hpp"
#include "sim/forces/force_term.hpp"

namespace mote {

/// A term's energy and virial per particle, and their sums.
template <class Real>
class TermTallies {
 public:
  explicit TermTallies(const TermContext& context)
      : context_(context), tallies_(context.particles), sums_(context.device, context.particles.replicas()) {}

  std::span<Tally<Real>> wanted_by(const ForceRequest& request) const {
    return request.tallies ? tallies_.span() : std::span<Tally<Real>>();
  }

  void add_totals(const std::string& name, std::span<ForceTotals> replicas) {
    context_.particles.reduce({}, SumTallies<Real>{tallies_.span()}, sums_.span());
    const std::vector<Totals> sums = sums_.download();
    for (size_t replica = 0; replica < sums.size(); ++replica) replicas[replica].add(name, sums[replica]);
  }

  /// `by_type` is more energy for each replica and type, or nothing.
  void add_shares(std::span<Tally<double>> shares, std::span<const double> by_type = {}) const {
    context_.device.for_each({}, context_.particles.count(),
                             AddShares<Real>{context_.particles.view(), tallies_.span(), by_type, shares});
  }

 private:
  TermContext context_;
  PerParticle<Tally<Real>> tallies_;
  Buffer<Totals> sums_;
};

}  // namespace mote
