#include "sim/formula/lowering.hpp"

#include <fmt/format.h>

#include <optional>
#include <tuple>

#include "kernels/core/errors.hpp"
#include "kernels/formula/formula_pass.hpp"

namespace mote {
namespace {

class Lowering {
  using Id = Expressions::Id;
  using Kind = Expressions::Kind;

 public:
  explicit Lowering(Expressions& expressions) : all_(expressions) { emit(Operation::r2); }

  /// The instruction that gives this expression.
  int value_of(Id id) {
    if (const auto found = values_.find(id); found != values_.end()) return found->second;
    const Expressions::Node node = all_[id];
    int value = 0;
    if (!all_.depends_on_r(id)) {
      value = emit(Operation::constant, static_cast<int>(result.constants.size()));
      result.constants.push_back(id);
    } else if (node.kind == Kind::distance) {
      value = power_of_r(1);
    } else if (node.kind == Kind::call) {
      const int first = value_of(node.parts[0].first);
      value = emit(node.function, first, value_of(node.parts[1].first));
    } else {
      value = node.kind == Kind::sum ? sum(node) : product(id);
    }
    return values_[id] = value;
  }

  LoweredFormula result;

 private:
  int emit(Operation operation, int a = 0, int b = 0, int c = 0) {
    std::vector<Instruction>& instructions = result.program.instructions;
    const auto [found, is_new] =
        emitted_.emplace(std::tuple(operation, a, b, c), static_cast<int>(instructions.size()));
    if (is_new) instructions.push_back({operation, a, b, c});
    return found->second;
  }

  int power(int base, int exponent) {
    if (exponent < 0) return power(emit(Operation::reciprocal, base), -exponent);
    if (exponent == 1) return base;
    if (exponent % 2 == 1) return emit(Operation::multiply, power(base, exponent - 1), base);
    const int root = power(base, exponent / 2);
    return emit(Operation::multiply, root, root);
  }

  /// An even power needs no root.
  int power_of_r(int exponent) {
    if (exponent % 2 == 0) return power(0, exponent / 2);
    const int inverse = emit(Operation::reciprocal_sqrt, 0);
    return exponent < 0 ? power(inverse, -exponent)
                        : emit(Operation::multiply, power(0, (exponent + 1) / 2), inverse);
  }

  /// A term's constant factors, and the instruction for the others.
  std::pair<Id, int> split(Id term) {
    if (all_[term].kind != Kind::product) return {all_.number(1), value_of(term)};
    std::map<Id, double> constant;
    std::optional<int> varying;
    std::vector<int> masks;
    for (const auto& [base, exponent] : std::vector(all_[term].parts)) {
      if (!all_.depends_on_r(base)) {
        constant[base] = exponent;
        continue;
      }
      const auto whole = static_cast<int>(exponent);
      const int factor = all_[base].kind == Kind::distance ? power_of_r(whole) : power(value_of(base), whole);
      if (all_.is_mask(base) && whole > 0) {
        // Steps go on last, since the other masks may themselves be undefined where a step is zero.
        masks.insert(all_.is_stepped(base) ? masks.end() : masks.begin(), factor);
      } else {
        varying = varying ? emit(Operation::multiply, *varying, factor) : factor;
      }
    }
    for (const int mask : masks) varying = varying ? emit(Operation::mask, mask, *varying) : mask;
    return {all_.product(constant), varying.value()};
  }

  int product(Id id) {
    const auto [constant, varying] = split(id);
    return constant == all_.number(1) ? varying : emit(Operation::multiply, value_of(constant), varying);
  }

  int sum(const Expressions::Node& node) {
    Id offset = all_.number(node.number);
    std::map<int, Id> factors;
    for (const auto& [term, weight] : node.parts) {
      if (!all_.depends_on_r(term)) {
        offset = all_.add(offset, term, weight);
        continue;
      }
      const auto [constant, varying] = split(term);
      Id& factor = factors.emplace(varying, all_.number(0)).first->second;
      factor = all_.add(factor, constant, weight);
    }
    std::optional<int> total;
    if (offset != all_.number(0)) total = value_of(offset);
    for (const auto& [varying, factor] : factors) {
      if (factor == all_.number(1)) {
        total = total ? emit(Operation::add, *total, varying) : varying;
      } else if (factor == all_.number(-1)) {
        total = total ? emit(Operation::subtract, *total, varying) : emit(Operation::negate, varying);
      } else {
        total = emit(total ? Operation::multiply_add : Operation::multiply, value_of(factor), varying,
                     total.value_or(0));
      }
    }
    return total.value();
  }

  Expressions& all_;
  std::map<Id, int> values_;
  std::map<std::tuple<Operation, int, int, int>, int> emitted_;
};

}  // namespace

LoweredFormula lower_formula(Expressions& expressions, Expressions::Id energy) {
  constexpr size_t max_instructions = 1000;
  const Expressions::Id slope = expressions.derivative(energy);
  const Expressions::Id distance = expressions.distance();
  const Expressions::Id per_r = expressions.power(distance, expressions.number(-1));
  const Expressions::Id force_over_r = expressions.scale(expressions.distribute(slope, per_r), -1);
  Lowering lowering(expressions);
  lowering.result.program.force_over_r = lowering.value_of(force_over_r);
  lowering.result.program.energy = lowering.value_of(energy);
  if (lowering.result.constants.size() > max_formula_constants ||
      lowering.result.program.instructions.size() > max_instructions) {
    throw InputError(
        fmt::format("with its derivative, the formula has {} constant parts and {} operations, and the "
                    "limits are {} and {}; use a table",
                    lowering.result.constants.size(), lowering.result.program.instructions.size(),
                    max_formula_constants, max_instructions));
  }
  return std::move(lowering.result);
}

}  // namespace mote
