#include <complex>
#include <numbers>
#include <set>

#include "sim/observables/structure/wave_vectors.hpp"
#include "tests/support/samples.hpp"

using namespace mote;
using namespace mote::test;

namespace {

struct Observed {
  Rows rows;
  Named<Estimate> estimates;

  double at(size_t row, const std::string& column) const { return named(rows.at(row), column); }
};

/// Takes the systems as one stage's steps, of half a unit each. The observer goes from each to the next
/// through a checkpoint.
Observed observe_frames(Device& device, const ObservableConfig& settings, const std::vector<System>& frames,
                        const Schedule& schedule = {Schedule::Kind::steps, 1}) {
  Config config;
  config.run.push_back({.steps = std::ssize(frames) - 1, .dt = 0.5});
  const StageClock clock = stage_clocks(config).front();
  Observed observed;
  Archive saved;
  for (int64_t step = 0; step < std::ssize(frames); ++step) {
    Engine engine(device, {&frames[step], 1}, {}, units_of(UnitSystem::lj), {});
    ObservableSampler sampler(settings, config, engine);
    if (Archive restoring(saved.entries()); step > 0) sampler.persist(restoring, "");
    for (Named<double>& row :
         sampler.observe({0, clock, schedule, clock.time_point_at(step), step == clock.last_step}))
      observed.rows.push_back(std::move(row));
    observed.estimates = sampler.estimates(0);
    sampler.persist(saved = {}, "");
  }
  return observed;
}

/// Runs a deck, keeping its tables and its frames.
struct ObservedRun final : RunListener {
  ObservedRun(Device& device, const std::string& deck)
      : deck_run(device, deck, {Precision::full}), tables(deck_run.deck.config().observe.size()) {
    deck_run.simulation.run(*this);
    const StageResult last = deck_run.simulation.progress().result().stages.back();
    const std::vector<ObservableConfig>& settings = deck_run.deck.config().observe;
    for (size_t index = 0; index < tables.size(); ++index) {
      for (const auto& [name, estimates] : last.observables) {
        if (name == settings[index].name) tables[index].estimates = estimates;
      }
    }
  }
  void on_observation(Replica /*replica*/, size_t index, TimePoint /*now*/, const Rows& rows) override {
    tables[index].rows.insert(tables[index].rows.end(), rows.begin(), rows.end());
  }
  void on_sample(Replica replica, const Sample& sample) override { deck_run.on_sample(replica, sample); }
  void on_snapshot(Replica replica, TimePoint now) override { deck_run.on_snapshot(replica, now); }

  DeckRun deck_run;
  std::vector<Observed> tables;
};

/// Every third particle is of type B.
System random_gas(const Box& box, int32_t count, Random& random) {
  std::vector<Vec3d> positions(count);
  for (Vec3d& at : positions) at = box.origin + box.along_edges(random.vector(0, 1));
  System system = system_at(box, positions);
  system.type_names = {"A", "B"};
  for (int32_t i = 0; i < count; i += 3) system.type[i] = 1;
  return system;
}

/// With everything stretched and sheared into this box.
System deformed_to(System system, const Box& box) {
  for (Vec3d& at : system.state.position) at = box.origin + box.along_edges(system.state.box.fractional(at));
  system.state.box = box;
  return system;
}

std::vector<Vec3i> whole_vectors(Vec3i reach) {
  std::vector<Vec3i> all;
  for (int32_t x = -reach.x; x <= reach.x; ++x) {
    for (int32_t y = -reach.y; y <= reach.y; ++y) {
      for (int32_t z = -reach.z; z <= reach.z; ++z) all.push_back({x, y, z});
    }
  }
  return all;
}

/// From the reciprocal lattice's definition.
Vec3d reciprocal_vector(const Box& box, Vec3i n) {
  Vec3d k;
  for (int axis = 0; axis < 3; ++axis)
    k += cross(box.edge((axis + 1) % 3), box.edge((axis + 2) % 3)) * (2 * half_turn * n[axis] / box.volume());
  return k;
}

}  // namespace

DEVICE_TEST("observe: the rdf counts every image of every pair in tilted, thin and open boxes") {
  Box box = GENERATE(periodic_box({9, 8, 7}, {4, -3, 2}), periodic_box({1.1, 12, 2.5}, {0.5, 0, 1}));
  const int open_axes = GENERATE(0, 1, 3);
  for (int axis = 0; axis < open_axes; ++axis) box.boundary[(axis + 1) % 3] = Boundary::open;
  Random random(4);
  System system = random_gas(box, 60, random);
  for (int32_t i = 0; i < 60; i += 2) system.state.position[i] -= box.edge(i % 3);
  system.groups = {{"first", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}};
  const Observed found = observe_frames(
      device, {.kind = observable_named("rdf"), .bins = 6, .max = 3, .between = {{"first", "B"}}}, {system});

  std::array<double, 6> counts{};
  for (const Vec3i image :
       whole_vectors({box.periodic(0) ? 7 : 0, box.periodic(1) ? 3 : 0, box.periodic(2) ? 4 : 0})) {
    for (int32_t i = 0; i < 10; ++i) {
      for (int32_t j = 0; j < 60; j += 3) {
        const double r = norm(system.state.position[j] + box.shift(image) - system.state.position[i]);
        if (r > 0 && r < 3) ++counts.at(static_cast<size_t>(2 * r));
      }
    }
  }
  double within = 0;
  for (int bin = 0; bin < 6; ++bin) {
    const double shell = half_turn / 6 * (std::pow(bin + 1, 3) - std::pow(bin, 3));
    within += counts.at(bin);
    CHECK_THAT(found.at(bin, "coordination"), WithinRel(within / 10, 1e-12));
    CHECK_THAT(found.at(bin, "g"), WithinRel(counts.at(bin) * box.volume() / (shell * (10 * 20 - 4)), 1e-12));
  }
  CHECK(within > 0);
}

DEVICE_TEST("observe: an ideal gas in a changing box has g = S = 1, within honest error bars") {
  Random random(5);
  std::vector<System> frames(40);
  for (System& frame : frames)
    frame = random_gas(periodic_box(random.vector(8, 9), random.vector(-2, 2)), 300, random);
  const auto check = [&](const ObservableConfig& settings, const std::string& column) {
    const Observed found = observe_frames(device, settings, frames);
    REQUIRE(found.rows.size() > 25);
    double chi2 = 0;
    for (size_t row = 4; row < found.rows.size(); ++row)
      chi2 += square((found.at(row, column) - 1) / found.at(row, column + "_error"));
    CHECK_THAT(chi2 / static_cast<double>(found.rows.size() - 4), WithinAbs(1.1, 0.75));
  };
  check({.kind = observable_named("rdf"), .bins = 30, .max = 2}, "g");
  check({.kind = observable_named("structure_factor"), .group = "A", .bins = 30, .k_max = 12, .vectors = 8},
        "s");
}

DEVICE_TEST("observe: a crystal has its shells and its Bragg peak") {
  const std::vector frames = {fcc_crystal(2, {5, 5, 5})};
  const Observed rdf =
      observe_frames(device, {.kind = observable_named("rdf"), .bins = 9, .max = 2.7}, frames);
  const std::array shells = {0, 0, 0, 0, 12, 12, 18, 18, 42};
  for (size_t bin = 0; bin < shells.size(); ++bin) CHECK(rdf.at(bin, "coordination") == shells.at(bin));
  const Observed spectrum = observe_frames(
      device, {.kind = observable_named("structure_factor"), .bins = 300, .k_max = 6, .vectors = 100},
      frames);
  // 75 is 5^2 + 5^2 + 5^2 in 8 ways, which are the peak, and 1 + 5^2 + 7^2 in 48.
  CHECK_THAT(named(spectrum.estimates, "peak_k").mean, WithinRel(half_turn * std::sqrt(3), 1e-12));
  CHECK_THAT(named(spectrum.estimates, "peak_s").mean, WithinRel(500.0 * 8 / 56, 1e-6));
  CHECK(spectrum.at(0, "s") < 1e-8);
  const Observed counts = observe_frames(device, {.kind = observable_named("structure_counts")}, frames);
  CHECK(counts.at(0, "fcc") == 500);
  CHECK(counts.at(0, "other") == 0);
}

DEVICE_TEST("observe: the structure factor is the sum over a tilted box's waves") {
  const Box box = periodic_box({6, 4, 9}, {2.5, -3, 1.5});
  Random random(6);
  const System system = random_gas(box, 400, random);
  const Observed found = observe_frames(
      device,
      {.kind = observable_named("structure_factor"), .group = "A", .bins = 4, .k_max = 5, .vectors = 1000},
      {system});
  std::array<double, 4> sums{};
  std::array<double, 4> counts{};
  for (const Vec3i n : whole_vectors({9, 9, 9})) {
    const Vec3d k = reciprocal_vector(box, n);
    if (norm(k) == 0 || norm(k) > 5) continue;
    std::complex<double> amplitude;
    for (int32_t i = 0; i < system.size(); ++i) {
      if (system.type[i] == 0) amplitude += std::polar(1.0, dot(k, system.state.position[i]));
    }
    sums.at(static_cast<size_t>(norm(k) / 1.25)) += std::norm(amplitude) / 266;
    ++counts.at(static_cast<size_t>(norm(k) / 1.25));
  }
  for (size_t bin = 0; bin < 4; ++bin) {
    CHECK(found.at(bin, "vectors") == counts.at(bin) / 2);
    CHECK_THAT(found.at(bin, "s"), WithinRel(sums.at(bin) / counts.at(bin), 1e-5));
  }
}

TEST_CASE("observe: a large shell's chosen waves are distinct and point every way") {
  const Box box = periodic_box({300, 200, 100}, {120, -40, 70});
  std::set<std::array<int32_t, 3>> distinct;
  Vec3d spread;
  for (const Vec3i n : waves_in_shell(box, 7, 7.05, 2000)) {
    const Vec3d k = reciprocal_vector(box, n);
    distinct.insert({{n.x, n.y, n.z}, {-n.x, -n.y, -n.z}});
    spread += Vec3d{square(k.x), square(k.y), square(k.z)} * (1 / (7.025 * 7.025 * 2000));
  }
  CHECK(distinct.size() == 4000);
  for (int axis = 0; axis < 3; ++axis) CHECK_THAT(spread[axis], WithinAbs(1.0 / 3, 0.03));
}

DEVICE_TEST("observe: a profile separates flow from heat, and leaves empty slabs blank") {
  System system = crystal_of({1, 1, 1}, {{0, 0, 0}}, {10, 4, 10});
  for (int32_t i = 0; i < system.size(); ++i) {
    const double layer = system.state.position[i].y - 2;
    system.mass[i] = 3;
    system.state.velocity[i] = {5 * layer, 0, i % 2 == 0 ? layer : -layer};
    system.state.position[i].y += 4 * (i % 3 - 1);
  }
  const Observed found = observe_frames(
      device, {.kind = observable_named("profile"), .bins = 8, .axis = Axis::y}, {system, system});
  for (size_t layer = 0; layer < 4; ++layer) {
    const auto height = static_cast<double>(layer);
    CHECK(found.at(2 * layer, "y") == 2.25 + height);
    CHECK(found.at(2 * layer, "number_density") == 2);
    CHECK(found.at(2 * layer, "density") == 6);
    CHECK(found.at(2 * layer, "vx") == 5 * height);
    CHECK_THAT(found.at(2 * layer, "temperature"), WithinAbs(square(height) * 100 / 99, 1e-12));
    CHECK(found.at(2 * layer + 1, "density") == 0);
    CHECK(std::isnan(found.at(2 * layer + 1, "vx")));
  }
  system.state.box.boundary.y = Boundary::open;
  const Observed open = observe_frames(
      device, {.kind = observable_named("profile"), .bins = 1, .min = -2, .max = 6, .axis = Axis::y},
      {system});
  CHECK_THAT(open.at(0, "number_density"), WithinRel(267.0 / 800, 1e-12));
}

DEVICE_TEST("observe: chains are made whole across faces, whatever their images and numbering") {
  const Box box = periodic_box({4, 5, 6}, {1.5, 1, -2});
  // A rod of 20 beads that is longer than the box, a square ring, and solvent.
  std::vector<Vec3d> positions(26);
  const auto bead = [](int32_t along) { return (7 * along + 3) % 20; };
  for (int32_t along = 0; along < 20; ++along) positions[bead(along)] = Vec3d{0.6, 0, 0.8} * along;
  for (int32_t corner = 0; corner < 4; ++corner)
    positions[20 + corner] = {std::cos(corner * half_turn / 2), std::sin(corner * half_turn / 2), 0};
  for (Vec3d& at : positions) at -= box.shift(box.image_of(at));
  System system = system_at(box, positions);
  system.molecule.assign(20, 7);
  system.molecule.insert(system.molecule.end(), {2, 2, 2, 2, 0, 0});
  BondedList& bonds = system.topology.bonds;
  bonds.members = {20, 21, 21, 22, 22, 23, 23, 20};
  for (int32_t along = 0; along < 19; ++along)
    bonds.members.insert(bonds.members.end(), {bead(along + 1), bead(along)});
  bonds.type.resize(23);
  system.groups = {{"ring", {21}}};

  const Observed both = observe_frames(device, {.kind = observable_named("chain_size")}, {system});
  CHECK_THAT(both.at(0, "gyration_radius_squared"), WithinRel(((20.0 * 20 - 1) / 12 + 1) / 2, 1e-12));
  CHECK_THAT(both.at(0, "end_to_end"), WithinRel(19, 1e-12));
  const Observed ring =
      observe_frames(device, {.kind = observable_named("chain_size"), .group = "ring"}, {system});
  CHECK_THAT(ring.at(0, "gyration_radius"), WithinRel(1, 1e-12));
  CHECK(std::isnan(ring.at(0, "end_to_end")));
}

DEVICE_TEST("observe: strain follows the box, and a wire's stress its area") {
  Box box = periodic_box({4, 5, 10}, {1, 0, 0});
  box.boundary.x = box.boundary.y = Boundary::open;
  System system = system_at(box, {{0, 3, 1}, {1, 4, 2}});
  system.state.velocity = {{1, 0, 2}, {-1, 0, -2}};
  box.size.z = 12;
  box.xy = 2.5;
  box.yz = -1;
  const std::vector frames = {system, deformed_to(system, box)};
  const Observed found =
      observe_frames(device, {.kind = observable_named("stress_strain"), .area = 2}, frames);
  CHECK(found.at(0, "strain_zz") == 0);
  CHECK_THAT(found.at(0, "stress_zz"), WithinRel(-8.0 / 20, 1e-12));
  CHECK_THAT(found.at(1, "strain_zz"), WithinRel(0.2, 1e-12));
  CHECK_THAT(found.at(1, "strain_xy"), WithinRel(0.3, 1e-12));
  CHECK_THAT(found.at(1, "strain_yz"), WithinRel(-0.1, 1e-12));
  CHECK(found.at(1, "strain_xx") == 0);
  CHECK(observe_frames(device, {.kind = observable_named("stress_strain"), .volume = 8}, frames)
            .at(1, "stress_xz") == -0.5);
}

DEVICE_TEST("observe: a random walk diffuses at its own rate, whatever the drift and the box do") {
  Random random(7);
  std::vector frames = {random_gas(periodic_box({5, 5, 5}), 600, random)};
  for (int step = 1; step <= 70; ++step) {
    System next = deformed_to(frames.back(), periodic_box({5, 5, 5}, {step % 2 * 1e-2, 0, 0}));
    for (Vec3d& at : next.state.position) at += random.vector(-1, 1) + Vec3d{30, 0, 0};
    frames.push_back(next);
  }
  // Each step adds 1 to the mean square, in half a unit of time.
  const Observed even = observe_frames(device, {.kind = observable_named("msd")}, frames);
  REQUIRE(even.rows.size() == 33 + 16 + 1);
  for (size_t row = 0; row < even.rows.size(); ++row) {
    const double steps = 2 * even.at(row, "lag");
    CHECK_THAT(even.at(row, "msd"), WithinRel(steps, 0.12));
    if (row == 0) continue;
    const auto window = static_cast<double>(std::bit_ceil(static_cast<uint64_t>(steps)));
    CHECK(even.at(row, "origins") == std::floor((70 - steps) / window) + 1);
  }
  const Estimate diffusion = named(even.estimates, "diffusion");
  CHECK_THAT(diffusion.mean, WithinAbs(1.0 / 3, 4 * diffusion.error));
  CHECK(diffusion.error < 0.02);
  CHECK_THAT(even.at(1, "non_gaussian"), WithinAbs(0.6 * 19 / 15 - 1, 0.01));

  const Observed single =
      observe_frames(device, {.kind = observable_named("msd")}, frames, {Schedule::Kind::logarithmic, 1000});
  REQUIRE(single.rows.size() == 71);
  CHECK_THAT(single.at(70, "msd_error"), WithinRel(70 * std::sqrt(2.0 / 3 / 600), 0.2));
}

DEVICE_TEST("observe: free Langevin particles follow Ornstein and Uhlenbeck") {
  const ObservedRun run(device, R"(units: lj
types: {1: {mass: 2}}
system: {lattice: {kind: sc, cells: [7, 7, 7], density: 1.0e-6}, velocities: {temperature: 3}}
forces: {lj: {cutoff: 20, coefficients: [{types: [1, 1], epsilon: 0, sigma: 1}]}}
run: {steps: 1024, dt: 0.05, thermostat: {kind: langevin, temperature: 3, damping: 0.5}}
observe:
  - {kind: msd, every: 2}
  - {kind: velocity_autocorrelation, every: 2}
  - {kind: self_scattering, k: 1, every: 2}
)");
  const double diffusion = 3 * 0.5 / 2;
  for (size_t row = 0; row < 20; ++row) {
    const double lag = 0.1 * static_cast<double>(row);
    const double msd = 6 * diffusion * (lag - 0.5 * (1 - std::exp(-lag / 0.5)));
    CHECK_THAT(run.tables[0].at(row, "lag"), WithinAbs(lag, 1e-12));
    CHECK_THAT(run.tables[0].at(row, "msd"), WithinRel(msd, 0.04));
    CHECK_THAT(run.tables[1].at(row, "vacf"), WithinAbs(4.5 * std::exp(-lag / 0.5), 0.12));
    CHECK_THAT(run.tables[2].at(row, "scattering"), WithinAbs(std::exp(-msd / 6), 0.02));
  }
  for (const size_t table : {0, 1}) {
    const Estimate found = named(run.tables[table].estimates, "diffusion");
    CHECK_THAT(found.mean, WithinAbs(diffusion, 4 * found.error));
    CHECK(found.error < 0.1 * diffusion);
  }
  CHECK_THAT(named(run.tables[2].estimates, "relaxation_time").mean, WithinRel(1.82, 0.04));
}

DEVICE_TEST("observe: a liquid's tables match sums over its frames, through sorts and stages") {
  const std::string deck = R"(units: lj
box: {tilt: [1, 0.5, -2]}
types: {A: {mass: 1}, B: {mass: 3}}
system: {lattice: {kind: sc, cells: [7, 7, 7], density: 0.6}, type: {A: 0.8, B: 0.2}, velocities: {temperature: 3}}
forces: {lj: {cutoff: 2.5, tail: true, coefficients: [{types: [A, A], epsilon: 1, sigma: 0.9}, {types: [B, B], epsilon: 0.5, sigma: 0.8}]}}
run: [{steps: 40, dt: 0.004}, {name: last, steps: 40, dt: 0.004}]
output: {log: {every: 20}, snapshots: {every: 20}}
)";
  const ObservedRun run(device, deck + R"(observe:
  - {kind: pressure_tensor, stages: [last]}
  - {kind: pressure_tensor, group: A, stages: [last]}
  - {kind: pressure_tensor, group: B, stages: [last]}
  - {kind: msd, group: B}
  - {kind: rdf}
  - {kind: structure_factor, bins: 5, vectors: 5}
  - {kind: structure_counts}
  - {kind: profile}
)");
  const std::vector<State>& frames = run.deck_run.frames;
  CHECK(frames.back().position == DeckRun(device, deck, {Precision::full}).run().position);
  REQUIRE(run.deck_run.simulation.progress().reports().back().list_rebuilds > 0);
  REQUIRE(run.tables[0].rows.size() == 3);
  for (size_t row = 0; row < 3; ++row) {
    CHECK_THAT(run.tables[0].at(row, "pressure"),
               WithinRel(named(run.deck_run.samples[row + 2].columns, "pressure"), 1e-12));
    CHECK_THAT(run.tables[1].at(row, "pressure_xz") + run.tables[2].at(row, "pressure_xz"),
               WithinAbs(run.tables[0].at(row, "pressure_xz"), 1e-12));
  }
  const System& system = run.deck_run.system;
  const auto msd_between = [&](size_t before, size_t after) {
    double sum = 0;
    for (int32_t i = 0; i < system.size(); ++i)
      sum += system.type[i] == 1 ? norm2(frames[after].position[i] - frames[before].position[i]) : 0;
    return sum / static_cast<double>(system.type_counts()[1]);
  };
  REQUIRE(run.tables[3].rows.size() == 6);
  CHECK(run.tables[3].at(3, "stage") == 1);
  CHECK_THAT(run.tables[3].at(2, "msd"), WithinRel(msd_between(0, 2), 1e-10));
  CHECK_THAT(run.tables[3].at(4, "msd"), WithinRel((msd_between(2, 3) + msd_between(3, 4)) / 2, 1e-10));
  CHECK_THAT(run.tables[3].at(5, "msd"), WithinRel(msd_between(2, 4), 1e-10));
}
