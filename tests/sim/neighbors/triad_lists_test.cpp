// The reaction field's force jumps at the cutoff, so a pair that the lists miss or repeat shows in the
// forces.
#include "sim/neighbors/triad_lists.hpp"

#include <fmt/format.h>

#include "sim/forces/electrostatics/coulomb_config.hpp"
#include "sim/integrators/md/verlet.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

constexpr double faint_charge = 1e-5;

/// Sums Coulomb's law over every image within the cutoff, for equal charges of 1.
std::vector<Vec3d> forces_of_all_pairs(const State& state, double cutoff) {
  const Box& box = state.box;
  Vec3i reach;
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = static_cast<int32_t>(std::lround(cutoff / box.perpendicular_width(axis)));
  const Vec3i images = reach * 2 + Vec3i{1, 1, 1};
  std::vector<Vec3d> forces(state.position.size());
  for (size_t i = 0; i < forces.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Vec3d edges = box.in_edges(state.position[i] - state.position[j]);
      const Vec3d nearest = edges - Vec3d{std::round(edges.x), std::round(edges.y), std::round(edges.z)};
      for (int32_t k = 0; k < images.x * images.y * images.z; ++k) {
        const Vec3i image = Vec3i{k % images.x, k / images.x % images.y, k / images.x / images.y} - reach;
        const Vec3d d = box.along_edges(nearest + image.as<double>());
        if (norm2(d) >= square(cutoff)) continue;
        forces[i] += d * (1 / (norm2(d) * norm(d)));
        forces[j] -= d * (1 / (norm2(d) * norm(d)));
      }
    }
  }
  return forces;
}

void check_no_pair_is_missed(const Engine& engine, double cutoff) {
  REQUIRE(engine.triad_lists() != nullptr);
  const std::vector<Vec3d> exact = forces_of_all_pairs(engine.state(), cutoff);
  const std::vector<Vec3d> forces = engine.forces();
  double worst = 0;
  for (size_t i = 0; i < exact.size(); ++i) {
    const double error = norm(forces[i] * (1 / square(faint_charge)) - exact[i]) - 1e-4 * norm(exact[i]);
    worst = error < worst ? worst : error;
  }
  REQUIRE(worst * square(cutoff) < 0.05);
}

/// Chains of one to seven atoms fill a tilted box. No force holds them together.
System loose_molecules(Random& random, double cutoff) {
  constexpr double neighbors = 110;
  Box box{.origin = random.vector(-5, 5), .size = random.vector(2.5, 3.3) * cutoff};
  box.boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic};
  for (double* tilt : {&box.xy, &box.xz, &box.yz})
    *tilt = random.chance(0.7) ? random.between(-1, 1) * cutoff : 0;
  const double count = neighbors * box.volume() / (4 * half_turn / 3 * std::pow(cutoff, 3));
  std::vector<Vec3d> positions;
  BondedList bonds{2, {"1"}};
  while (static_cast<double>(positions.size()) < count) {
    positions.push_back(box.origin + box.along_edges(random.vector(-1, 2)));
    for (auto more = static_cast<int>(random.between(0, 7)); more > 0; --more) {
      const auto last = static_cast<int32_t>(positions.size()) - 1;
      positions.push_back(positions.back() + random.vector(-0.18, 0.18) * cutoff);
      bonds.type.push_back(0);
      bonds.members.insert(bonds.members.end(), {last, last + 1});
    }
  }
  System system = system_at(box, positions);
  system.topology.bonds = bonds;
  system.charge.assign(positions.size(), faint_charge);
  return system;
}

}  // namespace

DEVICE_TEST("triad lists equal an all-pairs search, while the atoms move and capacities grow") {
  const int seed = GENERATE(range(0, 12));
  CAPTURE(seed);
  Random random(seed);
  const double cutoff = random.between(1, 12);
  System system = loose_molecules(random, cutoff);
  for (size_t i = 0; i < system.state.position.size(); ++i) {
    // The atoms crowd toward one point of the box, and one of them is far faster than the rest.
    const Vec3d inward = system.state.box.shortest(system.state.box.origin - system.state.position[i]);
    system.state.velocity[i] = inward * 0.4 + random.vector(-0.3, 0.3) * (i == 0 ? 5 * cutoff : cutoff);
  }
  ForcesConfig forces{.special = SpecialConfig{{1, 1, 1}, {1, 1, 1}}};
  forces.edit_term<std::optional<CoulombConfig>>("coulomb") = {
      .method = CoulombMethod::reaction_field, .cutoff = cutoff, .epsilon_rf = 1};
  Engine engine(device, {&system, 1}, forces, units_of(UnitSystem::lj),
                {seed % 2 == 0 ? Precision::mixed : Precision::full, {.headroom = 0}});
  engine.evaluate();
  check_no_pair_is_missed(engine, cutoff);
  CHECK(engine.triad_lists()->count() < 0.6 * system.size());
  const int32_t first_capacity = engine.triad_lists()->tables().list_capacity;
  Verlet verlet(engine, 0.02);
  int64_t step = 0;
  for (int64_t steps = 1; steps < 12; step += steps++) {
    verlet.advance(step, steps, false);
    check_no_pair_is_missed(engine, cutoff);
  }
  CHECK(engine.triad_lists()->tables().list_capacity > first_capacity);
  CHECK(engine.list_rebuilds().front() > 3);
  CHECK(engine.list_rebuilds().front() < step / 2);
}

DEVICE_TEST("triad lists hold a pair of atoms that coincide") {
  Random random(1);
  System system = loose_molecules(random, 4);
  system.state.position.back() = system.state.position.front();
  ForcesConfig forces{.special = SpecialConfig{{1, 1, 1}, {1, 1, 1}}};
  forces.edit_term<std::optional<CoulombConfig>>("coulomb") = {
      .method = CoulombMethod::reaction_field, .cutoff = 4, .epsilon_rf = 1};
  Engine engine(device, {&system, 1}, forces, units_of(UnitSystem::lj), {});
  REQUIRE(engine.triad_lists() != nullptr);
  CHECK_THROWS_WITH(engine.evaluate(), contains("at distance 0"));
}

DEVICE_TEST("triad lists give a scaled pair beyond the reaction field's cutoff its share of Coulomb's law") {
  Random random(2);
  System system = loose_molecules(random, 4);
  const std::span<const int32_t> ends = system.topology.bonds[system.topology.bonds.size() - 1];
  system.state.position[ends[1]] = system.state.position[ends[0]] + Vec3d{0, 0, 4.2};
  const auto force_with = [&](double factor) {
    ForcesConfig forces{.special = SpecialConfig{{1, 1, 1}, {factor, 1, 1}}};
    forces.edit_term<std::optional<CoulombConfig>>("coulomb") = {
        .method = CoulombMethod::reaction_field, .cutoff = 4, .epsilon_rf = 1};
    Engine engine(device, {&system, 1}, forces, units_of(UnitSystem::lj), {Precision::full});
    REQUIRE(engine.triad_lists() != nullptr);
    engine.evaluate();
    return engine.forces()[ends[1]].z / square(faint_charge);
  };
  CHECK_THAT(force_with(0) - force_with(1), WithinAbs(0, 1e-9));
  CHECK_THAT(force_with(0.3) - force_with(1), WithinAbs(0.3 / square(4.2), 1e-9));
}

DEVICE_TEST("triad lists miss no pair while a tilted box shrinks below two cutoffs, or grows") {
  const int seed = GENERATE(range(0, 6));
  CAPTURE(seed);
  Random random(seed);
  struct Search final : RunListener {
    void on_snapshot(Replica /*replica*/, TimePoint /*now*/) override {
      check_no_pair_is_missed(*engine, 3.4);
    }
    const Engine* engine = nullptr;
  } search;
  const Vec3d rates = random.vector(-0.7, seed % 3 == 0 ? 0.8 : 0.1);
  DeckRun run(device,
              fmt::format(R"(units: lj
seed: {}
types: {{A: {{charge: {}}}}}
box: {{tilt: [1, -1.5, 2]}}
system:
  polymers: {{chains: 80, beads: 8, density: 0.85, conformation: folded, pattern: [{{type: A}}]}}
  velocities: {{temperature: {}}}
forces:
  coulomb: {{method: reaction_field, cutoff: 3.4, epsilon_rf: 1}}
  special: {{lj: [1, 1, 1], coulomb: [1, 1, 1]}}
  ignore: bonds
run: {{steps: 70, dt: 0.01, deform: {{x: {{true_rate: {}}}, y: {{true_rate: {}}}, z: {{true_rate: {}}}}}}}
output: {{snapshots: {{every: 7}}}})",
                          seed, faint_charge, seed % 2, rates.x, rates.y, rates.z),
              {seed < 3 ? Precision::mixed : Precision::full, {.headroom = 0}});
  search.engine = &run.engine;
  run.simulation.run(search);
  CHECK(run.engine.list_rebuilds().front() < 35);
}

DEVICE_TEST("triad lists and tile lists give the same forces, energies and virial") {
  const std::string system = GENERATE("molecules: {model: spce, count: 300, ions: {Na: 4, Cl: 4}}",
                                      "molecules: {model: tip4p2005, count: 300}");
  const std::string ending = GENERATE("cutoff: 8, shift: true", "cutoff: 7", "cutoff: 8, switch: 6",
                                      "cutoff: 8, switch: 6, switch_style: gromacs_force",
                                      "cutoff: 9, switch: 6, switch_style: openmm");
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  CAPTURE(system, ending);
  DeckRun run(
      device,
      fmt::format("units: real\nbox: {{tilt: [2, 0, -3]}}\nsystem: {{{}}}\nforces: {{lj: {{{}}}, coulomb: "
                  "{{cutoff: 8, accuracy: 1e-3}}, special: {{lj: [0, 0, 0], coulomb: [0, 0.3, 0]}}}}",
                  system, ending),
      {precision});
  REQUIRE(run.engine.triad_lists() != nullptr);
  const auto evaluated = [&](bool shears) {
    ForcesConfig forces = run.engine.forces_config();
    forces.shears = shears;
    run.engine.set_forces(forces, {});
    run.engine.evaluate();
    return std::tuple(run.engine.measure().front(), run.engine.forces(), run.engine.particle_energies());
  };
  const auto [totals, forces, energies] = evaluated(false);
  const auto [tile_totals, tile_forces, tile_energies] = evaluated(true);
  REQUIRE(run.engine.lists() != nullptr);
  const double tolerance = precision == Precision::mixed ? 2e-5 : 1e-11;
  const double largest = max_distance(tile_forces, std::vector<Vec3d>(forces.size()));
  CHECK(max_distance(forces, tile_forces) < tolerance * largest);
  for (size_t i = 0; i < energies.size(); i += 7)
    CHECK_THAT(energies[i], WithinAbs(tile_energies[i], tolerance * largest));
  for (const auto& [name, energy] : tile_totals.forces.energies)
    CHECK_THAT(named(totals.forces.energies, name), WithinAbs(energy, 10 * tolerance * largest));
  for (size_t k = 0; k < 6; ++k)
    CHECK_THAT(totals.forces.virial[k], WithinAbs(tile_totals.forces.virial[k], 20 * tolerance * largest));
}
