#pragma once

#include <numeric>

#include "sim/forces/term/term_energies.hpp"

namespace mote {

/// A term that gives accelerations and depths of potential, as gravity does, and sums its energies in
/// double.
class FieldTerm : public ForceTerm {
 public:
  void add_totals(std::span<ForceTotals> replicas) final {
    energy_virials_.add_totals(energy_name_, replicas);
  }
  void add_per_atom(std::span<EnergyVirial<double>> shares) const final {
    energy_virials_.add_per_atom(shares);
  }

 protected:
  FieldTerm(const TermContext& context, std::string energy_name)
      : context_(context), energy_name_(std::move(energy_name)), energy_virials_(context) {}

  const TermContext& context() const { return context_; }

  GravityResult result_for(const ForceRequest& request) const {
    return {context_.particles.view(), request.adds, energy_virials_.wanted_by(request),
            context_.units.mv2_to_energy};
  }

  /// The power of two that brings the total mass between 1 and 2.
  static double per_mass_of(const System& system) {
    const double total = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
    return total > 0 ? std::ldexp(1.0, -std::ilogb(total)) : 1;
  }

 private:
  TermContext context_;
  std::string energy_name_;
  TermEnergies<double> energy_virials_;
};

}  // namespace mote
