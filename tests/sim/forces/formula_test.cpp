#include <fmt/format.h>

#include "kernels/formula/compiler.hpp"
#include "sim/formula/lowering.hpp"
#include "sim/formula/parser.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

struct RandomFormula {
  std::string text;
  std::function<double(double)> value;
};

/// Positive and of modest size for r near 1, so that any can be another's operand. Its parameter p is 0.7.
RandomFormula random_formula(Random& random, int depth) {
  if (depth == 0) {
    if (random.chance(0.6)) return {"r", [](double r) { return r; }};
    if (random.chance(0.5)) return {"p", [](double) { return 0.7; }};
    return {"1.25", [](double) { return 1.25; }};
  }
  using Form = std::pair<const char*, double (*)(double, double)>;
  static const std::vector<Form> forms = {
      {"({0} + {1})", [](double a, double b) { return a + b; }},
      {"({0}*{1})", [](double a, double b) { return a * b; }},
      {"({0}/{1})", [](double a, double b) { return a / b; }},
      {"({0}^-2)", [](double a, double) { return 1 / (a * a); }},
      {"({0}**1.5)", [](double a, double) { return a * std::sqrt(a); }},
      {"pow({0}, tanh({1}))", [](double a, double b) { return std::pow(a, std::tanh(b)); }},
      {"exp(-{0}/(1 + {0}))", [](double a, double) { return std::exp(-a / (1 + a)); }},
      {"(2 - sin({0})*cos({1}))", [](double a, double b) { return 2 - std::sin(a) * std::cos(b); }},
      {"(erf({0}) + erfc({1}))", [](double a, double b) { return std::erf(a) + std::erfc(b); }},
      {"(1 + abs(log({0})))", [](double a, double) { return 1 + std::abs(std::log(a)); }},
      {"(min({0}, {1}) + 2*max({0}, {1}))",
       [](double a, double b) { return std::min(a, b) + 2 * std::max(a, b); }},
      {"cosh(sinh(tan(1/(2 + {0}))))",
       [](double a, double) { return std::cosh(std::sinh(std::tan(1 / (2 + a)))); }}};
  const Form form = forms[static_cast<size_t>(random.between(0, static_cast<double>(forms.size())))];
  const RandomFormula a = random_formula(random, depth - 1);
  const RandomFormula b = random_formula(random, depth - 1);
  return {fmt::format(fmt::runtime(form.first), a.text, b.text),
          [=](double r) { return form.second(a.value(r), b.value(r)); }};
}

std::string formula_deck(const std::string& term) {
  return "units: lj\nsystem: {lattice: {kind: fcc, cells: [4, 4, 4], density: 0.85}, velocities: "
         "{temperature: 1}}\nrun: {steps: 50, dt: 0.005}\nforces: {" +
         term + "}";
}

}  // namespace

TEST_CASE("random formulas have their values, and forces that are their slopes") {
  const int seed = GENERATE(range(0, 200));
  Random random(seed);
  const RandomFormula formula = random_formula(random, 3);
  CAPTURE(formula.text);
  const Deck deck =
      parse_deck(formula_deck("formula: {energy: 'p*r + " + formula.text + "', p: 0.7, cutoff: 2}"));
  const double r = random.between(0.8, 1.3);
  const System system = system_at({}, {{r, 0, 0}, {0, 0, 0}});
  const std::unique_ptr<Device> cpu = make_cpu_device(1);
  Engine engine(*cpu, {&system, 1}, deck.config().forces, deck.units(), {Precision::full});
  engine.evaluate();
  CHECK_THAT(engine.measure().front().potential(), WithinRel(0.7 * r + formula.value(r), 1e-12));
  const double slope = 0.7 + (formula.value(r + 1e-6) - formula.value(r - 1e-6)) / 2e-6;
  CHECK_THAT(-engine.forces()[0].x, WithinAbs(slope, 1e-7 * (1 + std::abs(slope) + formula.value(r))));
}

DEVICE_TEST("Lennard-Jones typed as a formula follows the built-in one") {
  const EngineOptions options =
      GENERATE(EngineOptions{}, EngineOptions{Precision::full, {.staging_bytes = 0}});
  DeckRun typed(device,
                formula_deck("formula: {energy: 4*epsilon*((sigma/r)^12 - (sigma/r)^6), epsilon: 1, "
                             "sigma: 1, cutoff: 2.5, shift: true}"),
                options);
  DeckRun built_in(device, formula_deck("lj: {epsilon: 1, sigma: 1, cutoff: 2.5, shift: true}"), options);
  const double tolerance = options.precision == Precision::mixed ? 1e-4 : 1e-12;
  CHECK(max_distance(typed.run().position, built_in.run().position) < tolerance);
  CHECK_THAT(typed.samples.back().total_energy, WithinRel(built_in.samples.back().total_energy, tolerance));
}

TEST_CASE("only mathematics gets through the formula parser") {
  using Case = std::pair<std::string, std::string>;
  const Case bad = GENERATE(
      Case{"r + system(\"ls\")", "unknown function 'system'"}, Case{"exq(r)", "did you mean 'exp'"},
      Case{"2r", "column 2"}, Case{"r }", "expected an operator"}, Case{"r /* x */", "column 4"},
      Case{"(r", "expected ')'"}, Case{"r)", "closes nothing"}, Case{"r/0", "divides by zero"},
      Case{"a + 1", "does not depend on r"}, Case{"x; y = r; x = y", "must come after"},
      Case{"1e999*r", "within range"}, Case{"min(r)", "expected ','"},
      Case{std::string(500, '(') + "r", "too deeply"}, Case{std::string(5000, 'r'), "4000 characters"},
      Case{"((((r^16)^16)^16)^16)^16", "too large"});
  CHECK_THROWS_WITH(parse_formula(bad.first), contains(bad.second));
  ParsedFormula parsed = parse_formula("asm*r^2 + volatile");
  const std::string source = cuda_source_of(lower_formula(parsed.expressions, parsed.energy).program);
  CHECK_THAT(source, !contains("asm") && !contains("volatile"));
}

#ifdef MOTE_HAS_NVRTC
TEST_CASE("the tile kernel compiles around a formula with every function, without a GPU") {
  ParsedFormula parsed = parse_formula(
      "sqrt(r)*exp(-r) + log(r) - sin(r)*cos(r) + tanh(r)*erf(r)/erfc(r) + abs(r - 1)*step(r - 2) + r^a + "
      "min(r, 1)*max(r, 2)");
  FormulaProgram program = lower_formula(parsed.expressions, parsed.energy).program;
  const bool is_double = GENERATE(false, true);
  CHECK(compile_formula(program, {80, is_double, is_double, is_double, !is_double}).image.size() > 1000);
  if (is_double) return;
  // No NVRTC knows this card, so it gets PTX, which is text that ends with a zero.
  program.is_scaled = true;
  const CompiledFormula future = compile_formula(program, {990});
  REQUIRE(future.image.back() == '\0');
  CHECK_THAT(future.image.data(), contains(".entry " + future.kernels.front()));
}

TEST_CASE("a card that NVRTC does not know gets the newest PTX that it can run") {
  const std::array known = {75, 80, 86, 90};
  CHECK(architecture_option(86, known) == "-arch=sm_86");
  CHECK(architecture_option(89, known) == "-arch=compute_86");
  CHECK(architecture_option(120, known) == "-arch=compute_90");
  CHECK_THROWS_WITH(architecture_option(70, known), contains("7.0"));
}
#endif
