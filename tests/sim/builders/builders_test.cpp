#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/job/set_up.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

System build(const std::string& system, const std::vector<std::string>& changes = {}) {
  return set_up(parse_deck("units: lj\nbox: {periodic: []}\nforces: {gravity: {G: 1}}\nsystem: " + system,
                           changes))
      .system;
}

std::vector<double> sorted_distances(const System& system, Vec3d from) {
  std::vector<double> distances;
  for (const Vec3d position : system.state.position) distances.push_back(norm(position - from));
  std::sort(distances.begin(), distances.end());
  return distances;
}

}  // namespace

TEST_CASE("each lattice has its textbook coordination, spacing and density") {
  const auto [kind, basis, neighbors, spacing] =
      GENERATE(std::tuple("sc", 1, 6, 1.0), std::tuple("bcc", 2, 8, std::sqrt(3) / 2),
               std::tuple("fcc", 4, 12, std::sqrt(0.5)), std::tuple("hcp", 4, 12, 1.0),
               std::tuple("diamond", 8, 4, std::sqrt(3) / 4));
  const System crystal = build(fmt::format("{{lattice: {{kind: {}, cells: [5, 5, 5], constant: 2}}}}", kind));
  REQUIRE(crystal.size() == 125 * basis);
  for (int site = 0; site < basis; ++site) {
    const std::vector<double> distances =
        sorted_distances(crystal, crystal.state.position[62 * basis + site]);
    CHECK_THAT(distances[1], WithinRel(2 * spacing, 1e-14));
    CHECK_THAT(distances[neighbors], WithinRel(2 * spacing, 1e-14));
    CHECK(distances[neighbors + 1] > 2.2 * spacing);
  }
  const System dense = build(fmt::format("{{lattice: {{kind: {}, cells: [1, 2, 3], density: 0.7}}}}", kind));
  CHECK_THAT(dense.size() / dense.state.box.volume(), WithinRel(0.7, 1e-14));
}

TEST_CASE("a mass density gives copper its lattice constant") {
  const System copper = build("{lattice: {kind: fcc, cells: [1, 1, 1], density: 8.935 g/cm^3}, type: Cu}",
                              {"units=metal", "types.Cu.mass=63.546"});
  CHECK_THAT(copper.state.box.size.x, WithinAbs(3.615, 1e-3));
}

TEST_CASE("drawn velocities have the exact temperature, no momentum and equipartition") {
  const System gas = build(
      "{lattice: {kind: sc, cells: [20, 20, 20], constant: 1}, type: {A: 0.75, B: 0.25}, velocities: "
      "{temperature: 1.7}}",
      {"types={A: {mass: 1}, B: {mass: 30}}"});
  CHECK(gas.type_counts() == std::vector<int64_t>{6000, 2000});
  Vec3d momentum;
  std::array<double, 2> mv2{};
  double fourth_moment = 0;
  for (int32_t i = 0; i < gas.size(); ++i) {
    momentum += gas.state.velocity[i] * gas.mass[i];
    mv2[gas.type[i]] += gas.mass[i] * norm2(gas.state.velocity[i]);
    fourth_moment += square(gas.mass[i] * square(gas.state.velocity[i].z) / 1.7) / gas.size();
  }
  CHECK(norm(momentum) < 1e-10);
  CHECK_THAT((mv2[0] + mv2[1]) / (3 * 7999), WithinRel(1.7, 1e-13));
  CHECK_THAT(mv2[1] / (3 * 2000), WithinRel(1.7, 0.06));
  CHECK_THAT(fourth_moment, WithinAbs(3, 0.3));
}

TEST_CASE("a Plummer sphere has its half-mass radius and is in virial equilibrium") {
  const std::unique_ptr<Device> cpu = make_cpu_device();
  DeckRun run(
      *cpu,
      "units: galactic\nsystem: {plummer: {count: 20000, mass: 1e5, scale: 3 pc}}\nforces: {gravity: {}}");
  CHECK_THAT(sorted_distances(run.system, {})[10000], WithinRel(1.30477 * 0.003, 0.03));
  const Measurement totals = run.engine.measure().front();
  CHECK_THAT(totals.potential(), WithinRel(-3 * 3.14159265 / 32 * 4.30091e-6 * 1e10 / 0.003, 0.02));
  CHECK_THAT(2 * totals.kinetic / -totals.potential(), WithinAbs(1, 0.03));
  CHECK(norm(totals.momentum) < 1e-7);
}

TEST_CASE("Salpeter masses follow their power law") {
  const System cluster = build("{plummer: {count: 40000, masses: {kind: salpeter, range: 50}}}");
  const double least = *std::min_element(cluster.mass.begin(), cluster.mass.end());
  const auto heavy =
      std::count_if(cluster.mass.begin(), cluster.mass.end(), [&](double m) { return m > 3 * least; });
  CHECK_THAT(std::accumulate(cluster.mass.begin(), cluster.mass.end(), 0.0), WithinRel(1, 1e-12));
  CHECK_THAT(static_cast<double>(heavy) / 40000,
             WithinRel((std::pow(3, -1.35) - std::pow(50, -1.35)) / (1 - std::pow(50, -1.35)), 0.04));
}

TEST_CASE("replicating a tilted liquid multiplies its energy") {
  if (!has_reference()) return;
  const std::unique_ptr<Device> cpu = make_cpu_device();
  const std::string deck = fmt::format(
      "units: lj\nsystem: {{file: \"{}\"}}\nforces: {{lj: {{cutoff: 3, tail: true, coefficients: [{{types: "
      "[1, 1], epsilon: 1, sigma: 1}}]}}}}",
      reference("md/nist-lj-triclinic/structure.data").string());
  DeckRun run(*cpu, deck, {Precision::full}, {"system.replicate=[2, 1, 3]"});
  CHECK(run.system.id.back() == 1800);
  CHECK_THAT(run.engine.measure().front().potential(), WithinRel(6 * -535.1575437596587, 1e-12));
}

TEST_CASE("parts are joined with their own types, places and velocities") {
  const System stack = build(R"(
  - {lattice: {kind: sc, cells: [2, 2, 2], constant: 1}, type: top, position: [0, 0, 3], velocity: [0, 0, -1]}
  - {lattice: {kind: sc, cells: [2, 2, 3], constant: 1}})");
  CHECK(stack.type_names == std::vector<std::string>{"1", "top"});
  CHECK(stack.type_counts() == std::vector<int64_t>{12, 8});
  CHECK(stack.id.back() == 20);
  CHECK(stack.state.box.size == Vec3d{2, 2, 5});
  CHECK(stack.state.position.front() == Vec3d{0, 0, 3});
  CHECK(stack.state.velocity.front() == Vec3d{0, 0, -1});
  CHECK(stack.state.velocity.back() == Vec3d{});
}
