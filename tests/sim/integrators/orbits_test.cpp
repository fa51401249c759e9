// The integrators and external potentials, against the reference cases and closed forms.
#include <fmt/format.h>

#include "kernels/gravity/kepler.hpp"
#include "sim/base/orbital_elements.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

struct Case {
  std::string start, end, forces, stage;
  double tolerance;
  size_t first_body = 0;
};

constexpr const char* newtonian = "{gravity: {}}";
constexpr const char* milky_way =
    R"({gravity: {G: 4.30091e-6}, external: [{kind: nfw, mass: 5.4e11, scale: 15.6},
  {kind: miyamoto_nagai, mass: 6.8e10, a: 3, b: 0.28}, {kind: hernquist, mass: 5e9, scale: 1}]})";

std::string case_deck(const Case& test) {
  return fmt::format(
      "units: nbody\nsystem: {{file: \"{}\"}}\nforces: {}\nrun: {}\noutput: {{log: {{every: never}}}}",
      reference("gravity/" + test.start + ".csv").string(), test.forces, test.stage);
}

void check_case(Device& device, const Case& test) {
  CAPTURE(test.start, test.stage);
  std::vector<Vec3d> got = DeckRun(device, case_deck(test), {Precision::full}).run().position;
  const std::vector<Vec3d> expected =
      Table(reference("gravity/" + test.start + test.end + ".csv")).vectors("");
  std::copy_n(expected.begin(), test.first_body, got.begin());
  CHECK(max_distance(got, expected) < test.tolerance);
}

constexpr const char* three_planets = R"(units: nbody
system: {bodies: [{mass: 1}, {mass: 1e-3, a: 1, e: 0.3}, {mass: 3e-4, a: 2.1, e: 0.1, inclination: 10, mean_anomaly: 70}, {mass: 0, a: 4, e: 0.2}]}
forces: {gravity: {}, external: {kind: plummer, mass: 0.1, scale: 20, center: [30, 0, 0]}}
)";

}  // namespace

DEVICE_TEST("the few-body cases end where the reference does") {
  if (!has_reference()) return;
  for (const Case& test : std::vector<Case>{
           {"kepler_e0.9", "_end", newtonian, "{time: 64, integrator: ias15}", 1e-12},
           {"kepler_e0.9", "_end", newtonian, "{time: 64, integrator: hermite, eta: 1e-3}", 1e-5},
           {"kepler_e0.9", "_end", newtonian, "{time: 64, integrator: whfast, dt: 0.7}", 1e-10},
           {"kepler_e0.999", "_end", newtonian, "{time: 64, integrator: ias15}", 1e-10},
           {"kepler_e0.999", "_end", newtonian, "{time: 64, integrator: hermite, eta: 1e-4}", 2e-6},
           {"figure_eight", "_end", newtonian, "{time: 63.2591398, integrator: ias15}", 1e-11},
           {"figure_eight", "_end", newtonian, "{time: 63.2591398, integrator: hermite, eta: 1e-3}", 1e-5},
           {"pythagorean", "_t10", newtonian, "{time: 10, integrator: ias15}", 1e-10},
           {"pythagorean", "_t10", newtonian, "{time: 10, integrator: hermite, eta: 1e-4}", 1e-7},
           {"galaxy_orbits", "_end", milky_way, "{time: 1, integrator: ias15}", 1e-8},
           {"galaxy_orbits", "_end", milky_way, "{time: 1, integrator: hermite, eta: 1e-4}", 1e-5},
           {"galaxy_orbits", "_end", milky_way, "{time: 1, dt: 1e-5}", 5e-5}}) {
    check_case(device, test);
  }
}

// These take millions of steps of a few bodies, and a GPU spends minutes on starting their kernels.
TEST_CASE("the long few-body cases end where the reference does") {
  if (!has_reference()) return;
  const Case test =
      GENERATE(Case{"solar_system", "_end", newtonian, "{time: 6283.185307179586, integrator: ias15}", 1e-8},
               Case{"solar_system", "_end", newtonian,
                    "{time: 6283.185307179586, integrator: whfast, dt: 0.01720242383895848}", 2e-5},
               Case{"solar_system", "_end", newtonian,
                    "{time: 6283.185307179586, integrator: hermite, eta: 1e-4}", 1e-3},
               Case{"solar_system", "_end", newtonian, "{time: 6283.185307179586, dt: 1e-3}", 5e-5, 5},
               Case{"kepler_e0.9", "_end", newtonian, "{time: 64, dt: 1e-4}", 2e-4});
  check_case(*make_cpu_device(1), test);
}

DEVICE_TEST("the Pythagorean problem ends in the known binary") {
  if (!has_reference()) return;
  const std::string stage =
      GENERATE("{time: 70, integrator: ias15}", "{time: 70, integrator: hermite, eta: 1e-5}");
  CAPTURE(stage);
  const State end =
      DeckRun(device, case_deck({"pythagorean", "", newtonian, stage}), {Precision::full}).run();
  const OrbitalElements binary =
      elements_of({end.position[2] - end.position[1], end.velocity[2] - end.velocity[1]}, 9);
  CHECK_THAT(binary.semi_major_axis(), WithinRel(0.55250, 0.02));
  CHECK_THAT(binary.e, WithinAbs(0.98870, 1e-3));
}

DEVICE_TEST("Hermite takes plummer1024 to where the reference does") {
  if (!has_reference()) return;
  const std::string kernel = GENERATE("none", "plummer", "spline");
  const std::string forces =
      fmt::format("{{gravity: {{kernel: {}, softening: {}}}}}", kernel, kernel == "none" ? 0 : 0.05);
  check_case(device,
             {"plummer1024", "_end_" + kernel, forces, "{time: 0.25, integrator: hermite, eta: 0.02}", 1e-4});
  check_case(device,
             {"plummer1024", "_end_" + kernel, forces, "{time: 0.25, integrator: hermite, eta: 1e-3}", 2e-7});
  if (kernel == "plummer")
    check_case(device, {"plummer1024", "_end_plummer", forces,
                        "{time: 0.25, integrator: ias15, epsilon: 1e-4}", 1e-9});
}

DEVICE_TEST("the galaxy's potential has the reference forces") {
  if (!has_reference()) return;
  const DeckRun run(device, case_deck({"galaxy_orbits", "", milky_way, "null"}));
  const Table expected(reference("gravity/galaxy_orbits_forces.csv"));
  CHECK(max_relative_error(run.engine.state(0, true).acceleration, expected.vectors("a")) < 1e-12);
}

TEST_CASE("each external potential's force and jerk are its derivatives, and its value is its formula's") {
  Random random(8);
  const Vec3d center{1, 2, 3};
  const std::array values = {-3 / 13.0,
                             -3 / std::sqrt(169 + 4.0),
                             -3 / 15.0,
                             -3 * std::log(7.5) / 13,
                             -3 / std::sqrt(25 + square(2 + std::sqrt(144.25))),
                             1.5 * std::log(4 + 25 + 144 / 0.25)};
  for (size_t kind = 0; kind < values.size(); ++kind) {
    const ExternalPotential potential{static_cast<ExternalKind>(kind), center, 3, kind == 0 ? 0.0 : 2.0, 0.5};
    CHECK_THAT(potential.at(center + Vec3d{3, 4, 12}, {}, 0).potential, WithinRel(values.at(kind), 1e-14));
    for (int trial = 0; trial < 50; ++trial) {
      const Vec3d offset = random.vector(-1, 1) * std::pow(10, random.between(-2.7, 2));
      const Vec3d step = random.vector(-1, 1) * (1e-4 * std::min(1.0, norm(offset)));
      const GravityAtBody here = potential.at(center + offset, step, 0);
      const GravityAtBody ahead = potential.at(center + offset + step, {}, 0);
      const GravityAtBody behind = potential.at(center + offset - step, {}, 0);
      CAPTURE(kind, norm(offset));
      CHECK_THAT(
          (behind.potential - ahead.potential) / 2,
          WithinAbs(dot(here.acceleration, step), 1e-5 * norm(here.acceleration) * norm(step) + 1e-14));
      CHECK(max_relative_error({(ahead.acceleration - behind.acceleration) * 0.5}, {here.jerk}) < 1e-4);
    }
  }
}

TEST_CASE("a Kepler drift agrees with Kepler's equation for any conic and any step") {
  Random random(6);
  for (int trial = 0; trial < 2000; ++trial) {
    OrbitalElements orbit{
        random.between(0.1, 2),   trial % 2 == 0 ? random.between(0, 0.99) : random.between(1.01, 8), 1, 2, 3,
        random.between(-1.5, 1.5)};
    const double dt = std::pow(10, random.between(-4, 3));
    RelativeState state = state_of(orbit, 2);
    kepler_drift(2, dt, state.position, state.velocity);
    const double rate = std::sqrt(2 / std::pow(std::abs(orbit.semi_major_axis()), 3));
    orbit.true_anomaly = true_anomaly_of(mean_anomaly_of(orbit.true_anomaly, orbit.e) + rate * dt, orbit.e);
    const RelativeState expected = state_of(orbit, 2);
    CAPTURE(orbit.e, dt);
    REQUIRE(max_relative_error({state.position, state.velocity}, {expected.position, expected.velocity}) <
            1e-8);
  }
}

TEST_CASE("the true anomaly comes back from the mean one, even close to a parabola") {
  Random random(7);
  for (int trial = 0; trial < 4000; ++trial) {
    const double gap = std::pow(10, random.between(-6, 0));
    const double e = trial % 2 == 0 ? 1 - gap : 1 + 20 * gap;
    const double widest = e < 1 ? std::numbers::pi : std::acos(-1 / e);
    const double anomaly = trial % 100 < 2 ? 0 : 0.999 * random.between(-widest, widest);
    CAPTURE(e, anomaly);
    REQUIRE(std::abs(true_anomaly_of(mean_anomaly_of(anomaly, e), e) - anomaly) < 1e-14 / gap);
  }
  CHECK_THAT(true_anomaly_of(1, 0), WithinRel(1, 1e-15));
  CHECK_THAT(true_anomaly_of(std::numbers::pi, 0.9), WithinRel(std::numbers::pi, 1e-15));
}

DEVICE_TEST("output falls on its times, is accurate there, and changes no bit of any method") {
  const std::string stage =
      GENERATE("{time: 20, integrator: ias15}", "{time: 20, integrator: hermite, eta: 1e-3}",
               "{time: 20, integrator: whfast, dt: 0.03}", "{time: 20, dt: 0.3, blocks: {eta: 0.005}}");
  CAPTURE(stage);
  DeckRun quiet(device, three_planets, {Precision::full}, {"run=" + stage, "output.log.every=never"});
  DeckRun busy(device, three_planets, {Precision::full},
               {"run=" + stage, "output.log.every={time: 0.3}", "output.snapshots.every=7"});
  CHECK(quiet.run().position == busy.run().position);
  CHECK(quiet.simulation.progress().now().step == busy.simulation.progress().now().step);
  REQUIRE(busy.samples.size() == 68);
  for (size_t row = 0; row < busy.samples.size(); ++row) {
    CHECK_THAT(busy.samples[row].time, WithinAbs(std::min(0.3 * static_cast<double>(row), 20.0), 1e-12));
    CHECK_THAT(busy.samples[row].total_energy,
               WithinRel(busy.samples[0].total_energy, stage.find("blocks") < stage.size() ? 1e-3 : 1e-6));
  }
  const State exact =
      DeckRun(device, three_planets, {Precision::full}, {"run={time: 20, integrator: ias15, epsilon: 1e-11}"})
          .run();
  CHECK(max_distance(quiet.engine.state().position, exact.position) <
        (stage.find("blocks") < stage.size() ? 2e-2 : 1e-4));
}

DEVICE_TEST("block steps on one level are plain leapfrog, and on more they save a cusp") {
  const std::string method = GENERATE("direct", "fmm");
  const std::string deck = fmt::format(
      "units: nbody\nsystem: {{hernquist: {{count: 2000}}}}\nforces: {{gravity: {{softening: 0.01, method: "
      "{}, accuracy: 1e-4}}}}\n"
      "run: {{time: 0.5, dt: 0.125}}",
      method);
  DeckRun plain(device, deck);
  CHECK(plain.run().position == DeckRun(device, deck, {}, {"run.blocks.levels=1"}).run().position);
  DeckRun blocks(device, deck, {}, {"run.blocks.eta=0.05"});
  blocks.run();
  const auto drift = [](const DeckRun& run) {
    return std::abs(run.samples.back().total_energy / run.samples.front().total_energy - 1);
  };
  CHECK(drift(blocks) < 1e-3);
  CHECK(drift(plain) > 20 * drift(blocks));
}

DEVICE_TEST("a comet that passes through the Sun within one step is absorbed, and one that misses is not") {
  const double pericentre = GENERATE(0.004, 0.0055);
  DeckRun run(device,
              fmt::format("units: solar\nforces: {{gravity: {{}}}}\nrun: {{time: 1, dt: 0.01, integrator: "
                          "whfast, collisions: merge}}\n"
                          "system: {{bodies: [{{mass: 1, radius: 0.00465}}, {{mass: 0, pericentre: {}, e: "
                          "0.995, mean_anomaly: 181}}]}}",
                          pericentre),
              {Precision::full});
  CHECK(run.run().position.size() == (pericentre < 0.00465 ? 1 : 2));
}

DEVICE_TEST("a head-on fall is a blow-up that names both bodies") {
  const std::string method = GENERATE("ias15", "hermite, regularize: false");
  DeckRun run(device,
              "units: nbody\nforces: {gravity: {}}\nsystem: {bodies: [{mass: 1, position: [-1, 0, 0]}, "
              "{mass: 1, position: [1, 0, 0]}]}",
              {Precision::full}, {"run={time: 5, integrator: " + method + "}"});
  CHECK_THROWS_WITH(run.run(), contains("particle 1 ") && contains("particle 2 "));
}
