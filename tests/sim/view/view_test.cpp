#include "sim/base/ticks.hpp"
#include "sim/view/column_reader.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

constexpr const char* small_melt = R"(
units: lj
system: {lattice: {kind: fcc, cells: [5, 5, 5], density: 0.8}, type: {1: 0.7, 2: 0.3}, velocities: {temperature: 3}}
types: {1: {mass: 1}, 2: {mass: 3}}
forces:
  lj: {cutoff: 2.5, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}, {types: [2, 2], epsilon: 1, sigma: 0.9}]}
run: [{steps: 150, dt: 0.005, thermostat: {kind: langevin, temperature: 2, damping: 1}}, {steps: 150, dt: 0.004}]
)";

/// Looks, and asks for single steps, at random.
struct Restless final : RunListener {
  Request on_progress(TimePoint /*now*/) override {
    return random.chance(0.5) ? Request::look : Request::none;
  }
  bool wants_look(int32_t /*replica*/) override { return true; }
  bool on_look(Replica /*replica*/, const Sample& sample) override {
    if (promised) CHECK(sample.step == looks.back().step + 1);
    looks.push_back(sample);
    return promised = random.chance(0.4);
  }

  Random random{5};
  std::vector<Sample> looks;
  bool promised = false;
};

}  // namespace

DEVICE_TEST("a look sees what the log would, and changes no bit") {
  DeckRun alone(device, small_melt, {}, {"output.log.every=1"});
  const State expected = alone.run();
  DeckRun watched(device, small_melt);
  Restless listener;
  watched.simulation.run(listener);
  CHECK(max_distance(watched.engine.state().velocity, expected.velocity) == 0);
  CHECK(listener.looks.size() > 10);
  for (const Sample& look : listener.looks)
    CHECK(look.total_energy == alone.samples.at(look.step).total_energy);
}

DEVICE_TEST("columns hold each particle's own values, in whole or thinned") {
  DeckRun simulation(device, small_melt);
  const State state = simulation.run();
  const std::vector<Vec3d> forces = simulation.engine.forces();
  const std::vector<double> energies = simulation.engine.particle_energies();
  for (const int32_t most : {500, 100}) {
    const ViewFrame view_frame =
        ColumnReader(simulation.engine).view_frame(0, 0, ColumnReader::names(), most);
    CHECK(view_frame.size() == static_cast<size_t>(most));
    for (size_t i = 0; i < view_frame.size(); ++i) {
      const auto tag = static_cast<size_t>(view_frame.column("id")[i]) - 1;
      const auto check = [&](const char* name, double expected) {
        CHECK_THAT(view_frame.column(name)[i] + view_frame.offset_of(name),
                   WithinAbs(expected, 1e-6 * (5 + std::abs(expected))));
      };
      check("y",
            state.position[tag].y - state.box.size.y * std::floor(state.position[tag].y / state.box.size.y));
      check("type", simulation.system.type[tag]);
      check("mass", simulation.system.mass[tag]);
      check("speed", norm(state.velocity[tag]));
      check("vz", state.velocity[tag].z);
      check("force", norm(forces[tag]));
      check("fx", forces[tag].x);
      check("energy", energies[tag]);
    }
  }
}

TEST_CASE("ticks lie in their range, and their labels are their values") {
  Random random(3);
  for (int trial = 0; trial < 500; ++trial) {
    const double width = std::pow(10, random.between(-20, 20));
    const double low = width * random.between(-1, 1) * std::pow(10, random.between(0, 9));
    const std::vector<Tick> ticks = ticks_between(low, low + width, 6);
    CHECK((ticks.size() >= 3 && ticks.size() <= 10));
    for (const Tick& tick : ticks) {
      CHECK_THAT(tick.value, WithinAbs(low + width / 2, 0.5001 * width));
      CHECK_THAT(std::stod(tick.label), WithinAbs(tick.value, 1e-4 * width));
    }
  }
}

}  // namespace mote::test
