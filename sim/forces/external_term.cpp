#include "sim/forces/external_term.hpp"

#include "sim/forces/term_tallies.hpp"

namespace mote {
namespace {

class ExternalTerm final : public ForceTerm {
 public:
  ExternalTerm(const TermContext& context, const ForcesConfig& forces)
      : context_(context),
        potentials_(context.device, external_potentials(forces, context.units)),
        tallies_(context) {}

  void queue(const ForceRequest& request) override {
    const GravityResult result{context_.particles.view(),    request.adds, tallies_.wanted_by(request),
                               context_.units.mv2_to_energy, {},           1};
    context_.device.for_each(request.gate, context_.particles.count(),
                             ApplyExternal{potentials_.span(), request.active, result});
  }
  void add_totals(std::span<ForceTotals> replicas) override { tallies_.add_totals("external", replicas); }
  void add_shares(std::span<Tally<double>> shares) const override { tallies_.add_shares(shares); }

 private:
  TermContext context_;
  Buffer<ExternalPotential> potentials_;
  TermTallies<double> tallies_;
};

}  // namespace

std::vector<ExternalPotential> external_potentials(const ForcesConfig& forces, const Units& units) {
  std::vector<ExternalPotential> potentials;
  for (const ExternalConfig& given : forces.external) {
    const double constant =
        (forces.gravity ? forces.gravity->constant : units.gravitational_constant).value();
    potentials.push_back(
        {given.kind, given.center, given.speed ? square(*given.speed) : constant * given.mass.value(),
         given.scale.value_or(given.a.value_or(0)), given.b.value_or(given.flattening.value_or(1))});
  }
  return potentials;
}

std::unique_ptr<ForceTerm> make_external(const TermContext& context, const ForcesConfig& forces) {
  return std::make_unique<ExternalTerm>(context, forces);
}

}  // namespace mote
