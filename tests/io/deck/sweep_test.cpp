#include "io/deck/sweep.hpp"

#include <sstream>

#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

Sweep sweep_with(const std::vector<std::string>& changes = {}) {
  std::istringstream text(R"(units: galactic
sweep:
  M: {range: [0.1, 0.5, 0.2]}
  gravity: [{softening: 1}, {softening: 2, kernel: spline}]
  seed: {range: [1, 4]}
system:
  plummer: {count: 10, scale: 1, mass: $M Msun}
forces: {gravity: $gravity}
run: {steps: 1, dt: 1}
output: {final: "m${M}_$$.csv"}
)");
  return {text, "deck.yaml", changes};
}

}  // namespace

TEST_CASE("a sweep's jobs cover its grid, with the last variable fastest") {
  const Sweep sweep = sweep_with();
  REQUIRE(sweep.jobs() == 24);
  const Config config = sweep.deck(14).config();
  CHECK(config.system[0].plummer->mass == 0.3);
  CHECK(config.forces.gravity->kernel == SofteningKernel::spline);
  CHECK(config.seed == 3);
  CHECK(config.output.final_state == "m0.3_$.csv");
  CHECK(parse_deck(sweep.deck(14).resolved()).resolved() == sweep.deck(14).resolved());
  CHECK(sweep_with({"output.final=end_$seed.csv"}).deck(14).config().seed == 3);
  CHECK(sweep_with({"sweep.M=7"}).jobs() == 8);
}

TEST_CASE("a variable named after a key sets it") {
  const Sweep sweep = sweep_with({"sweep={M: 1, gravity: [{}], run.0.dt: [1 Myr, 0.5]}"});
  CHECK(sweep.deck(1).config().run[0].dt == 0.5);
  const Sweep narrowed = sweep_with({"sweep={M: 1, gravity: [{}], run.0.dt: [1, 2]}", "sweep.run.0.dt=0.25"});
  CHECK(narrowed.jobs() == 1);
  CHECK(narrowed.deck(0).config().run[0].dt == 0.25);
}

TEST_CASE("a mistake in a sweep is refused by name") {
  const auto [change, message] = GENERATE(table<std::string, std::string>({
      {"run.dt=$m", "no variable 'm'; did you mean 'M'?"},
      {"sweep.T=[1, 2]", "never uses $T"},
      {"sweep.M=[]", "expected a list of values"},
      {"sweep.M={range: [5, 1]}", "a step that leads to the last"},
      {"sweep.M={range: [1, 5, 0]}", "at most 100000 jobs"},
      {"sweep.M={range: [1, 1e5]}", "at most 100000 jobs"},
      {"sweep.M=[-1]", "deck.yaml:7: system.plummer.mass: must be above 0"},
      {"output.final=a$gravity", "must stand alone"},
      {"seed=9", "the sweep sets this key"},
      {"sweep=[1]", "expected 1 to 64 variables"},
  }));
  CHECK_THROWS_WITH(sweep_with({change}).deck(0), contains(message));
  CHECK_THROWS_WITH(sweep_with().deck(24), contains("from 0 to 23"));
}
