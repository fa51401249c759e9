#pragma once

#include "kernels/ops/pair_pass.hpp"
#include "sim/forces/term_tallies.hpp"
#include "sim/neighbors/neighbor_lists.hpp"

namespace mote {

/// Any pair potential, given its coefficients for every ordered pair of types.
template <template <class> class Potential, class Real>
class PairTerm : public ForceTerm {
 public:
  using Pass = PairPass<Potential, Real>;
  using Coefficients = typename Pass::Coefficients;

  PairTerm(const TermContext& context, std::string name, const std::vector<Coefficients>& table,
           int32_t types, double cutoff)
      : context_(context),
        name_(std::move(name)),
        table_(context.device, table),
        first_(table.front()),
        types_(types),
        cutoff_(cutoff),
        tallies_(context) {}

  double cutoff() const override { return cutoff_; }
  bool can_open_step() const override { return true; }

  void queue_pass(int /*pass*/, const ForceRequest& request) override {
    Pass pass{.tables = request.lists->tables(),
              .sites = request.lists->order().sites<Real>(request.site_buffer),
              .coefficients = table_.span(),
              .types = types_,
              .only_coefficients = first_,
              .particles = context_.particles.view(),
              .acceleration_unit = 1 / context_.units.mv2_to_energy,
              .adds = request.adds,
              .tallies = tallies_.wanted_by(request),
              .opens_next_step = request.next_step != nullptr};
    if (pass.opens_next_step) pass.next_step = std::get<OpenStep<Real>>(*request.next_step);
    context_.device.pair_forces(request.gate, pass);
  }

  void add_totals(std::span<ForceTotals> replicas) override { tallies_.add_totals(name_, replicas); }
  void add_shares(std::span<Tally<double>> shares) const override { tallies_.add_shares(shares); }

 private:
  TermContext context_;
  std::string name_;
  Buffer<Coefficients> table_;
  Coefficients first_;
  int32_t types_;
  double cutoff_;
  TermTallies<Real> tallies_;
};

}  // namespace mote
