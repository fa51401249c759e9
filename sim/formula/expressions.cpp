#include "sim/formula/expressions.hpp"

#include <algorithm>
#include <numbers>

#include "kernels/core/errors.hpp"

namespace mote {

/// A constant counts as stepped, so that 1 - step(x) does.
Expressions::Shape Expressions::shape_of(const Node& node) const {
  if (node.kind == Kind::distance) return Shape::smooth;
  const auto steps = [&](const auto& part) { return is_stepped(part.first); };
  if (node.function == Operation::step || std::ranges::all_of(node.parts, steps)) return Shape::stepped;
  if (node.function == Operation::min || node.function == Operation::max) return Shape::clipped;
  const bool keeps_zeros = node.kind != Kind::call || node.function == Operation::sqrt ||
                           node.function == Operation::abs || node.function == Operation::pow;
  const auto masks = [&](const auto& part) { return depends_on_r(part.first) && is_mask(part.first); };
  return keeps_zeros && std::ranges::any_of(node.parts, masks) ? Shape::clipped : Shape::smooth;
}

Expressions::Id Expressions::intern(const Node& node) {
  constexpr size_t max_nodes = 20000;
  const auto is_finite = [](const auto& part) { return std::isfinite(part.second); };
  if (!std::isfinite(node.number) || !std::ranges::all_of(node.parts, is_finite))
    throw InputError("the formula divides by zero, or holds a number that is too large");
  const auto [found, is_new] = known_.emplace(node, static_cast<Id>(nodes_.size()));
  if (!is_new) return found->second;
  if (nodes_.size() == max_nodes) throw InputError("the formula is too complicated; use a table");
  varies_.push_back(node.kind == Kind::distance || std::ranges::any_of(node.parts, [&](const auto& part) {
                      return depends_on_r(part.first);
                    }));
  shapes_.push_back(shape_of(node));
  nodes_.push_back(node);
  return found->second;
}

Expressions::Id Expressions::add(Id a, Id b, double factor_of_b) {
  Node sum{Kind::sum};
  std::map<Id, double> terms;
  for (const auto& [id, factor] : {std::pair(a, 1.0), std::pair(b, factor_of_b)}) {
    if (nodes_[id].kind != Kind::sum) {
      terms[id] += factor;
      continue;
    }
    sum.number += factor * nodes_[id].number;
    for (const auto& [term, inner] : nodes_[id].parts) terms[term] += factor * inner;
  }
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  sum.parts.assign(terms.begin(), terms.end());
  const bool is_one_term = sum.number == 0 && terms.size() == 1 && sum.parts[0].second == 1;
  return is_one_term ? sum.parts[0].first : intern(sum);
}

Expressions::Monomial Expressions::as_monomial(Id id) const {
  const Node& node = nodes_[id];
  if (is_number(id)) return {node.number};
  if (node.kind == Kind::product) return {1, {node.parts.begin(), node.parts.end()}};
  if (node.kind != Kind::sum || node.number != 0 || node.parts.size() > 1) return {1, {{id, 1}}};
  return {node.parts[0].second, as_monomial(node.parts[0].first).powers};
}

Expressions::Id Expressions::product(const std::map<Id, double>& powers) {
  Node node{Kind::product};
  std::copy_if(powers.begin(), powers.end(), std::back_inserter(node.parts),
               [](const auto& part) { return part.second != 0; });
  if (node.parts.empty()) return number(1);
  return node.parts.size() == 1 && node.parts[0].second == 1 ? node.parts[0].first : intern(node);
}

Expressions::Id Expressions::distribute(Id sum, Id factor) {
  if (nodes_[sum].kind != Kind::sum) return multiply(sum, factor);
  const Node terms = nodes_[sum];
  Id result = scale(factor, terms.number);
  for (const auto& [term, own] : terms.parts) result = add(result, multiply(term, factor), own);
  return result;
}

Expressions::Id Expressions::multiply(Id a, Id b) {
  if (depends_on_r(b)) std::swap(a, b);
  if (nodes_[a].kind == Kind::sum && depends_on_r(a) && !depends_on_r(b)) return distribute(a, b);
  Monomial left = as_monomial(a);
  const Monomial right = as_monomial(b);
  for (const auto& [base, exponent] : right.powers) left.powers[base] += exponent;
  return scale(product(left.powers), left.factor * right.factor);
}

Expressions::Id Expressions::whole_power(Id base, double exponent) {
  // Past this, the factors' own powers could overflow a float where the whole does not.
  constexpr double most_spread = 16;
  if (exponent == 1) return base;
  if (std::abs(exponent) > most_spread && !is_number(base)) return product({{base, exponent}});
  Monomial raised = as_monomial(base);
  for (auto& [factor, own] : raised.powers) {
    if (std::abs(own *= exponent) > 1e6) throw InputError("the formula holds a power that is too large");
  }
  return scale(product(raised.powers), std::pow(raised.factor, exponent));
}

Expressions::Id Expressions::power(Id base, Id exponent) {
  const double value = nodes_[exponent].number;
  if (!is_number(exponent) || 2 * value != std::round(2 * value) || std::abs(value) > 256)
    return call(Operation::pow, base, exponent);
  return value == std::round(value) ? whole_power(base, value)
                                    : whole_power(call(Operation::sqrt, base), 2 * value);
}

Expressions::Id Expressions::call(Operation function, Id argument) {
  return call(function, argument, argument);
}

Expressions::Id Expressions::call(Operation function, Id first, Id second) {
  return intern({Kind::call, 0, function, {{first, 0}, {second, 0}}});
}

Expressions::Id Expressions::derivative_of_call(Id id) {
  const Operation function = nodes_[id].function;
  const Id a = nodes_[id].parts[0].first;
  const Id b = nodes_[id].parts[1].first;
  const auto chain = [&](Id outer, double factor = 1) {
    return scale(multiply(outer, derivative(a)), factor);
  };
  const auto bell = [&] { return call(Operation::exp, scale(whole_power(a, 2), -1)); };
  switch (function) {
    case Operation::sqrt:
      return chain(whole_power(id, -1), 0.5);
    case Operation::exp:
      return chain(id);
    case Operation::log:
      return chain(whole_power(a, -1));
    case Operation::sin:
      return chain(call(Operation::cos, a));
    case Operation::cos:
      return chain(call(Operation::sin, a), -1);
    case Operation::tanh:
      return chain(add(number(1), whole_power(id, 2), -1));
    case Operation::erf:
      return chain(bell(), 2 * std::numbers::inv_sqrtpi);
    case Operation::erfc:
      return chain(bell(), -2 * std::numbers::inv_sqrtpi);
    case Operation::abs:
      return chain(add(number(-1), call(Operation::step, a), 2));
    case Operation::pow: {
      const Id by_base = chain(multiply(b, power(a, add(b, number(-1)))));
      return add(by_base, multiply(multiply(id, call(Operation::log, a)), derivative(b)));
    }
    case Operation::min:
    case Operation::max: {
      const Id a_is_larger = call(Operation::step, add(a, b, -1));
      const Id b_is_larger = add(number(1), a_is_larger, -1);
      const bool is_max = function == Operation::max;
      const Id by_a = chain(is_max ? a_is_larger : b_is_larger);
      return add(by_a, multiply(is_max ? b_is_larger : a_is_larger, derivative(b)));
    }
    default:
      return number(0);
  }
}

Expressions::Id Expressions::derivative(Id id) {
  if (!depends_on_r(id)) return number(0);
  if (const auto found = derivatives_.find(id); found != derivatives_.end()) return found->second;
  const Node node = nodes_[id];
  Id result = node.kind == Kind::call ? derivative_of_call(id) : number(node.kind == Kind::distance ? 1 : 0);
  for (const auto& [part, weight] : node.parts) {
    if (node.kind == Kind::sum) result = add(result, derivative(part), weight);
    if (node.kind != Kind::product) continue;
    std::map<Id, double> others(node.parts.begin(), node.parts.end());
    others[part] -= 1;
    const Id inner = derivative(part);
    result = add(result, multiply(product(others), inner), weight);
  }
  return derivatives_[id] = result;
}

std::vector<ScaledNumber> Expressions::evaluate(double r, std::span<const double> parameters) const {
  std::vector<ScaledNumber> values;
  values.reserve(nodes_.size());
  for (const Node& node : nodes_) {
    ScaledNumber value = ScaledNumber::of(node.kind == Kind::product ? 1 : node.number);
    if (node.kind == Kind::distance) value = ScaledNumber::of(r);
    if (node.kind == Kind::parameter) value = ScaledNumber::of(parameters[static_cast<size_t>(node.number)]);
    for (const auto& [part, weight] : node.parts) {
      if (node.kind == Kind::sum) value = value + ScaledNumber::of(weight) * values[part];
      if (node.kind != Kind::product) continue;
      const Operation join = is_mask(part) && weight > 0 ? Operation::mask : Operation::multiply;
      value = scaled_operation(join, scaled_power(values[part], weight), value, {});
    }
    if (node.kind == Kind::call)
      value = scaled_operation(node.function, values[node.parts[0].first], values[node.parts[1].first], {});
    values.push_back(value);
  }
  return values;
}

}  // namespace mote
