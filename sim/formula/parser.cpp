#include "sim/formula/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

class FormulaParser {
  using Id = Expressions::Id;

 public:
  explicit FormulaParser(std::string_view text) : text_(text) {}

  ParsedFormula parse() && {
    // A definition may use those after it, so the last is read first.
    for (end_ = text_.size();;) {
      const size_t semicolon = end_ == 0 ? std::string_view::npos : text_.rfind(';', end_ - 1);
      at_ = semicolon + 1;
      if (semicolon == std::string_view::npos) break;
      if (peek() != '\0') define();
      end_ = semicolon;
    }
    result_.energy = whole_expression();
    if (!all_.depends_on_r(result_.energy)) throw InputError("the energy does not depend on r");
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail(std::string_view message) const {
    throw InputError(fmt::format("at column {} of the formula: {}", at_ + 1, message));
  }

  static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), end_);
    if (at_ < end_ && text_[at_] == '\0') fail("this is no character of a formula");
    return at_ < end_ ? text_[at_] : '\0';
  }

  bool accept(std::string_view symbol) {
    if (peek() == '\0' || !text_.substr(at_).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(fmt::format("expected '{}'", symbol));
  }

  std::string name() {
    if (!is_letter(peek())) fail("expected a number, a name or '('");
    const size_t begin = at_;
    while (at_ < end_ && (is_letter(text_[at_]) || is_digit(text_[at_]))) ++at_;
    return std::string(text_.substr(begin, at_ - begin));
  }

  void define() {
    const std::string defined = name();
    expect("=");
    const Id value = whole_expression();
    if (defined == "r" || defined == "pi" || !names_.emplace(defined, value).second)
      throw InputError(
          fmt::format("'{}' already has a meaning; a definition must come after all that uses it", defined));
  }

  Id whole_expression() {
    const Id value = sum();
    if (peek() != '\0') fail(peek() == ')' ? "this ')' closes nothing" : "expected an operator, such as '*'");
    return value;
  }

  Id sum() {
    for (Id value = product();;) {
      const bool adds = accept("+");
      if (!adds && !accept("-")) return value;
      value = all_.add(value, product(), adds ? 1 : -1);
    }
  }

  Id product() {
    for (Id value = signed_power();;) {
      const bool multiplies = accept("*");
      if (!multiplies && !accept("/")) return value;
      const Id other = signed_power();
      value = all_.multiply(value, multiplies ? other : inverse(other));
    }
  }

  Id inverse(Id value) { return all_.power(value, all_.number(-1)); }

  Id signed_power() {
    constexpr int max_depth = 64;
    if (++depth_ > max_depth) fail("this is nested too deeply");
    Id value = 0;
    if (const bool is_negative = accept("-"); is_negative || accept("+")) {
      value = all_.scale(signed_power(), is_negative ? -1 : 1);
    } else {
      value = operand();
      if (accept("^") || accept("**")) value = all_.power(value, signed_power());
    }
    --depth_;
    return value;
  }

  Id operand() {
    if (accept("(")) {
      const Id value = sum();
      expect(")");
      return value;
    }
    if (is_digit(peek()) || peek() == '.') {
      double value = 0;
      const auto [end, status] = std::from_chars(text_.data() + at_, text_.data() + end_, value);
      if (status != std::errc()) fail("this is not a number within range");
      at_ = end - text_.data();
      return all_.number(value);
    }
    const std::string word = name();
    return accept("(") ? function(lowercase(word)) : variable(word);
  }

  Id variable(const std::string& word) {
    if (word == "r") return all_.distance();
    if (word == "pi") return all_.number(std::numbers::pi);
    if (!names_.contains(word)) {
      names_[word] = all_.parameter(result_.parameters.size());
      result_.parameters.push_back(word);
    }
    return names_[word];
  }

  Id function(const std::string& word) {
    static const std::map<std::string, Operation> plain = {
        {"sqrt", Operation::sqrt}, {"exp", Operation::exp},   {"log", Operation::log},
        {"ln", Operation::log},    {"sin", Operation::sin},   {"cos", Operation::cos},
        {"tanh", Operation::tanh}, {"erf", Operation::erf},   {"erfc", Operation::erfc},
        {"abs", Operation::abs},   {"step", Operation::step}, {"pow", Operation::pow},
        {"min", Operation::min},   {"max", Operation::max}};
    std::vector<std::string> known = {"tan", "sinh", "cosh"};
    for (const auto& entry : plain) known.push_back(entry.first);
    if (std::ranges::find(known, word) == known.end())
      fail(fmt::format("unknown function '{}'; {}", word, suggestion(word, known)));
    const Id first = sum();
    Id second = first;
    if (word == "pow" || word == "min" || word == "max") {
      expect(",");
      second = sum();
    }
    expect(")");
    if (word == "pow") return all_.power(first, second);
    if (plain.contains(word)) return all_.call(plain.at(word), first, second);
    if (word == "tan") {
      const Id sine = all_.call(Operation::sin, first);
      return all_.multiply(sine, inverse(all_.call(Operation::cos, first)));
    }
    const Id rising = all_.call(Operation::exp, first);
    return all_.scale(all_.add(rising, inverse(rising), word == "cosh" ? 1 : -1), 0.5);
  }

  std::string_view text_;
  size_t at_ = 0, end_ = 0;
  int depth_ = 0;
  ParsedFormula result_;
  Expressions& all_ = result_.expressions;
  std::map<std::string, Id> names_;
};

}  // namespace

ParsedFormula parse_formula(std::string_view text) {
  constexpr size_t max_length = 4000;
  if (text.size() > max_length) throw InputError(fmt::format("a formula may have {} characters", max_length));
  return FormulaParser(text).parse();
}

}  // namespace mote
