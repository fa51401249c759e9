#pragma once

#include "sim/forces/term_tallies.hpp"

namespace mote {

/// A term that ends in a ForceOutput, and so can serve a barostat.
template <class Real>
class ShortRangeTerm : public ForceTerm {
 public:
  /// With no name, it has no column in the log.
  ShortRangeTerm(const TermContext& context, std::string name)
      : context_(context), name_(std::move(name)), tallies_(context) {}

  bool shares_stress() const override { return true; }
  void add_totals(std::span<ForceTotals> replicas) override { tallies_.add_totals(name_, replicas); }
  void add_shares(std::span<Tally<double>> shares) const override { tallies_.add_shares(shares); }

 protected:
  const TermContext& context() const { return context_; }
  Device& device() const { return context_.device; }
  int32_t count() const { return context_.particles.count(); }
  const TermTallies<Real>& tallies() const { return tallies_; }

  ForceOutput<Real> output_for(const ForceRequest& request) const {
    ForceOutput<Real> output{context_.particles.view(), 1 / context_.units.mv2_to_energy, request.adds,
                             tallies_.wanted_by(request)};
    if (request.stress != nullptr) {
      output.stress = std::get<StressShares<Real>>(*request.stress);
      output.stress.with_motion &= request.is_last;
    }
    return output;
  }

 private:
  TermContext context_;
  std::string name_;
  TermTallies<Real> tallies_;
};

}  // namespace mote
