// The lists against a search of every pair and image.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/forces/electrostatics/coulomb_config.hpp"
#include "sim/integrators/md/verlet.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

/// Two tags and the image of the second, counted between unwrapped positions.
using Pair = std::array<int32_t, 5>;

template <class T>
std::vector<std::remove_const_t<T>> fetch(Device& device, std::span<T> values) {
  std::vector<std::remove_const_t<T>> copy(values.size());
  device.download(copy.data(), values.data(), values.size_bytes());
  return copy;
}

template <class Entry>
std::multiset<Pair> read_lists(const Engine& engine) {
  Device& device = engine.device();
  const ParticleView particles = engine.particles().view();
  TileTables tables = engine.lists()->tables();
  const auto tags = fetch(device, particles.tag);
  auto raw_images = fetch(device, std::span(particles.image.data, 3 * tags.size()));
  const Vec3Array<int32_t> images{raw_images.data(), tags.size()};
  const TileCensus census = fetch(device, std::span(tables.census, 1)).front();
  const auto chunks = fetch(device, std::span(tables.chunks<Entry>(), census.chunks));
  const auto counts = fetch(device, tables.neighbor_counts);
  auto tile_first = fetch(device, tables.tile_first);
  auto halo_cells = fetch(device, tables.halo_cells);
  auto cell_offsets = fetch(device, tables.cell_offsets);
  auto list_offsets = fetch(device, tables.list_offsets);
  tables.tile_first = tile_first;
  tables.halo_cells = halo_cells;
  tables.cell_offsets = cell_offsets;
  tables.list_offsets = list_offsets;

  std::multiset<Pair> pairs;
  for (int32_t index = 0; index < census.tiles; ++index) {
    const Tile tile = tables.tile(index);
    std::vector<std::pair<int32_t, Vec3i>> staged;
    for (int32_t cell = 0; cell < tables.shape.halo_cells(); ++cell) {
      for (int32_t k = 0; k < tile.staged_at(cell + 1) - tile.staged_at(cell); ++k) {
        staged.emplace_back(tile.cells[cell].first + k, tile.cells[cell].image.as<int32_t>());
      }
    }
    for (int32_t local = 0; local < tile.owned; ++local) {
      const int32_t i = tile.first + local;
      for (int32_t k = 0; k < counts[i]; ++k) {
        const auto [j, shift] =
            staged.at(chunks.at(tile.chunk_at(local, k / chunk_entries)).entries[k % chunk_entries]);
        const Vec3i image = shift + images.load(i) - images.load(j);
        pairs.insert({tags[i], tags[j], image.x, image.y, image.z});
      }
    }
  }
  return pairs;
}

std::multiset<Pair> listed_pairs(const Engine& engine) {
  return engine.lists()->tables().wide ? read_lists<uint32_t>(engine) : read_lists<uint16_t>(engine);
}

std::multiset<Pair> pairs_within(const State& state, double radius) {
  const Box& box = state.box;
  std::multiset<Pair> pairs;
  const Vec3d span{radius / box.perpendicular_width(0), radius / box.perpendicular_width(1),
                   radius / box.perpendicular_width(2)};
  for (int32_t i = 0; i < std::ssize(state.position); ++i) {
    for (int32_t j = 0; j < std::ssize(state.position); ++j) {
      const Vec3d d = state.position[i] - state.position[j];
      const Vec3d edges = box.in_edges(d);
      Vec3i low;
      Vec3i high;
      for (int axis = 0; axis < 3; ++axis) {
        if (!box.periodic(axis)) continue;
        low[axis] = static_cast<int32_t>(std::ceil(edges[axis] - span[axis]));
        high[axis] = static_cast<int32_t>(std::floor(edges[axis] + span[axis]));
      }
      for (int32_t x = low.x; x <= high.x; ++x) {
        for (int32_t y = low.y; y <= high.y; ++y) {
          for (int32_t z = low.z; z <= high.z; ++z) {
            const bool is_self = i == j && Vec3i{x, y, z} == Vec3i{};
            if (!is_self && norm2(d - box.shift({x, y, z})) < radius * radius) pairs.insert({i, j, x, y, z});
          }
        }
      }
    }
  }
  return pairs;
}

bool holds_all(const std::multiset<Pair>& larger, const std::multiset<Pair>& smaller) {
  return std::includes(larger.begin(), larger.end(), smaller.begin(), smaller.end());
}

/// From thinner than the cutoff to many cells, tilted past half an edge, dilute to dense, clumped or even.
System random_system(Random& random) {
  Box box{.origin = random.vector(-1, 1) * (random.chance(0.2) ? 1e5 : 5)};
  for (int axis = 0; axis < 3; ++axis) {
    box.size[axis] = std::exp(random.between(std::log(0.8), std::log(30)));
    box.boundary[axis] = random.chance(0.75) ? Boundary::periodic : Boundary::open;
  }
  if (random.chance(0.6)) {
    box.xy = random.between(-0.9, 0.9) * std::min(box.size.x, box.size.y);
    box.xz = random.between(-0.9, 0.9) * std::min(box.size.x, box.size.z);
    box.yz = random.between(-0.9, 0.9) * std::min(box.size.y, box.size.z);
  }
  const double density = std::exp(random.between(std::log(0.02), std::log(8)));
  std::vector<Vec3d> positions(std::clamp<size_t>(std::lround(density * box.volume()), 1, 500));
  const double clumped = random.chance(0.3) ? 0.7 : 0;
  for (Vec3d& position : positions) {
    position = box.origin + (random.chance(clumped) ? random.vector(-1.5, 1.5)
                                                    : box.along_edges(random.vector(-0.2, 1.2)));
    if (random.chance(0.01)) position += random.vector(-1e4, 1e4);
  }
  return system_at(box, positions);
}

/// A potential so weak that particles may overlap and fly freely.
ForcesConfig ghostly(double cutoff) {
  ForcesConfig forces = unit_lennard_jones(cutoff);
  forces.pair(PairStyle::lj)->values = {1e-12, 0.01};
  return forces;
}

EngineOptions random_options(Random& random) {
  EngineOptions options{random.chance(0.5) ? Precision::mixed : Precision::full, {.headroom = 0}};
  if (random.chance(0.3)) options.list_budget.staging_bytes = static_cast<size_t>(random.between(0, 4000));
  return options;
}

}  // namespace

DEVICE_TEST("lists equal an all-pairs search in random boxes") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  Random random(seed);
  const System system = random_system(random);
  Engine engine(device, {&system, 1}, ghostly(random.between(0.8, 2)), units_of(UnitSystem::lj),
                random_options(random));
  engine.evaluate();
  const std::multiset<Pair> listed = listed_pairs(engine);
  const double radius = engine.lists()->order().range().radius();
  CHECK(holds_all(listed, pairs_within(system.state, radius * (1 - 1e-6))));
  // Rounding may add a pair just outside.
  CHECK(holds_all(pairs_within(system.state, radius * (1 + 1e-3)), listed));
}

DEVICE_TEST("dense lists equal an all-pairs search, at the start and as the particles move") {
  const int seed = GENERATE(range(0, 16));
  CAPTURE(seed);
  Random random(seed);
  Box box{.origin = random.vector(-5, 5), .size = random.vector(1.5, 7)};
  for (int axis = 0; axis < 3; ++axis)
    box.boundary[axis] = axis == 0 || random.chance(0.8) ? Boundary::periodic : Boundary::open;
  if (random.chance(0.6)) box.xy = random.between(-0.9, 0.9) * std::min(box.size.x, box.size.y);
  if (random.chance(0.6)) box.yz = random.between(-0.9, 0.9) * std::min(box.size.y, box.size.z);
  box.stretch(Vec3d{1, 1, 1} * std::cbrt(40 / box.volume()));
  std::vector<Vec3d> positions(600);
  for (Vec3d& position : positions) position = box.origin + box.along_edges(random.vector(0, 1));
  System system = system_at(box, positions);
  for (Vec3d& velocity : system.state.velocity) velocity = random.vector(-1, 1);
  system.charge.assign(positions.size(), 1e-5);
  const double cutoff = random.between(1.8, 2.1);
  ForcesConfig forces;
  forces.edit_term<std::optional<CoulombConfig>>("coulomb") = {
      .method = CoulombMethod::reaction_field, .cutoff = cutoff, .epsilon_rf = 1};
  Engine engine(device, {&system, 1}, forces, units_of(UnitSystem::lj), random_options(random));
  engine.evaluate();
  const ListRange range = engine.lists()->order().range();
  REQUIRE(range.is_dense);
  const std::multiset<Pair> listed = listed_pairs(engine);
  CHECK(holds_all(listed, pairs_within(system.state, range.radius() * (1 - 1e-6))));
  CHECK(holds_all(pairs_within(system.state, range.radius() * (1 + 1e-3)), listed));

  Verlet(engine, 0.02).advance(0, 15 + seed, false);
  CHECK(engine.lists()->rebuilds() > 1);
  CHECK(holds_all(listed_pairs(engine), pairs_within(engine.state(), cutoff)));
}

DEVICE_TEST("a pair at the very edge is listed or not, whatever the size of the tiles") {
  const double radius = list_range_for(1.5).radius();
  Random random(5);
  std::vector<Vec3d> positions;
  for (int pair = 0; pair < 2000; ++pair) {
    const Vec3d direction = random.vector(-1, 1);
    positions.push_back(random.vector(0, 30));
    positions.push_back(positions.back() +
                        direction * (radius * random.between(1, 1.0001) / norm(direction)));
  }
  const System system =
      system_at({.size = {30, 30, 30}, .boundary = {Boundary::periodic, Boundary::periodic, Boundary::open}},
                positions);
  const auto listed_with = [&](ListBudget budget) {
    Engine engine(device, {&system, 1}, ghostly(1.5), units_of(UnitSystem::lj), {Precision::mixed, budget});
    engine.evaluate();
    return listed_pairs(engine);
  };
  const std::multiset<Pair> usual = listed_with({});
  for (const size_t bytes : {0, 1500, 4000}) {
    const bool is_same = listed_with({.staging_bytes = bytes}) == usual;
    CHECK(is_same);
  }
}

DEVICE_TEST("no pair is missed while particles move and capacities grow") {
  const int seed = GENERATE(range(100, 112));
  CAPTURE(seed);
  Random random(seed);
  System system = random_system(random);
  for (size_t i = 0; i < system.state.position.size(); ++i) {
    // Inwards, so that the density rises and outgrows every capacity.
    const Vec3d inwards = system.state.box.origin - system.state.position[i];
    system.state.velocity[i] = inwards * (1 / (1 + norm(inwards))) + random.vector(-0.3, 0.3);
  }
  constexpr double cutoff = 1.5;
  Engine engine(device, {&system, 1}, ghostly(cutoff), units_of(UnitSystem::lj), random_options(random));
  engine.evaluate();
  Verlet verlet(engine, 0.04);
  int64_t step = 0;
  for (int64_t steps = 1; steps < 12; step += steps++) {
    verlet.advance(step, steps, false);
    REQUIRE(holds_all(listed_pairs(engine), pairs_within(engine.state(), cutoff)));
  }
  CHECK(engine.lists()->rebuilds() > 3);
  CHECK(engine.lists()->rebuilds() < step);
}

DEVICE_TEST("no pair is missed while the box shrinks, grows or shears") {
  const int seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  Random random(seed);
  struct Search final : RunListener {
    void on_snapshot(Replica /*replica*/, TimePoint /*now*/) override {
      REQUIRE(holds_all(listed_pairs(*engine), pairs_within(engine->state(), 1.5)));
    }
    const Engine* engine = nullptr;
  } search;
  std::string rates;
  for (const char* strain : strain_names)
    rates += fmt::format("{}: {{true_rate: {}}}, ", strain, random.between(-1, seed % 3 == 0 ? 1.5 : 0.3));
  DeckRun run(device,
              fmt::format("units: lj\nseed: {}\nsystem: {{random: {{count: 60, box: [5, 7, 9], "
                          "min_distance: 0.1}}, velocities: {{temperature: {}}}}}\n"
                          "forces: {{lj: {{cutoff: 1.5, epsilon: 1e-12, sigma: 0.01}}}}\n"
                          "run: [{{steps: 90, dt: 0.01, deform: {{{}}}}}, {{steps: 10, dt: "
                          "0.01}}]\noutput: {{snapshots: {{every: 2}}}}",
                          seed, seed % 2, rates),
              random_options(random));
  search.engine = &run.engine;
  run.simulation.run(search);
  CHECK(run.engine.lists()->rebuilds() < 70);
}

DEVICE_TEST("lists are rebuilt at the very step that a particle is half the skin past its reference point") {
  // After the first build, that point is six steps ahead, or for the faster particle 0.8 of half the skin.
  const auto [steps_in_half_skin, first, interval] =
      GENERATE(table<double, int, int>({{9.5, 10, 16}, {2.5, 3, 5}}));
  System system = system_at({}, {{0, 0, 0}, {100, 0, 0}});
  system.state.velocity[0] = {0, list_range_for(2.5).allowed_displacement() / steps_in_half_skin, 0};
  Engine engine(device, {&system, 1}, unit_lennard_jones(2.5), units_of(UnitSystem::lj), {});
  engine.evaluate();
  Verlet verlet(engine, 1);
  const int64_t last = first + 6 * interval;
  verlet.advance(0, last - 1, false);
  CHECK(engine.lists()->rebuilds() == 1 + 6);
  verlet.advance(last - 1, 1, false);
  CHECK(engine.lists()->rebuilds() == 1 + 7);
}

DEVICE_TEST("empty space takes no memory") {
  Random random(3);
  std::vector<Vec3d> positions(1000);
  for (Vec3d& position : positions) position = random.vector(-1e6, 1e6);
  const System system = system_at({}, positions);
  Engine engine(device, {&system, 1}, unit_lennard_jones(2.5), units_of(UnitSystem::lj), {});
  engine.evaluate();
  CHECK(engine.measure().front().potential() == 0);
  CHECK(device.peak_bytes() < 1000 * positions.size());
}
