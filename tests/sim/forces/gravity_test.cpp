#include <fmt/format.h>

#include "io/job/set_up.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

std::string gravity_deck(const std::string& file, const std::string& kernel) {
  return fmt::format(
      "units: nbody\nsystem: {{file: \"{}\"}}\nforces: {{gravity: {{kernel: {}, softening: {}}}}}\n",
      reference("gravity/" + file + ".csv").string(), kernel, kernel == "none" ? 0 : 0.05);
}

/// Written apart from the product's formulas, in long double.
Vec3d plain_sum(const System& system, int32_t i, double eps) {
  std::array<long double, 3> sum{};
  for (int32_t j = 0; j < system.size(); ++j) {
    if (j == i || system.mass[j] == 0) continue;
    const Vec3d d = system.state.position[j] - system.state.position[i];
    const long double r2 = norm2(d) + eps * eps;
    for (int axis = 0; axis < 3; ++axis) sum[axis] += system.mass[j] * d[axis] / (r2 * std::sqrt(r2));
  }
  return {static_cast<double>(sum[0]), static_cast<double>(sum[1]), static_cast<double>(sum[2])};
}

ForcesConfig newton(double eps) {
  GravityConfig gravity{.softening = eps, .constant = 1};
  gravity.method = GravityMethod::direct;
  return {.gravity = gravity};
}

double error_against_plain_sum(Device& device, const System& system, double eps, Precision precision) {
  Engine engine(device, {&system, 1}, newton(eps), units_of(UnitSystem::nbody), {precision});
  engine.evaluate();
  const std::vector<Vec3d> all = engine.state(0, true).acceleration;
  std::vector<Vec3d> got;
  std::vector<Vec3d> expected;
  for (int32_t i = 0; i < system.size(); i += i < 8 ? 1 : 1 + system.size() / 300) {
    got.push_back(all[i]);
    expected.push_back(plain_sum(system, i, eps));
  }
  return max_relative_error(got, expected);
}

System random_bodies(Random& random, size_t count) {
  std::vector<Vec3d> positions(count);
  for (Vec3d& position : positions) position = random.vector(-1, 1) * random.between(0, 1);
  System system = system_at({}, positions);
  for (double& mass : system.mass) mass = random.between(0.1, 1);
  return system;
}

double tolerance_for(Precision precision) { return precision == Precision::mixed ? 5e-5 : 1e-12; }

}  // namespace

DEVICE_TEST("plummer1024 has the reference accelerations and potentials") {
  if (!has_reference()) return;
  const std::string kernel = GENERATE("none", "plummer", "spline");
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  CAPTURE(kernel, precision);
  DeckRun run(device, gravity_deck("plummer1024", kernel), {precision});
  const Table expected(reference("gravity/plummer1024_forces_" + kernel + ".csv"));
  CHECK(max_relative_error(run.engine.state(0, true).acceleration, expected.vectors("a")) <
        tolerance_for(precision));
  const std::vector<double> energies = run.engine.particle_energies();
  double worst = 0;
  for (size_t i = 0; i < energies.size(); ++i) {
    worst =
        std::max(worst, std::abs(2 * energies[i] / run.system.mass[i] / expected.columns.at("phi")[i] - 1));
  }
  CHECK(worst < tolerance_for(precision));
  const Measurement totals = run.engine.measure().front();
  const std::map<std::string, double> energy = {
      {"none", -0.250000000008}, {"plummer", -0.244750472513}, {"spline", -0.248564744528}};
  CHECK_THAT(totals.kinetic + totals.potential(),
             WithinAbs(energy.at(kernel), precision == Precision::mixed ? 2e-7 : 1e-12));
  if (kernel == "none") {
    const Virial& virial = totals.forces.virial;
    CHECK_THAT(virial[0] + virial[1] + virial[2], WithinRel(totals.potential(), tolerance_for(precision)));
  }
}

DEVICE_TEST("a query gives acceleration and jerk for a subset at trial positions") {
  if (!has_reference()) return;
  const std::string kernel = GENERATE("none", "plummer", "spline");
  const Deck deck = parse_deck(gravity_deck("plummer1024", kernel));
  const System trial = set_up(deck).system;
  const Particles predicted(device, {&trial, 1});
  std::vector<std::uint8_t> levels(trial.size());
  for (size_t i = 0; i < levels.size(); i += 3) levels[i] = 1;
  const Buffer<std::uint8_t> subset(device, levels);
  OneSidedBodies bodies(deck.config().forces.gravity, trial);
  for (size_t i = 0; i < levels.size(); ++i) bodies.bodies[i].velocity = trial.state.velocity[i];
  OneSidedSums queries(device, bodies);
  queries.queue_for({}, predicted.view(), {subset.span(), 1});
  const Buffer<NeighborSearch> searches(device, std::vector<NeighborSearch>(levels.size()));
  OneSidedSum query = queries.query();
  query.searches = searches.data();
  device.one_sided_sum({}, query);

  const Table expected(reference("gravity/plummer1024_forces_" + kernel + ".csv"));
  const std::vector<Vec3d> accelerations = expected.vectors("a");
  const std::vector<Vec3d> jerks = expected.vectors("j");

  int32_t count = 0;
  device.download(&count, query.target_count, sizeof(count));
  REQUIRE(count == 342);
  std::vector<int32_t> targets(count);
  std::vector<GravityAtBody> sums(query.partial_sums.size());
  device.download(targets.data(), query.targets.data(), std::span(targets).size_bytes());
  device.download(sums.data(), query.partial_sums.data(), std::span(sums).size_bytes());
  query.target_count = &count;
  query.partial_sums = sums;
  for (int32_t place = 0; place < count; ++place) {
    const int32_t i = targets[place];
    const GravityAtBody got = query.total(place);
    REQUIRE(i % 3 == 0);
    REQUIRE(max_relative_error({got.acceleration, got.jerk}, {accelerations[i], jerks[i]}) < 1e-12);
    // The sum with jerks counts a body's own softened potential.
    const double own =
        kernel == "plummer" ? bodies.bodies[i].mass / std::sqrt(bodies.bodies[i].softening) : 0;
    REQUIRE_THAT(got.potential + own, WithinRel(expected.columns.at("phi")[i], 1e-12));
  }
}

DEVICE_TEST("plummer1024 ends where the reference does") {
  if (!has_reference()) return;
  const std::string kernel = GENERATE("plummer", "spline");
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  DeckRun run(device, gravity_deck("plummer1024", kernel), {precision},
              {"run={steps: 256, dt: 0.0009765625}"});
  CHECK(max_distance(run.run().position,
                     Table(reference("gravity/plummer1024_end_" + kernel + ".csv")).vectors("")) < 1e-5);
}

DEVICE_TEST("the figure eight closes after ten periods") {
  if (!has_reference()) return;
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  DeckRun run(device, gravity_deck("figure_eight", "none"), {precision},
              {fmt::format("run={{time: 63.2591398, dt: {}}}", 63.2591398 / 64000), "output.log.every=8000"});
  CHECK(max_distance(run.run().position, Table(reference("gravity/figure_eight_end.csv")).vectors("")) <
        2e-4);
  CHECK(run.samples.back().step == 64000);
  CHECK_THAT(run.samples.back().total_energy, WithinRel(-1.287141991766, 1e-5));
}

DEVICE_TEST("direct gravity is right for any number of bodies") {
  // The last count is of a system that this device sorts.
  const size_t count =
      GENERATE_REF(2, 3, 31, 32, 33, 255, 256, 257, 1025, 7001, device.info().is_gpu ? 66001 : 9001);
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const double eps = GENERATE(0.0, 0.02);
  CAPTURE(count, precision, eps);
  Random random(count);
  CHECK(error_against_plain_sum(device, random_bodies(random, count), eps, precision) <
        tolerance_for(precision));
}

DEVICE_TEST("gravity stays accurate with distant clumps, a tight binary and an outlier") {
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const double unit = GENERATE(1.0, 3e19);
  const size_t count = GENERATE_REF(5000, device.info().is_gpu ? 66700 : 9700);
  Random random(11);
  System system = random_bodies(random, count);
  std::vector<Vec3d>& at = system.state.position;
  for (size_t i = 0; i < at.size(); ++i) at[i] += i % 3 == 0 ? Vec3d{2e4, 1e4, 0} : Vec3d{1e4, 1e4, 1e4};
  at[1] = at[2] + Vec3d{1e-3, 0, 0};
  at[3] = {-1e5, 0, 0};
  at[4] = at[5];
  system.mass[4] = system.mass[5] = 0;
  for (Vec3d& position : at) position = position * unit;
  CHECK(error_against_plain_sum(device, system, 0, precision) < tolerance_for(precision));
}

DEVICE_TEST("the spline is applied to every close pair of a sorted system") {
  const char* deck =
      "units: nbody\nsystem: {plummer: {count: 17200}}\nforces: {gravity: {kernel: spline, softening: 0.2}}";
  DeckRun run(device, deck);
  const Softening<double> spline{.spline_radius = 2.8 * 0.2};
  const std::vector<Vec3d> got = run.engine.state(0, true).acceleration;
  const std::vector<Vec3d>& at = run.system.state.position;
  for (size_t i = 0; i < at.size(); i += 97) {
    Vec3d expected;
    for (const Vec3d other : at) {
      expected += (other - at[i]) * (spline.field(norm2(other - at[i])).pull / 17200);
    }
    REQUIRE(max_relative_error({got[i]}, {expected}) < 5e-5);
  }
}

DEVICE_TEST("a lone body feels nothing, and coincident ones are named") {
  const System one = system_at({}, {{1, 2, 3}});
  Engine lone(device, {&one, 1}, newton(0), units_of(UnitSystem::nbody), {});
  lone.evaluate();
  CHECK(lone.forces().front() == Vec3d{});
  const System three = system_at({}, {{0, 0, 0}, {1, 2, 3}, {1, 2, 3}});
  Engine engine(device, {&three, 1}, newton(0), units_of(UnitSystem::nbody),
                {GENERATE(Precision::mixed, Precision::full)});
  CHECK_THROWS_WITH(engine.evaluate(),
                    contains("step 0: particle 2 ") && contains("particle 3 (type 1), at distance 0"));
}

DEVICE_TEST("gravity and Lennard-Jones add up") {
  const char* deck = R"(units: lj
box: {periodic: []}
system: {lattice: {kind: fcc, cells: [3, 3, 3], density: 1}, velocities: {temperature: 0.3}}
forces:
  lj: {cutoff: 2.5, shift: true, coefficients: [{types: [1, 1], epsilon: 1, sigma: 1}]}
  gravity: {G: 0.2}
run: {steps: 500, dt: 0.002}
)";
  DeckRun both(device, deck, {Precision::full});
  std::vector<Vec3d> sum = DeckRun(device, deck, {Precision::full}, {"forces.lj=null"}).engine.forces();
  const std::vector<Vec3d> pair =
      DeckRun(device, deck, {Precision::full}, {"forces.gravity=null"}).engine.forces();
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += pair[i];
  CHECK(max_distance(both.engine.forces(), sum) < 1e-12);
  both.run();
  CHECK_THAT(both.samples.back().total_energy, WithinRel(both.samples.front().total_energy, 2e-4));
}
