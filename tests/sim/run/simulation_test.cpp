#include "io/job/set_up.hpp"
#include "sim/forces/force_field.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

constexpr const char* two_stages = R"(
units: lj
system: {lattice: {kind: fcc, density: 0.8, cells: [4, 4, 4]}, velocities: {temperature: 1}}
forces: {lj: {cutoff: 2.5, epsilon: 1, sigma: 1}}
run: [{steps: 30, dt: 0.004}, {steps: 30, dt: 0.004}]
)";

constexpr const char* two_stages_of_orbits = R"(
units: nbody
system: {bodies: [{mass: 1}, {mass: 0.1, position: [1, 0, 0], velocity: [0, 1, 0.2]}]}
forces: {gravity: {}}
run: [{time: 2, integrator: ias15}, {time: 2, integrator: ias15}]
)";

}  // namespace

DEVICE_TEST("a simulation that runs one stage at a time gives the bits of one that runs them all") {
  const char* deck = GENERATE(two_stages, two_stages_of_orbits);
  DeckRun whole(device, deck, {Precision::full});
  const State expected = whole.run();
  DeckRun staged(device, deck, {Precision::full});
  staged.simulation.run(staged, RunExtent::one_stage);
  CHECK(staged.simulation.progress().reports().size() == 1);
  CHECK_THAT(staged.simulation.state().time, WithinRel(whole.simulation.state().time / 2, 1e-14));
  staged.simulation.run(staged, RunExtent::one_stage);
  CHECK(staged.simulation.progress().is_finished());
  CHECK(staged.simulation.state().position == expected.position);
  CHECK(staged.samples.size() == whole.samples.size());
}

DEVICE_TEST("a simulation whose velocities are reversed between stages returns to its start") {
  const char* deck = GENERATE(two_stages, two_stages_of_orbits);
  DeckRun run(device, deck, {Precision::full});
  const State first = run.simulation.state();
  run.simulation.run(run, RunExtent::one_stage);
  State reversed = run.simulation.state();
  CHECK(max_distance(reversed.position, first.position) > 0.1);
  for (Vec3d& velocity : reversed.velocity) velocity = velocity * -1.0;
  run.simulation.set_states({&reversed, 1});
  CHECK(max_distance(run.run().position, first.position) < 1e-12);
}

DEVICE_TEST("a state that is set before the first stage runs as a system that starts from it") {
  const Deck deck = parse_deck(two_stages);
  const System other = set_up(parse_deck(two_stages, {"seed=7", "system.lattice.density=0.9"})).system;
  RunListener nobody;
  Simulation expected(device, deck.config(), other);
  expected.run(nobody);
  Simulation simulation(device, deck.config(), set_up(deck).system);
  State too_short = other.state;
  too_short.velocity.pop_back();
  CHECK_THROWS_AS(simulation.set_states({&too_short, 1}), std::invalid_argument);
  simulation.set_states({&other.state, 1});
  Archive too_early;
  CHECK_THROWS_AS(simulation.persist(too_early), std::invalid_argument);
  simulation.run(nobody);
  CHECK(simulation.state().position == expected.state().position);
  CHECK_THROWS_AS(simulation.set_states({&other.state, 1}), std::invalid_argument);
}

TEST_CASE("a box that walls stand on cannot be replaced") {
  const std::unique_ptr<Device> cpu = make_cpu_device();
  DeckRun run(
      *cpu, two_stages, {},
      {"box.periodic=[x, y]", "forces.walls={kind: harmonic, axis: z, side: high, epsilon: 1, cutoff: 1}"});
  State state = run.simulation.state();
  run.simulation.set_states({&state, 1});
  state.box.size.z += 1;
  CHECK_THROWS_AS(run.simulation.set_states({&state, 1}), std::invalid_argument);
}

}  // namespace mote::test
