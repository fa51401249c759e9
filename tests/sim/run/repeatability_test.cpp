// The same bits, whatever does not belong to the physics.
#include "io/job/set_up.hpp"
#include "sim/integrators/md/verlet.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const char* const mixture = R"(units: lj
box: {tilt: [1, 0.5, -2]}
system:
  lattice: {kind: sc, cells: [18, 17, 16], density: 0.6}
  type: {A: 0.8, B: 0.2}
  velocities: {temperature: 2}
forces: {lj: {cutoff: 2.5, coefficients: [{types: [A, A], epsilon: 1, sigma: 0.9}, {types: [B, B], epsilon: 0.5, sigma: 0.8}]}}
run: [{steps: 70, dt: 0.004, thermostat: {kind: langevin, temperature: 2, damping: 0.5}}, {time: 0.301, dt: 0.004}]
)";

const char* const droplet = R"(units: lj
box: {periodic: [z]}
system: {lattice: {kind: fcc, cells: [7, 7, 5], density: 0.9}, velocities: {temperature: 4}}
forces: {lj: {cutoff: 2.5, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}}
run: {steps: 200, dt: 0.005}
)";

const char* const cluster = R"(units: nbody
system: {plummer: {count: 16500, masses: {kind: salpeter}}}
forces: {gravity: {softening: 0.01}}
run: {steps: 4, dt: 0.01}
)";

struct Ending {
  State state;
  Named<double> last_row;

  bool operator==(const Ending& other) const {
    return state.position == other.state.position && state.velocity == other.state.velocity &&
           last_row == other.last_row;
  }
};

Ending ending(Device& device, const char* deck, const EngineOptions& options,
              const std::vector<std::string>& changes = {}) {
  DeckRun run(device, deck, options, changes);
  State state = run.run();
  return {std::move(state), run.samples.back().columns};
}

}  // namespace

DEVICE_TEST("a run gives the same bits twice and at any output rate") {
  const char* deck = GENERATE(mixture, droplet, cluster);
  const EngineOptions options{GENERATE(Precision::mixed, Precision::full)};
  const Ending first = ending(device, deck, options);
  CHECK(ending(device, deck, options) == first);
  CHECK(ending(device, deck, options, {"output.log.every=1"}) == first);
  CHECK(ending(device, deck, options, {"output={log: {every: 7}, snapshots: {every: 3}}"}) == first);
  CHECK_FALSE(ending(device, deck, options, {"seed=2"}) == first);
}

DEVICE_TEST("tile sizes and capacities change no bit") {
  const char* deck = GENERATE(mixture, droplet);
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const Ending first = ending(device, deck, {precision});
  CHECK(ending(device, deck, {precision, {.headroom = 0}}) == first);
  CHECK(ending(device, deck, {precision, {.staging_bytes = 16000}}) == first);
  CHECK(ending(device, deck, {precision, {.headroom = 0, .staging_bytes = 0}}) == first);
}

DEVICE_TEST("stopping and resuming at every chance changes no bit") {
  struct Interrupter final : RunListener {
    Simulation* simulation = nullptr;
    Archive checkpoint;
    Named<double> last_row;
    void on_sample(Replica /*replica*/, const Sample& sample) override { last_row = sample.columns; }
    void on_checkpoint(std::span<const int32_t> /*replicas*/, bool /*is_requested*/) override {
      simulation->persist(checkpoint);
    }
    Request on_progress(TimePoint now) override { return now.step % 3 == 0 ? Request::stop : Request::none; }
  };
  const char* text = GENERATE(mixture, droplet, cluster);
  const EngineOptions options{GENERATE(Precision::mixed, Precision::full)};
  const Deck deck = parse_deck(text);
  const System system = set_up(deck).system;
  Interrupter listener;
  for (int stops = 0;; ++stops) {
    Simulation simulation(device, deck.config(), system, options);
    listener.simulation = &simulation;
    Archive restored(listener.checkpoint.entries());
    if (stops > 0) simulation.persist(restored);
    if (!simulation.run(listener)) continue;
    CHECK(stops > 0);
    CHECK(Ending{simulation.engine().state(), listener.last_row} == ending(device, text, options));
    break;
  }
}

TEST_CASE("the number of threads changes no bit") {
  const char* deck = GENERATE(mixture, droplet, cluster);
  const EngineOptions options{GENERATE(Precision::mixed, Precision::full)};
  const Ending first = ending(*make_cpu_device(1), deck, options);
  CHECK(ending(*make_cpu_device(2), deck, options) == first);
  CHECK(ending(*make_cpu_device(5), deck, options) == first);
}

DEVICE_TEST("a replica in a batch gives the bits that it gives alone") {
  const char* text = GENERATE(mixture, droplet, cluster);
  const Deck deck = parse_deck(text);
  const int64_t steps = text == cluster ? 2 : 60;
  std::vector<System> systems;
  std::vector<Langevin> baths;
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    System& system = systems.emplace_back(set_up(parse_deck(text, {"seed=" + std::to_string(seed)})).system);
    system.state.box.size.z += static_cast<double>(seed);
    baths.push_back({{seed}, 2.0 * static_cast<double>(seed), 0.1});
  }
  const auto advanced = [&](size_t first, size_t count) {
    auto engine = std::make_unique<Engine>(device, std::span(systems).subspan(first, count),
                                           deck.config().forces, deck.units(), EngineOptions{});
    engine->evaluate();
    Verlet(*engine, 0.004, std::span(baths).subspan(first, count)).advance(0, steps, true);
    return engine;
  };
  const auto batch = advanced(0, systems.size());
  for (int32_t replica = 0; replica < 3; ++replica) {
    const auto alone = advanced(replica, 1);
    CHECK(Ending{batch->state(replica)} == Ending{alone->state()});
    CHECK(batch->measure()[replica].potential() == alone->measure().front().potential());
  }
}
