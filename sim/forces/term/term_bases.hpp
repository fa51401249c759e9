// The parts of ForceTerm that several terms share.
#pragma once

#include <numeric>

#include "sim/forces/term/term_energies.hpp"

namespace mote {

/// A term that reports its energy under one name. With no name, it has no column in the log.
template <class Real>
class NamedTerm : public ForceTerm {
 public:
  NamedTerm(const TermContext& context, std::string name)
      : context_(context), name_(std::move(name)), energy_virials_(context) {}

  void add_totals(std::span<ForceTotals> replicas) override { energy_virials_.add_totals(name_, replicas); }
  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    energy_virials_.add_per_atom(per_atom);
  }

 protected:
  const TermContext& context() const { return context_; }
  Device& device() const { return context_.device; }
  int32_t count() const { return context_.particles.count(); }
  const TermEnergies<Real>& energy_virials() const { return energy_virials_; }

 private:
  TermContext context_;
  std::string name_;
  TermEnergies<Real> energy_virials_;
};

/// A term that ends in a ForceOutput, and so can serve a barostat.
template <class Real>
class ShortRangeTerm : public NamedTerm<Real> {
 public:
  using NamedTerm<Real>::NamedTerm;

  bool stores_stress() const override { return true; }

 protected:
  ForceOutput<Real> output_for(const ForceRequest& request) const {
    ForceOutput<Real> output{this->context().particles.view(), 1 / this->context().units.mv2_to_energy,
                             request.adds, this->energy_virials().wanted_by(request)};
    if (request.stress != nullptr) {
      output.stress = std::get<PerAtomStress<Real>>(*request.stress);
      output.stress.with_motion &= request.is_last;
    }
    return output;
  }
};

/// Returns the power of two that brings the total mass between 1 and 2.
inline double per_mass_of(const System& system) {
  const double total = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
  return total > 0 ? std::ldexp(1.0, -std::ilogb(total)) : 1;
}

/// A term that gives accelerations and potentials, as gravity does. It sums its energies in double.
class FieldTerm : public NamedTerm<double> {
 public:
  using NamedTerm::NamedTerm;

 protected:
  GravityResult result_for(const ForceRequest& request) const {
    return {context().particles.view(), request.adds, energy_virials().wanted_by(request),
            context().units.mv2_to_energy};
  }
};

/// Makes a Term<float> or a Term<double>, as the context's precision asks.
template <template <class> class Term, class... Arguments>
TermPointer make_in_precision(const TermContext& context, const Arguments&... arguments) {
  if (context.precision == Precision::mixed) return std::make_unique<Term<float>>(context, arguments...);
  return std::make_unique<Term<double>>(context, arguments...);
}

}  // namespace mote
