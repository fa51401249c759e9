#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numbers>
#include <numeric>

#include "io/job/set_up.hpp"
#include "kernels/gravity/softening.hpp"
#include "sim/base/orbital_elements.hpp"
#include "sim/builders/astro/disc_field.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

using Tags = std::vector<int32_t>;
using Changes = std::vector<std::string>;

constexpr double one_degree = std::numbers::pi / 180;

std::string nbody_deck(const std::string& system) {
  return "units: nbody\nforces: {gravity: {}}\nsystem: " + system;
}

System built(const std::string& system, const Changes& changes = {}) {
  return set_up(parse_deck(nbody_deck(system), changes)).system;
}

double mass_of(const System& system) { return std::accumulate(system.mass.begin(), system.mass.end(), 0.0); }

double mass_within(const System& system, double radius) {
  double mass = 0;
  for (int32_t i = 0; i < system.size(); ++i)
    mass += norm(system.state.position[i]) < radius ? system.mass[i] : 0;
  return mass;
}

/// The mean of value(position, velocity) over the bodies between two radii.
template <class Value>
double shell_mean(const System& system, double inner, double outer, Value value) {
  double sum = 0;
  int count = 0;
  for (int32_t i = 0; i < system.size(); ++i) {
    const Vec3d position = system.state.position[i];
    if (norm(position) < inner || norm(position) > outer) continue;
    sum += value(position, system.state.velocity[i]);
    ++count;
  }
  return sum / count;
}

RelativeState centre_of(const System& system, int32_t begin, int32_t end) {
  const double mass = std::accumulate(system.mass.begin() + begin, system.mass.begin() + end, 0.0);
  RelativeState centre;
  for (int32_t i = begin; i < end; ++i) {
    centre.position += system.state.position[i] * (system.mass[i] / mass);
    centre.velocity += system.state.velocity[i] * (system.mass[i] / mass);
  }
  return centre;
}

OrbitalElements orbit_between(const RelativeState& primary, const RelativeState& body, double mu) {
  return elements_of({body.position - primary.position, body.velocity - primary.velocity}, mu);
}

std::vector<double> radii_in_order(const std::vector<Vec3d>& positions) {
  std::vector<double> radii(positions.size());
  std::transform(positions.begin(), positions.end(), radii.begin(), norm);
  std::sort(radii.begin(), radii.end());
  return radii;
}

/// The kinetic and potential energies of equal masses, taken as spherical shells, with G = 1.
std::pair<double, double> spherical_energies(const System& system) {
  const double mass = system.mass.front();
  const std::vector<double> radii = radii_in_order(system.state.position);
  double kinetic = 0;
  double potential = 0;
  for (int32_t i = 0; i < system.size(); ++i) {
    kinetic += mass * norm2(system.state.velocity[i]) / 2;
    potential -= mass * mass * i / radii[i];
  }
  return {kinetic, potential};
}

/// Hernquist (1990), equation 10, with G, the mass and the scale equal to 1.
double hernquist_radial_variance(double r) {
  return r * std::pow(1 + r, 3) * std::log1p(1 / r) -
         r / (12 * (1 + r)) * (25 + r * (52 + r * (42 + 12 * r)));
}

}  // namespace

TEST_CASE("a Hernquist sphere has its mass and dispersion profiles, far into the cusp") {
  const System sphere = built("{hernquist: {count: 600000, scale: 1}}");
  CHECK_THAT(mass_of(sphere), WithinRel(1, 1e-10));
  for (const double r : {0.05, 0.3, 2.0, 20.0}) {
    CAPTURE(r);
    const double noise = 3 / std::sqrt(300000 * square(r / (1 + r))) + 0.01;
    CHECK_THAT(mass_within(sphere, r), WithinRel(square(r / (1 + r)), noise));
    const double expected =
        shell_mean(sphere, r / 3, r, [](Vec3d x, Vec3d /*v*/) { return hernquist_radial_variance(norm(x)); });
    CHECK_THAT(shell_mean(sphere, r / 3, r, [](Vec3d /*x*/, Vec3d v) { return norm2(v) / 3; }),
               WithinRel(expected, noise));
    CHECK_THAT(shell_mean(sphere, r / 3, r, [](Vec3d x, Vec3d v) { return square(dot(x, v)) / norm2(x); }),
               WithinRel(expected, 2 * noise));
  }
  CHECK(shell_mean(sphere, 0, 1e9, [](Vec3d x, Vec3d v) { return norm2(v) * (1 + norm(x)) >= 2 ? 1 : 0; }) ==
        0);
}

TEST_CASE("a taper leaves the inside of an NFW halo as it was") {
  const System halo = built("{nfw: {count: 200000, mass: 3, scale: 2, concentration: 10}}");
  for (const double x : {0.5, 2.0, 10.0}) {
    CHECK_THAT(mass_within(halo, 2 * x), WithinRel(3 * (std::log1p(x) - x / (1 + x)), 0.03));
  }
  CHECK(mass_within(halo, 60) > 0.999 * mass_of(halo));
  CHECK(built("{nfw: {count: 9, scale: 2, cutoff: 20}}").state.position ==
        built("{nfw: {count: 9, scale: 2, concentration: 10}}").state.position);
}

TEST_CASE("every sphere is in virial equilibrium and at rest about the origin") {
  const std::string model =
      GENERATE("king: {w0: 0.5", "king: {w0: 12", "hernquist: {scale: 2", "hernquist: {cutoff: 1",
               "nfw: {concentration: 0.1", "nfw: {concentration: 2", "nfw: {concentration: 30");
  CAPTURE(model);
  const System sphere = built("{" + model + ", count: 100001, mass: 2}}", {"forces.gravity.G=3"});
  const auto [kinetic, potential] = spherical_energies(sphere);
  CHECK_THAT(2 * kinetic / (-3 * potential), WithinAbs(1, 0.015));
  CHECK(norm(centre_of(sphere, 0, sphere.size()).position) < 1e-11);
  CHECK(norm(centre_of(sphere, 0, sphere.size()).velocity) < 1e-11);
}

TEST_CASE("King models have their tabulated concentrations") {
  // The tidal radius over the half-mass radius.
  const auto [w0, ratio] = GENERATE(std::pair(3, 3.73), std::pair(6, 6.80), std::pair(9, 8.52));
  const std::vector<double> radii = radii_in_order(
      built(fmt::format("{{king: {{count: 100000, w0: {}, tidal_radius: 5}}}}", w0)).state.position);
  CHECK_THAT(5 / radii[50000], WithinRel(ratio, 0.02));
  CHECK_THAT(radii.back(), WithinAbs(4.75, 0.27));
}

TEST_CASE("a King model is sized by its half-mass radius or by Henon's units") {
  CHECK_THAT(mass_within(built("{king: {count: 50000, w0: 7, half_mass_radius: 4}}"), 4),
             WithinAbs(0.5, 0.01));
  const auto [kinetic, potential] = spherical_energies(built("{king: {count: 100000, w0: 7}}"));
  CHECK_THAT(kinetic, WithinRel(0.25, 0.01));
  CHECK_THAT(potential, WithinRel(-0.5, 0.01));
}

TEST_CASE("Kroupa masses follow each of their power laws, and set the total") {
  const System cluster =
      built("{king: {count: 200000, w0: 6, masses: {kind: kroupa, min: 0.01, max: 50}}}", {"units=galactic"});
  const auto between = [&](double low, double high) {
    return static_cast<double>(std::count_if(cluster.mass.begin(), cluster.mass.end(),
                                             [&](double m) { return m >= low && m < high; }));
  };
  CHECK(between(0.01, 50) == 200000);
  CHECK_THAT(between(0.04, 0.08) / between(0.02, 0.04), WithinRel(std::pow(2, 0.7), 0.03));
  CHECK_THAT(between(0.2, 0.4) / between(0.1, 0.2), WithinRel(std::pow(2, -0.3), 0.03));
  CHECK_THAT(between(1, 2) / between(0.5, 1), WithinRel(std::pow(2, -1.3), 0.04));
  CHECK_THAT(between(0.075, 0.08) / between(0.08, 0.085), WithinAbs(1.05, 0.07));
  CHECK_THAT(between(0.475, 0.5) / between(0.5, 0.525), WithinAbs(1.09, 0.12));
  CHECK_THAT(mass_within(cluster, 0.003) / mass_of(cluster), WithinAbs(0.5, 0.02));
}

TEST_CASE("a mass function is scaled to any total that is given") {
  const System cluster =
      built("{hernquist: {count: 20001, mass: 7, masses: {kind: salpeter, min: 1, max: 4}}}");
  const auto [least, most] = std::minmax_element(cluster.mass.begin(), cluster.mass.end());
  CHECK_THAT(*most / *least, WithinRel(4, 0.01));
  CHECK_THAT(mass_of(cluster), WithinRel(7, 1e-12));
  CHECK(norm(centre_of(cluster, 0, cluster.size()).position) < 1e-12);
}

TEST_CASE("Plummer terms add up to the spline's force") {
  const Softening<double> spline{.spline_radius = 2.8 * 0.3};
  for (const double r : {0.01, 0.2, 0.4, 0.6, 0.9, 1.5, 4.0, 100.0}) {
    double pull = 0;
    for (const PlummerTerm term : plummer_terms(SofteningKernel::spline, 0.3)) {
      pull += term.weight * newton_field(r * r + square(term.softening)).pull;
    }
    CHECK_THAT(pull, WithinRel(spline.field(r * r).pull, r > 3 ? 0.005 : 0.025));
  }
}

TEST_CASE("a thin disc pulls as Freeman's does in its plane, and as a sheet across it") {
  const DiscField field = disc_self_gravity({.mass = 1, .scale = 1, .height = 1e-3}, 0, {});
  // Rings 92 and 108 lie at 0.9948 and 2.2141 scales; v^2 = 2 y^2 (I0 K0 - I1 K1) at y = R / 2.
  for (const auto& [ring, speed2] : {std::pair(92, 0.27681), std::pair(108, 0.38683)}) {
    const double radius = DiscGrid::radius(ring);
    CHECK_THAT(field[ring][0].inward * radius, WithinRel(speed2, 0.005));
    CHECK_THAT(field[ring][8].downward, WithinRel(std::exp(-radius) * std::tanh(1), 0.005));
  }
}

TEST_CASE("each component of a galaxy balances the softened forces on it") {
  const std::string kernel = GENERATE("plummer", "spline");
  const std::unique_ptr<Device> cpu = make_cpu_device();
  DeckRun run(*cpu, nbody_deck(R"(
  galaxy:
    disc: {count: 10001, mass: 1, scale: 1, height: 0.2, toomre_q: 2}
    bulge: {count: 5000, mass: 0.3, scale: 0.2, cutoff: 2}
    halo: {kind: nfw, count: 8000, mass: 4, scale: 3, cutoff: 6})"),
              {}, {"forces.gravity={softening: 0.1, kernel: " + kernel + "}", "types.halo.softening=0.1"});
  const System& galaxy = run.system;
  REQUIRE(galaxy.type_names == std::vector<std::string>{"halo", "disc", "bulge"});
  const std::vector<Vec3d> forces = run.engine.forces();
  std::array<Vec3d, 3> motion{};
  std::array<Vec3d, 3> virial{};
  for (int32_t i = 0; i < galaxy.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      motion[galaxy.type[i]][axis] += galaxy.mass[i] * square(galaxy.state.velocity[i][axis]);
      virial[galaxy.type[i]][axis] -= galaxy.state.position[i][axis] * forces[i][axis];
    }
  }
  const auto balance = [&](int type, Vec3d axes) {
    return dot(motion[type], axes) / dot(virial[type], axes);
  };
  CHECK_THAT(balance(1, {1, 1, 0}), WithinAbs(1, 0.025));
  CHECK_THAT(balance(1, {0, 0, 1}), WithinAbs(1, 0.08));
  CHECK_THAT(balance(2, {1, 1, 1}), WithinAbs(1, 0.07));
  CHECK_THAT(balance(0, {1, 1, 1}), WithinAbs(1, 0.04));
  CHECK(norm(centre_of(galaxy, 0, 10001).position) < 1e-12);
  CHECK(norm(centre_of(galaxy, 0, 10001).velocity) < 1e-12);
}

TEST_CASE("a light disc in a halo has its profile, its Toomre Q and its asymmetric drift") {
  // So light a disc needs a high Q for a drift that can be measured.
  const System galaxy = built(R"(
  galaxy:
    disc: {count: 400000, mass: 0.02, scale: 1, height: 0.01, toomre_q: 10}
    halo: {count: 2, mass: 1, scale: 1})");
  const auto everywhere = [&](auto value) { return shell_mean(galaxy, 0, 20, value); };
  CHECK_THAT(everywhere([](Vec3d x, Vec3d /*v*/) { return std::hypot(x.x, x.y) < 2 ? 1 : 0; }),
             WithinAbs(1 - 3 * std::exp(-2), 0.004));
  CHECK_THAT(everywhere([](Vec3d x, Vec3d /*v*/) { return std::abs(x.z) < 0.01 ? 1 : 0; }),
             WithinAbs(std::tanh(1), 0.004));

  // At R = 2, the halo's v^2 is R / (1 + R)^2 and its kappa^2 is (3 + R) / (R (1 + R)^3). The disc adds 3.5%.
  const double speed2 = 1.035 * 2 / 9;
  const double kappa2 = 1.04 * 5 / 54;
  const auto in_ring = [&](auto value) { return shell_mean(galaxy, 1.9, 2.1, value); };
  const double radial2 = in_ring([](Vec3d x, Vec3d v) { return square(dot(x, v)) / norm2(x); });
  CHECK_THAT(std::sqrt(radial2 * kappa2) / (3.36 * 0.02 * std::exp(-2) / (2 * std::numbers::pi)),
             WithinRel(10, 0.03));
  // 1 - 3 R - dln(kappa^2)/dln(R) - kappa^2 / (4 Omega^2)
  const double drift = 1 - 6 + 2.6 - 5.0 / 12;
  const double rotation = in_ring([](Vec3d x, Vec3d v) { return cross(x, v).z / norm(x); });
  CHECK_THAT(rotation, WithinRel(std::sqrt(speed2 + drift * radial2), 0.003));
}

TEST_CASE("a softened cusp keeps its Lagrangian radii") {
  const std::unique_ptr<Device> cpu = make_cpu_device();
  DeckRun run(*cpu, nbody_deck("{hernquist: {count: 3000}}\nrun: {time: 3, dt: 0.05}"), {},
              {"forces.gravity.softening=0.2"});
  const std::vector<double> before = radii_in_order(run.system.state.position);
  const std::vector<double> after = radii_in_order(run.run().position);
  for (const int rank : {600, 1500, 2400}) CHECK_THAT(after[rank], WithinRel(before[rank], 0.1));
}

TEST_CASE("bodies get their orbital elements, in Jacobi's way or around a named one") {
  const System planets = built(R"(
  bodies:
    - {name: sun, mass: 1, radius: 0.01}
    - {name: giant, mass: 0.1, a: 2, e: 0.3, inclination: 20, node: 40, argument: 60, mean_anomaly: 100}
    - {type: comet, mass: 0, a: -5, e: 1.4, true_anomaly: -70}
    - {mass: 0.001, around: giant, pericentre: 0.05, radius: 0.002})");
  CHECK(planets.type_names == std::vector<std::string>{"sun", "giant", "comet", "body"});
  CHECK(planets.radius == std::vector{0.01, 0.0, 0.0, 0.002});
  CHECK(norm(centre_of(planets, 0, 4).position) + norm(centre_of(planets, 0, 4).velocity) < 1e-15);

  const OrbitalElements giant = orbit_between(centre_of(planets, 0, 1), centre_of(planets, 1, 2), 1.1);
  CHECK_THAT(giant.semi_major_axis(), WithinRel(2, 1e-13));
  CHECK_THAT(giant.e, WithinRel(0.3, 1e-13));
  CHECK(norm(Vec3d{giant.inclination, giant.node, giant.argument} - Vec3d{20, 40, 60} * one_degree) < 1e-13);
  CHECK_THAT(mean_anomaly_of(giant.true_anomaly, giant.e), WithinRel(100 * one_degree, 1e-13));
  const OrbitalElements comet =
      orbit_between(centre_of(planets, 0, 2), {planets.state.position[2], planets.state.velocity[2]}, 1.1);
  CHECK_THAT(comet.pericentre, WithinRel(2, 1e-13));
  CHECK_THAT(comet.true_anomaly, WithinRel(-70 * one_degree, 1e-13));
  CHECK_THAT(norm2(planets.state.velocity[3] - planets.state.velocity[1]), WithinRel(0.101 / 0.05, 1e-13));
}

TEST_CASE("bodies stay where they are put") {
  const System pair = built("{bodies: [{mass: 3, position: [1, 2, 3]}, {mass: 1, a: 4}]}");
  CHECK(max_distance(pair.state.position, {{1, 2, 3}, {5, 2, 3}}) < 1e-15);
  CHECK(max_distance(pair.state.velocity, {{}, {0, 1, 0}}) < 1e-15);
  CHECK(pair.radius.empty());
}

TEST_CASE("tracers move as they would with mass") {
  const System tracers = built("{king: {count: 50, w0: 3}, tracers: true}");
  CHECK(mass_of(tracers) == 0);
  CHECK(tracers.state.velocity == built("{king: {count: 50, w0: 3}}").state.velocity);
}

TEST_CASE("rotations turn a part about its centre of mass, in order, before its velocity is added") {
  const System pair = built(R"(
  bodies: [{mass: 3, position: [1, 0, 0]}, {mass: 1, position: [5, 0, 0], velocity: [0, 1, 0]}]
  rotate: [{axis: z, degrees: 90}, {axis: [7, 0, 0], degrees: 90}]
  velocity: [0, 10, 0])");
  CHECK(max_distance(pair.state.position, {{2, 0, -1}, {2, 0, 3}}) < 1e-14);
  CHECK(max_distance(pair.state.velocity, {{0, 10, 0}, {-1, 10, 0}}) < 1e-14);
}

TEST_CASE("an orbit brings two parts together about where the first was, and a later one keeps it") {
  const std::string pair = R"(
  - {name: a, plummer: {count: 10, mass: 3}, position: [1, 2, 3], velocity: [0, 0, 1]}
  - {plummer: {count: 10}, orbit: {around: a, pericentre: 2, e: 1, separation: 30, inclination: 25}})";
  const System two = built(pair);
  CHECK(norm(centre_of(two, 0, 20).position - Vec3d{1, 2, 3}) < 1e-13);
  CHECK(norm(centre_of(two, 0, 20).velocity - Vec3d{0, 0, 1}) < 1e-13);

  const System three =
      built(pair + "\n  - {bodies: [{mass: 2}], orbit: {around: a, pericentre: 50, e: 0.5}}");
  const OrbitalElements orbit = orbit_between(centre_of(three, 0, 10), centre_of(three, 10, 20), 4);
  CHECK_THAT(orbit.pericentre, WithinRel(2, 1e-11));
  CHECK_THAT(orbit.e, WithinRel(1, 1e-11));
  CHECK_THAT(orbit.inclination, WithinRel(25 * one_degree, 1e-11));
  CHECK_THAT(orbit.true_anomaly, WithinRel(-std::acos(4.0 / 30 - 1), 1e-11));
  CHECK_THAT(norm(three.state.position[20] - centre_of(three, 0, 10).position), WithinRel(150, 1e-12));
}

TEST_CASE("a group's conditions intersect") {
  const System crystal = built(
      "[{name: low, lattice: {kind: sc, cells: [4, 4, 2], constant: 1}, type: A},"
      " {lattice: {kind: sc, cells: [4, 4, 2], constant: 1}, type: B, position: [0, 0, 2]}]",
      {"units=lj", "forces.gravity.G=1", "box.periodic=[]",
       "groups={ball: {sphere: {radius: 1}}, cap: {sphere: {radius: 1}, part: low}, "
       "rod: {cylinder: {axis: z, radius: 0.5, center: [1, 1, 9]}, type: B}, floor: {slab: {axis: z, max: "
       "0}}, "
       "corner: {block: {min: [2, 2, 3], max: [9, 9, 9]}}, few: {ids: [9, 3, 40], type: A}, last: {ids: "
       "{range: [63, 99]}}}"});
  const auto positions = [&](const std::string& name) {
    std::vector<Vec3d> result;
    for (const int32_t tag : named(crystal.groups, name)) result.push_back(crystal.state.position[tag]);
    return result;
  };
  CHECK(positions("ball").size() == 7);
  CHECK(positions("cap") == std::vector<Vec3d>{{2, 2, 1}});
  CHECK(positions("rod") == std::vector<Vec3d>{{1, 1, 2}, {1, 1, 3}});
  CHECK(positions("floor").size() == 16);
  CHECK(positions("corner").size() == 4);
  CHECK(named(crystal.groups, "few") == Tags{2, 8});
  CHECK(named(crystal.groups, "last") == Tags{62, 63});
}

TEST_CASE("radii and groups follow their bodies through the sort by id") {
  const ScratchFile table("bodies.csv");
  std::ofstream(table.path) << "id,type,m,x,y,z\n7,rock,1,0,0,0\n3,ice,1,1,0,0\n";
  const System system = built(fmt::format("[{{name: read, file: \"{}\"}}, {{bodies: [{{type: rock, mass: 1, "
                                          "radius: 9, position: [2, 0, 0]}}, "
                                          "{{mass: 1, radius: 0.1, position: [3, 0, 0]}}]}}]",
                                          table.path.string()),
                              {"types.rock.radius=0.25", "groups.stone={part: read, type: rock}"});
  CHECK(system.radius == std::vector{0.0, 0.25, 0.25, 0.1});
  CHECK(named(system.groups, "stone") == Tags{1});
}

TEST_CASE("the resolved deck builds the same system") {
  const Deck deck = parse_deck(nbody_deck(R"(
  - {name: a, king: {count: 9, w0: 5, masses: {kind: kroupa}}, rotate: {axis: y, degrees: 10}}
  - {nfw: {count: 9, concentration: 5, masses: {kind: salpeter}}, orbit: {around: a, pericentre: 3, e: 0.2}}
  - {galaxy: {halo: {kind: nfw, count: 4, mass: 1, scale: 1, cutoff: 3}}, tracers: true}
  - {bodies: [{name: b, mass: 1}, {mass: 1, a: 1}]}
groups: {first: {ids: {range: [1, 5]}}, odd: {ids: [1, 3]}})"));
  const System first = set_up(deck).system;
  const System second = set_up(parse_deck(deck.resolved())).system;
  CHECK(first.state.position == second.state.position);
  CHECK(first.mass == second.mass);
  CHECK(first.groups == second.groups);
}

TEST_CASE("a bad builder, modifier or group is refused by its key") {
  const std::string sun = "{name: sun, mass: 1}";
  const std::string host = "{name: host, plummer: {count: 5}}";
  const auto planet = [&](const std::string& keys) {
    return "{bodies: [" + sun + ", {mass: 0, " + keys + "}]}";
  };
  const auto satellite = [&](const std::string& keys) {
    return "[" + host + ", {plummer: {count: 5}, orbit: {pericentre: 2, " + keys + "}}]";
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{king: {count: 5, w0: 3, tidal_radius: 1, half_mass_radius: 1}}", "system.king: give only one"},
      {"{king: {count: 5, w0: 3, masses: {kind: kroupa, range: 5}}}", "masses.range: only salpeter"},
      {"{king: {count: 5, w0: 3, masses: {kind: kroupa, min: 200}}}", "masses: 'min' must be below"},
      {"{nfw: {count: 5}}", "exactly one of: cutoff, concentration"},
      {"{nfw: {count: 5, concentration: 1e9}}", "system.nfw: its scales"},
      {"{galaxy: {}}", "system.galaxy: give at least one"},
      {"{galaxy: {halo: {kind: nfw, count: 2, mass: 1, scale: 1}}}", "galaxy.halo: nfw's mass has no limit"},
      {"{galaxy: {bulge: {count: 2, mass: 1, scale: 1}}}\ntypes: {bulge: {mass: 1}}",
       "type bulge must not have"},
      {"{bodies: [{mass: 1, a: 1}]}", "bodies.0: the first body"},
      {"{bodies: [{mass: 0}, {mass: 0, a: 1}]}", "bodies.1: an orbit needs mass"},
      {planet("radius: 1"), "bodies.1: give a 'position'"},
      {planet("a: 1, velocity: [0, 0, 1]"), "not both"},
      {planet("e: 0.1"), "exactly one of 'a' and 'pericentre'"},
      {planet("a: 1, e: 2"), "bodies.1.a: must be positive if"},
      {planet("pericentre: 1, e: 1, mean_anomaly: 5"), "mean_anomaly: a parabola"},
      {planet("pericentre: 1, e: 2, true_anomaly: 130"), "within 120 degrees"},
      {planet("a: 1, around: son"), "did you mean 'sun'"},
      {planet("a: 1, name: sun"), "bodies.1.name: the name 'sun' is used twice"},
      {satellite("around: ghost, e: 0"), "orbit: no earlier part is named 'ghost'"},
      {satellite("around: host, e: 1"), "needs a 'separation'"},
      {satellite("around: host, e: 0.5, separation: 7"), "separation: must be at most the apocentre, 6"},
      {satellite("around: host, e: 1, separation: 1"), "separation: must be at least"},
      {"{plummer: {count: 5}, rotate: {axis: [0, 0, 0], degrees: 1}}", "rotate.axis: the vector's length"},
      {"{lattice: {kind: sc, cells: [1, 1, 1], constant: 1}, rotate: {axis: x, degrees: 1}}\ntypes: {1: "
       "{mass: 1}}",
       "system.rotate: a part with a periodic box"},
      {host + "\ngroups: {g: {part: hots}}", "groups.g.part: no part is named"},
      {host + "\ngroups: {g: {type: star}}", "groups.g.type: the system has no type"},
      {host + "\ngroups: {g: {ids: [6]}}", "groups.g.ids: no particle has the id 6"},
      {host + "\ngroups: {g: {slab: {axis: x, min: 1000}}}", "groups.g: no particle meets"}};
  for (const auto& [system, message] : cases) CHECK_THROWS_WITH(built(system), contains(message));
  CHECK_THROWS_WITH(built("{hernquist: {count: 5, scale: 1, masses: {kind: salpeter}}}", {"units=solar"}),
                    contains("system.hernquist: in physical units, give 'mass'"));
}
