#include <fmt/format.h>

#include <numbers>

#include "io/deck/sweep.hpp"
#include "sim/integrators/md/verlet.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const char* const small_melt = R"(units: lj
system: {lattice: {kind: fcc, cells: [6, 6, 6], density: 0.8442}, velocities: {temperature: 1.44}}
forces: {lj: {cutoff: 2.5, shift: true, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}}
run: [{steps: 200, dt: 0.005}, {steps: 3000, dt: 0.005}]
output: {log: {every: 20}}
)";

}  // namespace

DEVICE_TEST("the shifted melt conserves energy and momentum") {
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  DeckRun run(device, small_melt, {precision});
  run.run();
  const StageReport& liquid = run.simulation.progress().reports().back();
  CHECK(std::abs(liquid.energy_trend.slope().value()) / run.system.size() < 3e-5);
  CHECK(norm(run.engine.measure().front().momentum) / run.system.size() <
        (precision == Precision::mixed ? 1e-7 : 1e-14));
}

DEVICE_TEST("the Langevin liquid has NIST's energy and pressure") {
  if (!has_reference()) return;
  const Deck example = Sweep::load(MOTE_SOURCE_DIR "/inputs/nist_lj_liquid.yaml").deck({});
  DeckRun run(device, example.resolved(), {}, {"run.measure.steps=40000"});
  run.run();
  const Document row =
      read_yaml(reference("md/ensembles.yaml")).find("lj_fluid_nvt")->find("rows")->items.at(8);
  REQUIRE(number_at(row, "1") == 0.82);
  const Named<BlockAverage>& averages = run.simulation.progress().reports().back().averages;
  CHECK_THAT(named(averages, "temperature").mean(), WithinAbs(number_at(row, "0"), 0.01));
  CHECK_THAT(named(averages, "potential").mean() / 500, WithinAbs(number_at(row, "2"), 0.01));
  CHECK_THAT(named(averages, "pressure").mean(), WithinAbs(number_at(row, "4"), 0.05));
}

DEVICE_TEST("free particles reach the bath's temperature at the rate that the damping sets") {
  const std::string units = GENERATE("lj", "metal", "real");
  DeckRun run(device, R"(units: lj
types: {light: {mass: 2}, heavy: {mass: 50}}
system: {lattice: {kind: sc, cells: [25, 25, 25], constant: 100}, type: {light: 0.5, heavy: 0.5}}
forces: {lj: {cutoff: 10, coefficients: [{types: [1, 1], epsilon: 0, sigma: 1}, {types: [2, 2], epsilon: 0, sigma: 1}]}}
run: {steps: 100, dt: 0.01, thermostat: {kind: langevin, temperature: 300, damping: 0.4}}
output: {log: {every: 20}}
)",
              {GENERATE(Precision::mixed, Precision::full)}, {"units=" + units});
  run.run();
  for (const Sample& sample : run.samples) {
    CHECK_THAT(named(sample.columns, "temperature"),
               WithinRel(300 * -std::expm1(-2 * sample.time / 0.4), 0.025));
  }
}

TEST_CASE("the GPU draws the CPU's Langevin noise", "[gpu]") {
  const std::unique_ptr<Device> gpu = gpu_or_skip();
  if (!gpu) return;
  const auto end_on = [](Device& device) {
    return DeckRun(
               device, small_melt, {Precision::full},
               {"run={steps: 100, dt: 0.005, thermostat: {kind: langevin, temperature: 2, damping: 0.1}}"})
        .run();
  };
  CHECK(max_distance(end_on(*gpu).velocity, end_on(*make_cpu_device()).velocity) < 1e-9);
}

DEVICE_TEST("argon moves alike in lj, metal and real units") {
  constexpr double sigma = 3.405;
  const double tau_in_fs = sigma * 1e5 * std::sqrt(39.948e-3 / 996);
  const State reduced = DeckRun(device, small_melt, {Precision::full}, {"run={steps: 50, dt: 0.005}"}).run();
  const std::string units = GENERATE("metal", "real");
  const State physical =
      DeckRun(device, small_melt, {Precision::full},
              {"units=" + units, "types.1.mass=39.948 g/mol",
               fmt::format("system.lattice.density={} nm^-3", 0.8442 / std::pow(sigma / 10, 3)),
               fmt::format("system.velocities.temperature={} K", 1.44 * 996 / 8.314462618),
               "forces.lj.cutoff=0.85125 nm", "forces.lj.coefficients.epsilon=0.996 kJ/mol",
               "forces.lj.coefficients.sigma=3.405 A",
               fmt::format("run={{steps: 50, dt: {} fs}}", 0.005 * tau_in_fs)})
          .run();
  std::vector<Vec3d> scaled = physical.position;
  for (Vec3d& position : scaled) position = position * (1 / sigma);
  // LAMMPS's constants, which Mote shares, differ from today's in the sixth digit.
  CHECK(max_distance(scaled, reduced.position) < 1e-4);
}

DEVICE_TEST("an orbit takes Kepler's period in solar and galactic units") {
  const auto [units, mass, radius, speed] =
      GENERATE(std::tuple(UnitSystem::solar, 1.0, 1.0, 2 * std::numbers::pi * 0.99998111),
               std::tuple(UnitSystem::galactic, 1e11, 8.0, 231.86519));
  System system = system_at({}, {{0, 0, 0}, {radius, 0, 0}});
  system.mass = {mass, 0};
  system.state.velocity[1] = {0, speed, 0};
  const ForcesConfig forces{.gravity = GravityConfig{.constant = units_of(units).gravitational_constant}};
  Engine engine(device, {&system, 1}, forces, units_of(units), {Precision::full});
  engine.evaluate();
  Verlet(engine, 2 * std::numbers::pi * radius / speed / 4000).advance(0, 4000, false);
  CHECK(max_distance(engine.state().position, system.state.position) < 2e-5 * radius);
}

DEVICE_TEST("a stage given a time ends exactly at it") {
  DeckRun run(device, R"(units: nbody
system: {plummer: {count: 1}, velocity: [1, 0, 0]}
forces: {gravity: {}}
run: [{time: 0.3, dt: 0.1}, {time: 0.25, dt: 0.1}, {steps: 0, dt: 1}, {time: 0.01, dt: 5}]
)");
  CHECK_THAT(run.run().position[0].x - run.system.state.position[0].x, WithinAbs(0.56, 1e-15));
  REQUIRE(run.samples.size() == 4);
  CHECK(run.samples[1].step == 3);
  CHECK(run.samples[1].time == 0.3);
  CHECK(run.samples[2].step == 6);
  CHECK(run.samples[3].time == 0.3 + 0.25 + 0.01);
}

DEVICE_TEST("a blow-up names its step, particles and distance") {
  // The second particle coasts in steps of 2, and lands 0.3 from a far heavier one.
  System system = system_at({}, {{50, 0, 0}, {-20.3, 0, 0}, {0, 0, 0}});
  system.mass[2] = 1e8;
  system.state.velocity[1] = {2, 0, 0};
  Engine engine(device, {&system, 1}, unit_lennard_jones(2.1), units_of(UnitSystem::lj),
                {GENERATE(Precision::mixed, Precision::full)});
  engine.evaluate();
  Verlet verlet(engine, 1);
  CHECK_THROWS_WITH(verlet.advance(0, 100, false),
                    contains("step 10: particle 2 ") && contains("particle 3 (type 1), at distance 0.3"));
}

TEST_CASE("block averages see through correlation") {
  // An autoregressive series whose mean has the standard error 1 / ((1 - memory) sqrt(12 n)).
  constexpr int count = 1 << 16;
  constexpr double memory = 0.9;
  Random random(2);
  BlockAverage average;
  Trend trend;
  double value = 0;
  for (int i = 0; i < count; ++i) {
    value = memory * value + random.between(-0.5, 0.5);
    average.add(3 + value);
    trend.add(i, value + 0.01 * i);
  }
  const double expected = 1 / ((1 - memory) * std::sqrt(12.0 * count));
  CHECK_THAT(average.error().value(), WithinRel(expected, 0.3));
  CHECK_THAT(average.mean(), WithinAbs(3, 4 * expected));
  CHECK_THAT(trend.slope().value(), WithinRel(0.01, 1e-3));
}
