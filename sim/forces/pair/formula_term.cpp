#include <fmt/format.h>

#include <set>

#include "kernels/formula/formula_pass.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/formula/lowering.hpp"
#include "sim/formula/parser.hpp"

namespace mote {
namespace {

/// The user's formula with the deck's smoothing written into it, as two more parameters.
class SmoothedFormula {
 public:
  explicit SmoothedFormula(const PairConfig& config)
      : parsed_(parse_formula(config.energy)),
        shifts_(config.shift || config.force_shift),
        shifts_force_(config.force_shift) {
    Expressions& all = parsed_.expressions;
    const Expressions::Id r = all.distance();
    const Expressions::Id slope = all.parameter(parsed_.parameters.size());
    const Expressions::Id cutoff2 = all.parameter(parsed_.parameters.size() + 1);
    derivative_ = all.derivative(parsed_.energy);
    Expressions::Id energy = parsed_.energy;
    if (config.force_shift) energy = all.add(energy, all.multiply(slope, r));
    if (config.switch_from) {
      const Expressions::Id width = all.add(cutoff2, all.number(square(*config.switch_from)), -1);
      const Expressions::Id gap = all.add(cutoff2, all.multiply(r, r), -1);
      const Expressions::Id share = all.multiply(gap, all.power(width, all.number(-1)));
      const Expressions::Id left = all.call(Operation::min, share, all.number(1));
      const Expressions::Id squared = all.multiply(left, left);
      energy = all.multiply(energy, all.multiply(squared, all.add(all.number(3), left, -2)));
    }
    lowered_ = lower_formula(all, energy);
  }

  const FormulaProgram& program() const { return lowered_.program; }

  /// Has the program scale its numbers if any pair needs that, at the ends or the middle of its ramps.
  template <class Real>
  void choose_arithmetic(const PairTable& table) {
    std::set<std::pair<std::vector<double>, double>> distinct;
    for (size_t pair = 0; pair < table.pairs.size(); ++pair) {
      if (table.pairs[pair].cutoff == 0) continue;
      for (const double share : {0.0, 0.5, 1.0})
        distinct.emplace(table.values_at(pair, share), table.pairs[pair].cutoff);
    }
    lowered_.program.is_scaled = std::ranges::any_of(distinct, [&](const auto& pair) {
      return needs_scaling<Real>(program(), coefficients<Real>(pair.first, pair.second).potential.constants,
                                 pair.second);
    });
  }

  template <class Real>
  Truncated<Formula<Real>, Real> coefficients(std::span<const double> values, double cutoff) const {
    std::vector<double> parameters(values.begin(), values.end());
    parameters.insert(parameters.end(), {0, square(cutoff)});
    std::vector<ScaledNumber> nodes = parsed_.expressions.evaluate(cutoff, parameters);
    if (!std::isfinite(nodes[parsed_.energy].value() + nodes[derivative_].value()))
      throw InputError(fmt::format("the energy or the force is not finite at the cutoff, {:g}", cutoff));
    const double slope = shifts_force_ ? -nodes[derivative_].value() : 0;
    parameters[values.size()] = slope;
    nodes = parsed_.expressions.evaluate(cutoff, parameters);
    Truncated<Formula<Real>, Real> pair{
        {},
        static_cast<Real>(square(cutoff)),
        static_cast<Real>(shifts_ ? nodes[parsed_.energy].value() + slope * cutoff : 0)};
    for (size_t k = 0; k < lowered_.constants.size(); ++k) {
      const ScaledNumber constant = nodes[lowered_.constants[k]];
      pair.potential.constants.at(k) = static_cast<Real>(constant.value());
      // One that is infinite or undefined in any precision has just been seen not to count.
      if (constant.mantissa == 0 || !std::isfinite(constant.mantissa) ||
          std::isnormal(pair.potential.constants[k]))
        continue;
      throw InputError(fmt::format(
          "a constant part of the formula comes to {:g}, which is out of range for this precision{}",
          constant.value(), std::is_same_v<Real, float> ? "; pass --precision double" : ""));
    }
    return pair;
  }

 private:
  ParsedFormula parsed_;
  bool shifts_, shifts_force_;
  Expressions::Id derivative_ = 0;
  LoweredFormula lowered_;
};

}  // namespace

void check_formula(const PairConfig& config, const PairTable& table) {
  with_key(key_of(config) + ".energy", [&] {
    const SmoothedFormula formula(config);
    for (size_t pair = 0; pair < table.pairs.size(); ++pair) {
      if (table.pairs[pair].cutoff == 0) continue;
      for (const double share : {0.0, 1.0})
        formula.coefficients<double>(table.values_at(pair, share), table.pairs[pair].cutoff);
    }
  });
}

TermPointer make_formula(const TermContext& context, const PairConfig& config, const System& system) {
  const PairTable table = resolve_pairs(config, system);
  return with_key(key_of(config) + ".energy", [&] {
    const auto formula = std::make_shared<SmoothedFormula>(config);
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      formula->template choose_arithmetic<Real>(table);
      FormulaPass<Real> blank;
      blank.program = &formula->program();
      const auto make = [formula, pairs = table.pairs](size_t pair, std::span<const double> values) {
        return formula->coefficients<Real>(values, pairs[pair].cutoff);
      };
      return std::make_unique<PairTerm<FormulaPass<Real>>>(context, config.style, table, make, blank);
    });
  });
}

}  // namespace mote
