#include <fmt/format.h>

#include "io/job/set_up.hpp"
#include "kernels/gravity/softening.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

struct Evaluation {
  std::vector<Vec3d> accelerations;
  std::vector<double> energies;
  std::optional<ForceError> error_check;
};

Evaluation evaluate(Device& device, const System& system, GravityConfig gravity, GravityMethod method,
                    Precision precision) {
  gravity.method = method;
  gravity.constant = 1;
  Engine engine(device, {&system, 1}, {.gravity = gravity}, units_of(UnitSystem::nbody), {precision});
  engine.evaluate();
  engine.error_check(0);
  return {engine.state(0, true).acceleration, engine.particle_energies(), engine.force_error()};
}

double l2_error(const Evaluation& got, const Evaluation& exact) {
  std::vector<Vec3d> errors = got.accelerations;
  for (size_t i = 0; i < errors.size(); ++i) errors[i] -= exact.accelerations[i];
  return root_mean_square(errors) / root_mean_square(exact.accelerations);
}

System bodies_of(const std::string& parts) {
  return set_up(parse_deck("units: nbody\nforces: {gravity: {}}\nsystem: " + parts)).system;
}

System thin_disc(int count) {
  Random random(4);
  std::vector<Vec3d> positions;
  for (int i = 0; i < count; ++i) {
    const double radius = -std::log(random.between(0, 1) * random.between(0, 1));
    const double angle = random.between(0, 6.283185307179586);
    positions.push_back({radius * std::cos(angle), radius * std::sin(angle), random.between(-1e-3, 1e-3)});
  }
  return system_at({}, positions);
}

}  // namespace

DEVICE_TEST("fmm is as accurate as it is asked to be, and measures that truly") {
  const int count = device.info().is_gpu ? 200000 : 12000;
  const std::string shape = GENERATE("plummer", "cusp", "disc", "clumps");
  const System system = shape == "plummer" ? bodies_of(fmt::format("{{plummer: {{count: {}}}}}", count))
                        : shape == "cusp"  ? bodies_of(fmt::format("{{hernquist: {{count: {}}}}}", count))
                        : shape == "disc"
                            ? thin_disc(count)
                            : bodies_of(fmt::format("[{{plummer: {{count: {0}}}}}, {{plummer: {{count: {0}, "
                                                    "scale: 0.2}}, position: [1e4, 3e3, 0]}}]",
                                                    count / 2));
  GravityConfig gravity{.softening = 0.005};
  const Evaluation exact = evaluate(device, system, gravity, GravityMethod::direct, Precision::full);
  for (const double accuracy : {1e-2, 1e-3, 1e-4, 1e-5}) {
    CAPTURE(shape, accuracy);
    gravity.accuracy = accuracy;
    const Evaluation got = evaluate(device, system, gravity, GravityMethod::fmm, Precision::mixed);
    CHECK(l2_error(got, exact) <= accuracy);
    CHECK_THAT(got.error_check->latest, WithinRel(l2_error(got, exact), 0.4));
    // Each body counts equally in these, so the bodies that are pulled least are tested too.
    double energy_error2 = 0;
    double force_error2 = 0;
    for (size_t i = 0; i < got.energies.size(); ++i) {
      energy_error2 += square(got.energies[i] / exact.energies[i] - 1) / count;
      force_error2 +=
          norm2(got.accelerations[i] - exact.accelerations[i]) / norm2(exact.accelerations[i]) / count;
    }
    CHECK(std::sqrt(energy_error2) < accuracy);
    CHECK(std::sqrt(force_error2) < 5 * accuracy);
  }
}

DEVICE_TEST("every method gives each pair the larger of its softenings") {
  const std::string kernel = GENERATE("plummer", "spline");
  const Deck deck = parse_deck(fmt::format(R"(units: nbody
types: {{fine: {{softening: 0.002}}, coarse: {{softening: 0.1}}, hole: {{softening: 0.03}}}}
system:
  - {{plummer: {{count: 5000, masses: {{kind: salpeter}}}}, type: {{fine: 0.5, plain: 0.2, coarse: 0.3}}}}
  - {{plummer: {{count: 3, mass: 0.1}}, type: hole}}
  - {{plummer: {{count: 700}}, type: {{fine: 0.5, coarse: 0.5}}, tracers: true}}
forces: {{gravity: {{kernel: {}, softening: 0.01, accuracy: 1e-5}}}})",
                                           kernel));
  const System system = set_up(deck).system;
  const std::map<std::string, double> eps = {
      {"fine", 0.002}, {"plain", 0.01}, {"coarse", 0.1}, {"hole", 0.03}};
  std::vector<double> own;
  for (const int32_t type : system.type) own.push_back(eps.at(system.type_names[type]));
  Evaluation plain{std::vector<Vec3d>(system.size())};
  for (int32_t i = 0; i < system.size(); ++i) {
    for (int32_t j = 0; j < system.size(); ++j) {
      const double length = std::max(own[i], own[j]);
      const Softening<double> softening{kernel == "plummer" ? length : 0,
                                        kernel == "spline" ? 2.8 * length : 0};
      const Vec3d apart = system.state.position[j] - system.state.position[i];
      plain.accelerations[i] +=
          apart *
          (system.mass[j] *
           softening.field(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + softening.floor())
               .pull);
    }
  }
  const GravityConfig gravity = *deck.config().forces.gravity;
  CHECK(l2_error(evaluate(device, system, gravity, GravityMethod::direct, Precision::mixed), plain) < 1e-12);
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    CHECK(l2_error(evaluate(device, system, gravity, GravityMethod::fmm, precision), plain) < 1e-5);
  }
}

DEVICE_TEST("fmm takes any number of bodies, coincident ones, an outlier and any unit") {
  const int count = GENERATE(1, 2, 33, 700, 9000);
  const double outlier = GENERATE(0.0, 1e9);
  const double unit = GENERATE(1.0, 3e19);
  CAPTURE(count, outlier, unit);
  System system = bodies_of(fmt::format("{{plummer: {{count: {}}}}}", count));
  std::vector<Vec3d>& at = system.state.position;
  std::fill_n(at.begin(), count / 5, at.front());
  at.back().x += outlier;
  for (Vec3d& position : at) position = position * unit;
  const GravityConfig gravity{.softening = 0.01 * unit, .accuracy = 1e-4};
  const Evaluation exact = evaluate(device, system, gravity, GravityMethod::direct, Precision::full);
  const Evaluation got = evaluate(device, system, gravity, GravityMethod::fmm, Precision::mixed);
  if (count == 1) {
    CHECK(got.accelerations.front() == Vec3d{});
  } else {
    CHECK(l2_error(got, exact) < 1e-4);
    CHECK(max_relative_error(got.accelerations, exact.accelerations) < 1e-2);
  }
}

DEVICE_TEST("fmm names bodies that coincide with no softening") {
  System system = bodies_of("{plummer: {count: 500}}");
  system.state.position[70] = system.state.position[300];
  CHECK_THROWS_WITH(evaluate(device, system, {}, GravityMethod::fmm, Precision::mixed),
                    contains("particle 71 ") && contains("particle 301 "));
}

TEST_CASE("auto takes fmm for many bodies with mass") {
  const auto method_for = [](const std::string& more) {
    return set_up(
               parse_deck(
                   "units: nbody\nforces: {gravity: {}}\nsystem: [{plummer: {count: 100}}, {plummer: {count: "
                   "60000}" +
                   more + "}]"))
        .terms.front();
  };
  CHECK_THAT(method_for(""), contains("fast multipoles"));
  CHECK_THAT(method_for(", tracers: true"), contains("direct summation"));
}

TEST_CASE("a run that auto began with direct sums goes on with them") {
  const System system = bodies_of("{plummer: {count: 31000}}");
  const std::unique_ptr<Device> device = make_cpu_device();
  const auto engine_for = [&](GravityMethod method) {
    GravityConfig gravity{.softening = 0.01, .constant = 1};
    gravity.method = method;
    return std::make_unique<Engine>(*device, std::span(&system, 1), ForcesConfig{.gravity = gravity},
                                    units_of(UnitSystem::nbody), EngineOptions{});
  };
  const GravityMethod began = GENERATE(GravityMethod::direct, GravityMethod::fmm);
  Archive saved;
  engine_for(began)->persist(saved);
  Archive restoring = std::move(saved).reopened();
  const std::unique_ptr<Engine> resumed = engine_for(GravityMethod::automatic);
  resumed->persist(restoring);
  CHECK(resumed->force_error().has_value() == (began == GravityMethod::fmm));
}
