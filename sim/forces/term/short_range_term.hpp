#pragma once

#include "sim/forces/term/term_energies.hpp"

namespace mote {

/// A term that ends in a ForceOutput, and so can serve a barostat.
template <class Real>
class ShortRangeTerm : public ForceTerm {
 public:
  /// With no name, it has no column in the log.
  ShortRangeTerm(const TermContext& context, std::string name)
      : context_(context), name_(std::move(name)), energy_virials_(context) {}

  bool stores_stress() const override { return true; }
  void add_totals(std::span<ForceTotals> replicas) override { energy_virials_.add_totals(name_, replicas); }
  void add_per_atom(std::span<EnergyVirial<double>> shares) const override {
    energy_virials_.add_per_atom(shares);
  }

 protected:
  const TermContext& context() const { return context_; }
  Device& device() const { return context_.device; }
  int32_t count() const { return context_.particles.count(); }
  const TermEnergies<Real>& energy_virials() const { return energy_virials_; }

  ForceOutput<Real> output_for(const ForceRequest& request) const {
    ForceOutput<Real> output{context_.particles.view(), 1 / context_.units.mv2_to_energy, request.adds,
                             energy_virials_.wanted_by(request)};
    if (request.stress != nullptr) {
      output.stress = std::get<PerAtomStress<Real>>(*request.stress);
      output.stress.with_motion &= request.is_last;
    }
    return output;
  }

 private:
  TermContext context_;
  std::string name_;
  TermEnergies<Real> energy_virials_;
};

}  // namespace mote
