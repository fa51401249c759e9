#include <fmt/format.h>

#include "io/job/set_up.hpp"
#include "tests/support/reference_checks.hpp"

using namespace mote;
using namespace mote::test;

namespace {

std::string kob_andersen() {
  return fmt::format(R"(units: lj
system: {{file: "{}"}}
forces:
  lj:
    cutoff: 2.5
    shift: true
    coefficients:
      - {{types: [1, 1], epsilon: 1.0, sigma: 1.0}}
      - {{types: [1, 2], epsilon: 1.5, sigma: 0.8, cutoff: 2.0}}
      - {{types: [2, 2], epsilon: 0.5, sigma: 0.88, cutoff: 2.2}}
run: {{steps: 100, dt: 0.005}}
)",
                     reference("md/kob-andersen/structure.data").string());
}

const char* const small_mixture = R"(units: lj
box: {tilt: [0.9, -0.6, 0.7]}
system:
  lattice: {kind: bcc, cells: [2, 3, 5], constant: 1.45}
  type: {A: 0.5, B: 0.5}
forces:
  lj:
    cutoff: 2.6
    shift: true
    coefficients: [{types: [A, A], epsilon: 1, sigma: 0.7}, {types: [B, B], epsilon: 0.4, sigma: 0.5, cutoff: 3.4}]
)";

}  // namespace

DEVICE_TEST("NIST's Lennard-Jones configurations are met") {
  if (!has_reference()) return;
  const std::string name = GENERATE("1", "2", "3", "4", "triclinic");
  const int cutoff = GENERATE(3, 4);
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  CAPTURE(name, cutoff, precision);
  const std::filesystem::path folder = reference("md/nist-lj-" + name);
  DeckRun run(device,
              fmt::format(R"(units: lj
system: {{file: "{}"}}
forces: {{lj: {{cutoff: {}, tail: true, coefficients: [{{types: [1, 1], epsilon: 1, sigma: 1}}]}}}}
)",
                          (folder / "structure.data").string(), cutoff),
              {precision});
  const Document all = read_yaml(folder / "expected.yaml");
  const Document& expected = cutoff == 3 ? all : *all.find("variants")->find("rc4");
  check_against(run, expected, folder / (cutoff == 3 ? "forces.csv" : "forces_rc4.csv"));
  const double pressure = (number_at(expected, "pressure.xx") + number_at(expected, "pressure.yy") +
                           number_at(expected, "pressure.zz")) /
                          3;
  CHECK_THAT(named(take_sample(run.engine, 0, 0, {}).columns, "pressure"),
             WithinAbs(pressure, precision == Precision::mixed ? 1e-5 : 1e-11));
}

DEVICE_TEST("the Kob-Andersen mixture has LAMMPS's forces and trajectory") {
  if (!has_reference()) return;
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const auto staging = GENERATE(std::optional<size_t>(), std::optional<size_t>(0));
  CAPTURE(precision, staging.has_value());
  DeckRun run(device, kob_andersen(), {precision, {.staging_bytes = staging}});
  CHECK(run.engine.lists()->tables().wide == staging.has_value());
  const Document expected = read_yaml(reference("md/kob-andersen/expected.yaml"));
  check_against(run, expected, reference("md/kob-andersen/forces.csv"));
  const State end = run.run();
  const Table after(reference("md/kob-andersen/after100.csv"));
  const double tolerance = precision == Precision::mixed ? 2e-3 : 1e-8;
  CHECK(max_distance(end.position, after.vectors("")) < tolerance);
  CHECK(max_distance(end.velocity, after.vectors("v")) < tolerance);
  CHECK_THAT(named(run.samples.back().columns, "kinetic"),
             WithinRel(number_at(expected, "after100.kinetic_end"), tolerance));
}

DEVICE_TEST("mixed precision is as accurate far from the origin") {
  if (!has_reference()) return;
  DeckRun run(device, kob_andersen(), {}, {"system.position=[1e6, -3e6, 7e5]"});
  const std::vector<Vec3d> forces = Table(reference("md/kob-andersen/forces.csv")).vectors("f");
  CHECK(max_distance(run.engine.forces(), forces) / root_mean_square(forces) < 2e-5);
}

DEVICE_TEST("the melt starts with the values of LAMMPS's benchmark log") {
  if (!has_reference()) return;
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  DeckRun run(device, R"(units: lj
system: {lattice: {kind: fcc, cells: [20, 20, 20], density: 0.8442}, velocities: {temperature: 1.44}}
forces: {lj: {cutoff: 2.5, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}}
run: {steps: 100, dt: 0.005}
)",
              {precision});
  run.run();
  const Document log = *read_yaml(reference("md/ensembles.yaml")).find("lammps_bench_lj_melt");
  const auto check_row = [&](const Sample& row, const std::string& key, double tolerance) {
    CHECK_THAT(named(row.columns, "temperature"), WithinAbs(number_at(log, key + ".temperature"), tolerance));
    CHECK_THAT(named(row.columns, "potential") / 32000,
               WithinAbs(number_at(log, key + ".potential_per_atom"), tolerance));
    CHECK_THAT(named(row.columns, "total") / 32000,
               WithinAbs(number_at(log, key + ".total_per_atom"), tolerance));
    CHECK_THAT(named(row.columns, "pressure"), WithinAbs(number_at(log, key + ".pressure"), 5 * tolerance));
  };
  check_row(run.samples.front(), "step0", precision == Precision::mixed ? 5e-6 : 6e-8);
  check_row(run.samples.back(), "step100", 0.015);
}

DEVICE_TEST("one primitive cell has the energy per atom of the whole crystal") {
  // Every neighbour of the lone atom is its own image.
  const double a = 1.55;
  const Box cell{.size = {a / std::sqrt(2), a * std::sqrt(3.0 / 8), a / std::sqrt(3)},
                 .xy = a / std::sqrt(8),
                 .xz = a / std::sqrt(8),
                 .yz = a / std::sqrt(24),
                 .boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic}};
  const System atom = system_at(cell, {{0.1, 0.2, 0.3}});
  Engine engine(device, {&atom, 1}, unit_lennard_jones(2.5), units_of(UnitSystem::lj), {Precision::full});
  engine.evaluate();
  double expected = 0;
  const std::array<int, 5> atoms_in_shell = {12, 6, 24, 12, 24};
  for (int shell = 0; shell < 5; ++shell) {
    const double r2 = a * a * (shell + 1) / 2;
    expected += atoms_in_shell[shell] * 2 * (std::pow(r2, -6) - std::pow(r2, -3));
  }
  CHECK_THAT(engine.measure().front().potential(), WithinRel(expected, 1e-12));
}

DEVICE_TEST("forces and virial are derivatives of the energy in a small tilted box") {
  const Deck deck = parse_deck(small_mixture);
  System system = set_up(deck).system;
  Random random(5);
  for (Vec3d& position : system.state.position) position += random.vector(-0.1, 0.1);
  const auto energy_after = [&](const auto& change, double amount) {
    System changed = system;
    change(changed.state, amount);
    Engine engine(device, {&changed, 1}, deck.config().forces, deck.units(), {Precision::full});
    engine.evaluate();
    return engine.measure().front().potential();
  };
  const auto slope = [&](const auto& change) {
    return (energy_after(change, 1e-6) - energy_after(change, -1e-6)) / 2e-6;
  };
  Engine engine(device, {&system, 1}, deck.config().forces, deck.units(), {Precision::full});
  engine.evaluate();
  for (int axis = 0; axis < 3; ++axis) {
    const double expected = -slope([&](State& state, double h) { state.position[7][axis] += h; });
    CHECK_THAT(engine.forces()[7][axis], WithinAbs(expected, 1e-6 * (1 + std::abs(expected))));
  }
  const std::array<std::array<int, 2>, 6> components = {{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
  for (size_t k = 0; k < components.size(); ++k) {
    const double expected = -slope([&](State& state, double h) {
      const auto strained = [&](Vec3d v) {
        v[components[k][0]] += h * v[components[k][1]];
        return v;
      };
      for (Vec3d& position : state.position) position = strained(position);
      const std::array edges = {strained(state.box.edge(0)), strained(state.box.edge(1)),
                                strained(state.box.edge(2))};
      state.box = {state.box.origin, {edges[0].x, edges[1].y, edges[2].z},
                   edges[1].x,       edges[2].x,
                   edges[2].y,       state.box.boundary};
    });
    CHECK_THAT(engine.measure().front().forces.virial[k],
               WithinAbs(expected, 1e-6 * (1 + std::abs(expected))));
  }
}

DEVICE_TEST("an unlisted pair follows the mixing rule") {
  const auto energy = [&](const std::vector<std::string>& changes) {
    return DeckRun(device, small_mixture, {Precision::full}, changes).engine.measure().front().potential();
  };
  const auto listing = [](double sigma, double cutoff) {
    return fmt::format(
        "forces.lj.coefficients=[{{types: [A, A], epsilon: 1, sigma: 0.7}}, "
        "{{types: [B, B], epsilon: 0.4, sigma: 0.5, cutoff: 3.4}}, "
        "{{types: [B, A], epsilon: {}, sigma: {}, cutoff: {}}}]",
        std::sqrt(0.4), sigma, cutoff);
  };
  CHECK_THAT(energy({}), WithinRel(energy({listing(0.6, 3.0)}), 1e-13));
  CHECK_THAT(energy({"forces.lj.mixing=geometric"}),
             WithinRel(energy({listing(std::sqrt(0.35), std::sqrt(2.6 * 3.4))}), 1e-13));
  CHECK_THROWS_WITH(energy({"forces.lj.mixing=none"}),
                    contains("no coefficients are given for types [A, B]"));
}
