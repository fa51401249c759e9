// Thermostats, the barostat, deformation, driven groups and the minimiser.
#include <fmt/format.h>

#include <numeric>

#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const char* const small_liquid = R"(units: lj
system: {lattice: {kind: fcc, cells: [3, 3, 3], density: 0.8}, velocities: {temperature: 2}}
groups: {bottom: {slab: {axis: z, max: 0.5}}, top: {slab: {axis: z, min: 4}}}
forces: {lj: {cutoff: 2, switch: 1.6, epsilon: 1, sigma: 1}}
output: {log: {every: 10}}
)";

struct Moments {
  double mean = 0, variance = 0;
};

/// Without the first tenth.
Moments moments_of(const DeckRun& run, const std::string& column) {
  const std::span<const Sample> rows = std::span(run.samples).subspan(run.samples.size() / 10);
  const auto count = static_cast<double>(rows.size());
  Moments moments;
  for (const Sample& row : rows) moments.mean += named(row.columns, column) / count;
  for (const Sample& row : rows)
    moments.variance += square(named(row.columns, column) - moments.mean) / count;
  return moments;
}

double last(const DeckRun& run, const std::string& column) {
  return named(run.samples.back().columns, column);
}

struct Interruption final : RunListener {
  void on_checkpoint(std::span<const int32_t> /*replicas*/, bool /*is_requested*/) override {
    simulation->persist(checkpoints.emplace_back());
  }
  Simulation* simulation = nullptr;
  std::vector<Archive> checkpoints;
};

}  // namespace

DEVICE_TEST("thermostats give the kinetic energy its canonical mean and variance") {
  // A slow chain has another splitting than a fast one.
  const auto [kind, damping] = GENERATE(
      std::pair<std::string, double>{"bussi", 0.1}, std::pair<std::string, double>{"langevin", 0.1},
      std::pair<std::string, double>{"nose_hoover", 0.1}, std::pair<std::string, double>{"nose_hoover", 0.2});
  CAPTURE(kind, damping);
  DeckRun run(
      device, small_liquid, {},
      {"system.lattice.cells=[2, 2, 2]", "groups=null",
       fmt::format("run={{steps: 60000, dt: 0.004, thermostat: {{kind: {}, temperature: 1.5, damping: {}}}}}",
                   kind, damping)});
  run.run();
  const double degrees = kind == "langevin" ? 96 : 93;
  const Moments kinetic = moments_of(run, "kinetic");
  CHECK_THAT(kinetic.mean, WithinRel(degrees / 2 * 1.5, 0.015));
  CHECK_THAT(kinetic.variance, WithinRel(degrees / 2 * 1.5 * 1.5, 0.12));
}

DEVICE_TEST("the barostat gives an ideal gas its gamma distribution of volumes") {
  const std::string kind = GENERATE("bussi", "nose_hoover", "langevin");
  CAPTURE(kind);
  // With only eight particles, a miscounted degree of freedom would show as 12%.
  DeckRun run(device, fmt::format(R"(units: lj
system: {{lattice: {{kind: sc, cells: [2, 2, 2], density: 0.01}}, velocities: {{temperature: 2}}}}
forces: {{soft: {{cutoff: 2, a: 0}}}}
run: {{steps: 60000, dt: 0.04, thermostat: {{kind: {}, temperature: 2, damping: 0.5}}, barostat: {{pressure: 0.02, damping: 0.5}}}}
output: {{log: {{every: 10}}}})",
                                  kind));
  run.run();
  const double shape = kind == "langevin" ? 9 : 8;
  const Moments volume = moments_of(run, "volume");
  CHECK_THAT(volume.mean, WithinRel(shape * 100, 0.04));
  CHECK_THAT(volume.variance, WithinRel(shape * 100 * 100, 0.15));
}

DEVICE_TEST("a liquid's volume fluctuates as much as its compressibility says") {
  const auto volume_at = [&](double pressure) {
    DeckRun run(device, small_liquid, {},
                {"system.lattice.cells=[2, 2, 2]", "groups=null",
                 fmt::format("run={{steps: 50000, dt: 0.004, thermostat: {{kind: bussi, temperature: 2, "
                             "damping: 0.1}}, barostat: {{pressure: {}, damping: 0.3}}}}",
                             pressure)});
    run.run();
    CHECK_THAT(moments_of(run, "pressure").mean, WithinRel(pressure, 0.02));
    return moments_of(run, "volume");
  };
  const Moments low = volume_at(4);
  const Moments high = volume_at(6);
  CHECK_THAT(std::sqrt(low.variance * high.variance), WithinRel(2 * (low.mean - high.mean) / (6 - 4), 0.15));
}

DEVICE_TEST("thermostats and barostats conserve their extended energy to second order") {
  const std::string bath = "thermostat: {kind: nose_hoover, temperature: 1.2, damping: 0.2}";
  const std::string coupling = GENERATE_COPY(
      std::string(bath), std::string("thermostat: {kind: bussi, temperature: 1.2, damping: 0.2}"),
      bath + ", hold: bottom", std::string("barostat: {pressure: 4, damping: 1}"),
      bath + ", barostat: {pressure: 4, damping: 1}", bath + ", barostat: {x: 3, z: 4, damping: 1}",
      bath + ", barostat: {pressure: 4, coupling: triclinic, damping: 1}");
  CAPTURE(coupling);
  const auto scatter = [&](double dt) {
    DeckRun run(device, small_liquid, {Precision::full},
                {"box.tilt=[0.2, 0.1, -0.1]", fmt::format("run={{time: 3, dt: {}, {}}}", dt, coupling)});
    run.run();
    return std::sqrt(moments_of(run, "conserved").variance / moments_of(run, "total").variance);
  };
  const double coarse = scatter(0.002);
  CHECK(coarse < 0.005);
  CHECK(scatter(0.0005) < coarse / 5);
}

DEVICE_TEST("dissipative particle dynamics keeps momentum and has Groot and Warren's pressure") {
  DeckRun run(device, R"(units: lj
system: {random: {count: 375, density: 3, min_distance: 0.1}}
forces: {dpd: {cutoff: 1, a: 25, gamma: 4.5, temperature: 1}}
run: {steps: 4000, dt: 0.01}
output: {log: {every: 10}})");
  run.run();
  CHECK_THAT(moments_of(run, "temperature").mean, WithinRel(1.0, 0.025));
  CHECK_THAT(moments_of(run, "pressure").mean, WithinRel(23.65, 0.015));
  CHECK(norm(run.engine.measure().front().momentum) < 1e-2);
}

DEVICE_TEST("a deformed box has its strain, and the energy changes by the work done on it") {
  const std::string component = GENERATE("z", "xy", "yz");
  CAPTURE(component);
  DeckRun run(device, small_liquid, {Precision::full},
              {"output.log.every=1",
               fmt::format("run={{time: 2.0005, dt: 0.001, deform: {{{}: {{engineering_rate: {}}}}}}}",
                           component, component == "z" ? -0.1 : 0.9)});
  const Box before = run.system.state.box;
  const State end = run.run();
  const Box box = run.engine.particles().unflipped_box(0);
  if (component == "z") {
    CHECK_THAT(box.size.z, WithinRel(before.size.z * (1 - 0.1 * 2.0005), 1e-11));
  } else {
    CHECK_THAT(component == "xy" ? box.xy : box.yz, WithinRel(before.size.x * 0.9 * 2.0005, 1e-11));
    CHECK(std::abs(end.box.xy + end.box.yz) < 0.6 * box.size.x);
  }
  // Flips keep the unwrapped positions: the centre of mass, which is at rest, only follows the strain.
  const auto center = [](const State& state) {
    return std::accumulate(state.position.begin(), state.position.end(), Vec3d{}) * (1.0 / 108);
  };
  CHECK(norm(box.fractional(center(end)) - before.fractional(center(run.system.state))) < 1e-10);
  if (component != "z") return;
  // Squeezed slowly, the liquid's stress is nearly its pressure.
  double done = 0;
  for (size_t row = 1; row < run.samples.size(); ++row) {
    const auto at = [&](size_t index, const char* column) {
      return named(run.samples[index].columns, column);
    };
    done += (at(row, "pressure") + at(row - 1, "pressure")) / 2 * (at(row - 1, "volume") - at(row, "volume"));
  }
  CHECK_THAT(run.samples.back().total_energy - run.samples.front().total_energy, WithinRel(done, 0.1));
}

DEVICE_TEST("held, moved and pushed groups do as they are told") {
  DeckRun run(device, small_liquid, {},
              {"run={steps: 200, dt: 0.005, hold: bottom, move: {group: top, velocity: [{from: 0, to: 1}, "
               "0, 0]}, thermostat: {kind: langevin, temperature: 1, damping: 1}}"});
  const State end = run.run();
  for (const int32_t tag : named(run.system.groups, "bottom"))
    CHECK(norm(end.position[tag] - run.system.state.position[tag]) < 1e-12);
  for (const int32_t tag : named(run.system.groups, "top"))
    CHECK(norm(end.position[tag] - run.system.state.position[tag] - Vec3d{0.5, 0, 0}) < 1e-12);

  DeckRun pushed(device, small_liquid, {Precision::full},
                 {"run=[{steps: 200, dt: 0.005, push: {group: top, force: [0, {from: 0, to: 3}, 0]}}, "
                  "{steps: 50, dt: 0.005}]"});
  pushed.run();
  CHECK(norm(pushed.engine.measure().front().momentum - Vec3d{0, 1.5 * 18, 0}) < 1e-9);

  DeckRun limited(device, small_liquid, {}, {"run={steps: 1, dt: 0.01, max_move: 0.002}"});
  CHECK_THAT(max_distance(limited.run().position, limited.system.state.position), WithinRel(0.002, 1e-9));
}

DEVICE_TEST("a stage's own forces ramp, and leave with the stage") {
  DeckRun run(device, small_liquid, {Precision::full},
              {"groups=null",
               "run=[{steps: 100, dt: 0.005, hold: all, forces: {lj: null, soft: {cutoff: 1.5, a: {from: "
               "0, to: 10}}}}, {steps: 10, dt: 0.005, hold: all}]"});
  const double lj = DeckRun(device, small_liquid, {Precision::full}).engine.measure().front().potential();
  run.run();
  REQUIRE(run.samples.size() == 12);
  const double full = 108 * 6 * 10 * (1 + std::cos(half_turn * std::cbrt(4 / 0.8) / std::sqrt(2) / 1.5));
  for (size_t row = 0; row <= 10; ++row) {
    CHECK_THAT(named(run.samples[row].columns, "soft"),
               WithinAbs(full * static_cast<double>(row) / 10, 1e-9));
    CHECK(named(run.samples[row].columns, "vdw") == 0);
  }
  CHECK(last(run, "soft") == 0);
  CHECK_THAT(last(run, "vdw"), WithinRel(lj, 1e-12));
}

DEVICE_TEST("the minimiser finds copper's lattice constant, and keeps the velocities and the time") {
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const std::string coupling = GENERATE("isotropic", "triclinic");
  CAPTURE(precision, coupling);
  DeckRun run(device,
              fmt::format(R"(units: metal
types: {{Cu: {{mass: 63.546}}}}
box: {{tilt: [{}, 0, 0]}}
system: {{lattice: {{kind: fcc, constant: 3.55, cells: [4, 4, 4]}}, velocities: {{temperature: 600}}}}
forces: {{eam: {{file: '{}/inputs/copper_nanowire.eam'}}}}
run: [{{steps: 20, dt: 0.002}}, {{minimize: {{force: 1.0e-4, box: {{pressure: 0, coupling: {}}}}}}}]
output: {{log: {{every: 20}}}})",
                          coupling == "triclinic" ? 0.3 : 0, MOTE_SOURCE_DIR, coupling),
              {precision});
  const State end = run.run();
  CHECK_THAT(run.simulation.progress().reports().back().ended_by, contains("convergence"));
  CHECK(run.simulation.progress().now().step < 1500);
  CHECK(max_distance(run.engine.forces(), std::vector<Vec3d>(256)) <= 1e-4);
  // The potential was fitted to these.
  CHECK(norm(end.box.size * 0.25 - Vec3d{3.615, 3.615, 3.615}) < 2e-3);
  CHECK(std::abs(end.box.xy) < 1e-2);
  CHECK_THAT(last(run, "potential") / 256, WithinAbs(-3.54, 1e-3));
  CHECK(run.simulation.progress().now().time == 0.04);
  CHECK_THAT(last(run, "kinetic"), WithinRel(named(run.samples[1].columns, "kinetic"), 1e-12));
}

DEVICE_TEST("neither output nor resuming changes a bit of a study with every kind of stage") {
  const std::string deck = R"(units: lj
system: {polymers: {chains: 32, beads: 12, density: 0.7, angles: true}, velocities: {temperature: 1}}
groups: {few: {ids: [1, 2, 3]}, others: {ids: [50, 51, 52]}}
forces:
  lj: {cutoff: 2, epsilon: 1, sigma: 0.9, tail: true}
  bonds: {style: harmonic, k: 100, r0: 1}
  angles: {style: cosine, k: 1}
  special: {lj: [0, 0.5, 0.5]}
run:
  - {steps: 45, dt: 0.005, max_move: 0.05, forces: {lj: null, soft: {cutoff: 1.2, a: {from: 10, to: 90}}}, thermostat: {kind: langevin, temperature: {from: 2, to: 1}, damping: 1}}
  - {steps: 90, minimize: {box: {pressure: 1}}}
  - {steps: 45, dt: 0.005, forces: {dpd: {cutoff: 1.3, a: 5, gamma: 3, temperature: 1}}}
  - {time: 0.2222, dt: 0.005, thermostat: {kind: nose_hoover, temperature: 1, damping: 0.2}, barostat: {pressure: {from: 1, to: 9}, coupling: triclinic, damping: 0.3}}
  - {steps: 150, dt: 0.004, thermostat: {kind: bussi, temperature: 1, damping: 0.1}, deform: {xy: {engineering_rate: 1.5}}, hold: few}
  - {steps: 45, dt: 0.002, push: {group: others, force: [1, 0, 0]}}
  - {steps: 20, dt: 0.002, barostat: {pressure: 3, damping: 1}}
output: {log: {every: never}}
)";
  const State expected = DeckRun(device, deck).run();
  const std::vector<std::string> busy = {"output.log.every=7", "output.checkpoint.every=15"};
  DeckRun first(device, deck, {}, busy);
  Interruption interruption;
  interruption.simulation = &first.simulation;
  first.simulation.run(interruption);
  CHECK(first.engine.state().position == expected.position);
  REQUIRE(interruption.checkpoints.size() >= 29);
  for (const Archive& saved : interruption.checkpoints) {
    CAPTURE(SavedProgress::in(saved).step);
    Simulation resumed(device, first.deck.config(), first.system);
    Archive restoring(saved.entries());
    resumed.persist(restoring);
    RunListener nobody;
    resumed.run(nobody);
    CHECK((resumed.state().position == expected.position && resumed.state().velocity == expected.velocity));
  }
}
