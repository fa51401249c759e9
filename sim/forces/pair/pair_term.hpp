#pragma once

#include "sim/base/vectors.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/forces/pair/tail_correction.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// Any pair potential, given a way to make its coefficients.
template <class Pass>
class PairTerm : public ShortRangeTerm<typename Pass::Real> {
 public:
  using Real = typename Pass::Real;
  using Coefficients = typename Pass::Coefficients;
  /// This is called for each pair that interacts, with its index in the table and its parameters.
  using Make = std::function<Coefficients(size_t pair, std::span<const double> values)>;

  PairTerm(const TermContext& context, PairStyle style, const PairTable& table, Make make, Pass blank = {})
      : ShortRangeTerm<Real>(context, energy_name(style)),
        blank_(blank),
        types_(table.types),
        coefficients_(context.device, table.changes(), [table, make, span = context.ramps](int64_t step) {
          std::vector<Coefficients> row(table.pairs.size());
          for (size_t pair = 0; pair < row.size(); ++pair) {
            if (table.pairs[pair].cutoff > 0) row[pair] = make(pair, table.values_at(pair, span.share(step)));
          }
          return row;
        }) {}

  /// This form is for coefficients that never change. make() takes two types.
  PairTerm(const TermContext& context, const char* name, size_t types,
           const std::function<Coefficients(size_t, size_t)>& make)
      : ShortRangeTerm<Real>(context, name),
        types_(static_cast<int32_t>(types)),
        coefficients_(context.device, false, [&](int64_t /*step*/) {
          return mapped(indices_below(types * types),
                        [&](size_t pair) { return make(pair / types, pair % types); });
        }) {}

  void set_tail(TailCorrection tail) { tail_.emplace(std::move(tail)); }
  double tail_virial() const override { return tail_ ? tail_->virial() : 0; }
  void add_totals(std::span<ForceTotals> replicas) override {
    ShortRangeTerm<Real>::add_totals(replicas);
    if (tail_) tail_->add_totals(replicas);
  }
  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    this->energy_virials().add_per_atom(
        per_atom,
        Buffer<double>(this->device(), tail_ ? tail_->energies_by_type() : std::vector<double>()).span());
  }

  /// The tail's energy is the same for all of a type, so it carries no heat.
  void queue_heat_shares(const ForceRequest& /*request*/, const HeatShares& shares) const override {
    this->energy_virials().add_per_atom(shares.gathered);
  }

  bool can_open_step() const override { return true; }
  bool ramps() const override { return coefficients_.changes(); }
  void plan(int64_t first_step, int32_t queued_steps) override {
    coefficients_.plan(first_step, queued_steps);
  }

  void queue(const ForceRequest& request) override {
    Pass pass = blank_;
    static_cast<ForcePass<Real>&>(pass) = force_pass_for(request, this->output_for(request));
    pass.is_mixture = types_ > 1 || ramps();
    pass.coefficients = coefficients_.row(request.queued_step).data();
    pass.types = types_;
    pass.only_coefficients = coefficients_.front();
    request.lists->sweep_with(packed_positions_as_fields<Real>(request),
                              [&](TileKinds kinds) { sweep(request, pass, kinds); });
  }

 private:
  void sweep(const ForceRequest& request, Pass pass, TileKinds kinds) const {
    for (const ScaledList& list : request.lists->scaled_lists()) {
      Pass scaled = pass;
      scaled.tables = list.tables;
      scaled.tables.swept = kinds;
      scaled.opens_next_step = scaled.output.stress.with_motion = false;
      scaled.output.acceleration_unit *= list.factor;
      scaled.output.weight = static_cast<Real>(list.factor);
      this->device().sweep(request.abort_flag, scaled);
      pass.output.adds = pass.output.adds_energy_virials = true;
    }
    pass.tables.swept = kinds;
    this->device().sweep(request.abort_flag, pass);
  }

  Pass blank_{};
  int32_t types_;
  StepTable<Coefficients> coefficients_;
  std::optional<TailCorrection> tail_;
};

}  // namespace mote
