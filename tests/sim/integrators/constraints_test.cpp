#include <fmt/format.h>

#include <numeric>

#include "io/job/set_up.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

/// It has rigid waters, clusters of one, two and three hydrogens, and free atoms.
std::string spirits(const std::string& stage) {
  return fmt::format(R"(units: real
system:
  - {{name: spirit, molecules: {{file: '{}/inputs/ethanol.data', count: 4, box: [12.5, 12.5, 12.5]}}, velocities: {{temperature: 300}}}}
  - {{molecules: {{model: spce, around: spirit, count: 44, ions: {{Na: 1, Cl: 1}}}}, velocities: {{temperature: 300}}}}
groups: {{spirit: {{part: spirit}}, oxygens: {{type: OW}}}}
forces:
  lj: {{cutoff: 6, switch: 4.5, mixing: arithmetic}}
  coulomb: {{method: reaction_field, epsilon_rf: 1e20}}
  special: {{lj: [0, 0, 0.5], coulomb: [0, 0, 0.5]}}
  bonds: {{}}
  angles: {{}}
  dihedrals: {{}}
constraints: {{bonds: hydrogen}}
run:
  - {{steps: 60, minimize: {{box: {{pressure: 1}}}}}}
  - {{steps: 200, dt: 1, thermostat: {{kind: langevin, temperature: 300, damping: 20}}}}
  - {{{}}}
output: {{log: {{every: 10}}}}
)",
                     MOTE_SOURCE_DIR, stage);
}

/// Of one column, from step 260 on, where the last stage has begun.
std::vector<double> last_stage_of(const DeckRun& run, const std::string& column) {
  std::vector<double> values;
  for (const Sample& row : run.samples) {
    if (row.step > 260) values.push_back(named(row.columns, column));
  }
  return values;
}

double spread_of(const std::vector<double>& values) {
  return *std::max_element(values.begin(), values.end()) - *std::min_element(values.begin(), values.end());
}

void check_distances(const System& system, const State& state) {
  double worst = 0;
  double fastest = 0;
  const auto check = [&](int32_t a, int32_t b, double length) {
    const Vec3d d = state.box.shortest(state.position[a] - state.position[b]);
    worst = std::max(worst, std::abs(norm(d) - length));
    fastest = std::max(fastest, std::abs(dot(d, state.velocity[a] - state.velocity[b])));
  };
  for (const Water& water : system.constraints.waters) {
    check(water.tags[0], water.tags[1], 1);
    check(water.tags[0], water.tags[2], 1);
    check(water.tags[1], water.tags[2], 2 * std::sin(109.47 / 360 * half_turn));
  }
  for (const ShakeCluster& shake_cluster : system.constraints.shake_clusters) {
    for (const int32_t tag : tags_of(shake_cluster).subspan(1))
      check(shake_cluster.tags[0], tag, system.type_names[system.type[tag]] == "HO" ? 0.945 : 1.09);
  }
  CHECK(worst < 1e-10);
  CHECK(fastest < 1e-12);
}

}  // namespace

DEVICE_TEST("constraints hold, at the right temperature, under every thermostat and the barostat") {
  const std::string kind = GENERATE("langevin", "bussi", "nose_hoover");
  CAPTURE(kind);
  DeckRun run(device, spirits(fmt::format(
                          "steps: 2500, dt: 2, thermostat: {{kind: {}, temperature: 300, damping: 20}}, "
                          "barostat: {{pressure: 1, damping: 1000}}",
                          kind)));
  CHECK(run.system.constraints.waters.size() == 42);
  CHECK(run.system.constraints.shake_clusters.size() == 12);
  check_distances(run.system, run.system.state);
  check_distances(run.system, run.run());
  const auto mean_of = [&](const char* column) {
    const std::vector<double> rows = last_stage_of(run, column);
    return std::accumulate(rows.begin(), rows.end(), 0.0) / static_cast<double>(rows.size());
  };
  const double degrees = 6 * 42 + 3 * 2 + (27 - 6) * 4 - (kind == "langevin" ? 0 : 3);
  CHECK_THAT(mean_of("temperature"), WithinRel(300, 0.025));
  // At 2 fs, the whole steps' kinetic energy is about 1% below the half steps'.
  CHECK_THAT(2 * mean_of("kinetic") / degrees / 0.0019872067 / mean_of("temperature"),
             WithinAbs(0.989, 0.003));
}

DEVICE_TEST("constrained molecules conserve their extended energy to second order") {
  const std::string coupling = GENERATE("",
                                        ", thermostat: {kind: nose_hoover, temperature: 350, damping: 50}, "
                                        "barostat: {pressure: 3000, damping: 200}",
                                        ", barostat: {pressure: 3000, damping: 800, coupling: triclinic}");
  CAPTURE(coupling);
  std::vector<double> spreads;
  for (const double dt : {1.0, 0.25}) {
    DeckRun run(device, spirits(fmt::format("time: 200, dt: {}{}", dt, coupling)), {Precision::full});
    run.run();
    spreads.push_back(spread_of(last_stage_of(run, coupling.empty() ? "total" : "conserved")));
  }
  CHECK(spreads[0] < 0.3);
  CHECK(spreads[1] < spreads[0] / 8);
}

DEVICE_TEST("with the constraints' virial, the atoms' pressure is that of the molecules") {
  DeckRun run(device, R"(units: real
system: {molecules: {model: tip3p, count: 64}, velocities: {temperature: 300}}
forces: {lj: {cutoff: 6}, coulomb: {}}
run: {steps: 30, dt: 1})",
              {Precision::full});
  const State end = run.run();
  CHECK_THAT(named(run.samples.front().columns, "temperature"), WithinRel(300.0, 1e-12));
  const std::vector<Vec3d> forces = run.engine.forces();
  const Virial virial = run.engine.measure().front().forces.virial;
  double trace = virial[0] + virial[1] + virial[2];
  const std::vector<double>& mass = run.system.mass;
  for (const Water& water : run.system.constraints.waters) {
    const double whole = mass[water.tags[0]] + 2 * mass[water.tags[1]];
    Vec3d center;
    Vec3d velocity;
    Vec3d half_kick;
    for (const int32_t tag : water.tags) {
      half_kick += forces[tag] * (0.5 / whole / run.deck.units().mv2_to_energy);
      center += end.position[tag] * (mass[tag] / whole);
      velocity += end.velocity[tag] * (mass[tag] / whole);
    }
    trace += whole * (norm2(velocity) + norm2(half_kick)) * run.deck.units().mv2_to_energy;
    for (const int32_t tag : water.tags) trace -= dot(forces[tag], end.position[tag] - center);
  }
  CHECK_THAT(named(run.samples.back().columns, "pressure"),
             WithinAbs(trace / 3 / end.box.volume() * 68568.415, 1e-6));
}

DEVICE_TEST("the barostat gives a gas of rigid molecules the volume of as many atoms") {
  DeckRun run(device, R"(units: real
types: {OW: {charge: 0}}
system: {molecules: {model: spce, count: 6, box: [30, 30, 30]}, velocities: {temperature: 300}}
forces: {soft: {cutoff: 1, a: 0}, ignore: charges}
run: {steps: 40000, dt: 4, thermostat: {kind: langevin, temperature: 300, damping: 100}, barostat: {pressure: 10, damping: 200}}
output: {log: {every: 20}})");
  run.run();
  const std::vector<double> volumes = last_stage_of(run, "volume");
  CHECK_THAT(std::accumulate(volumes.begin(), volumes.end(), 0.0) / static_cast<double>(volumes.size()),
             WithinRel(7 * 0.0019872067 * 300 * 68568.415 / 10, 0.06));
}

DEVICE_TEST("held molecules stay, and a constraint that fails names its atoms") {
  DeckRun held(device, spirits("steps: 20, dt: 2, hold: spirit"), {}, {"run.0.steps=0", "run.1.steps=0"});
  const State end = held.run();
  CHECK(norm(end.position[7] - held.system.state.position[7]) < 1e-12);
  CHECK(norm(end.position[50] - held.system.state.position[50]) > 1e-3);
  CHECK_THROWS_WITH(DeckRun(device, spirits("steps: 20, dt: 2, hold: oxygens")),
                    contains("particles 37, 38 and 39 are constrained together"));

  DeckRun spun(device,
               "units: real\nsystem: {molecules: {model: spce, count: 1, box: [30, 30, 30]}, velocities: "
               "{temperature: 1e4}}\n"
               "forces: {lj: {cutoff: 12}, ignore: [charges]}\nrun: {steps: 5, dt: 30}");
  CHECK_THROWS_WITH(spun.run(),
                    contains("blow-up at step 0") && contains("constraints on particles 1, 2 and 3"));
}

TEST_CASE("hydrogens take their mass from their atoms, and flexible ones are warned of") {
  const std::string deck = spirits("steps: 1, dt: 2");
  const Setup light = set_up(parse_deck(deck));
  const System heavy = set_up(parse_deck(deck, {"hydrogen_mass=3"})).system;
  CHECK(light.warnings.empty());
  CHECK_THAT(heavy.mass[0], WithinRel(12.011 - 3 * (3 - 1.008), 1e-12));
  CHECK(heavy.mass[4] == 3);
  CHECK(heavy.mass[37] == light.system.mass[37]);
  CHECK_THAT(set_up(parse_deck(deck, {"constraints.bonds=none", "run.2.dt=1.4"})).warnings.at(0),
             contains("run.2.dt: 24 bonds to hydrogen are flexible"));
  CHECK_THROWS_WITH(set_up(parse_deck(deck, {"constraints.bonds=none"})),
                    contains("too fast for a step of 2 fs"));
  CHECK_THROWS_WITH(set_up(parse_deck(deck, {"hydrogen_mass=4.5"})),
                    contains("would leave particle 1 a mass of 1.5"));
  CHECK_THROWS_WITH(set_up(parse_deck(deck, {"constraints.oh=0.1"})),
                    contains("particles 37, 38 and 39 are too far"));
}
