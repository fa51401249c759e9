#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tests/support/assembly.hpp"

using namespace mote;
using namespace mote::test;

namespace {

/// The distances from one particle to all others and to all images, up to `reach`.
std::vector<double> distances_around(const System& system, int32_t tag, double reach) {
  const Box& box = system.state.box;
  const Vec3i images =
      Vec3d{reach / box.size.x + 1, reach / box.size.y + 1, reach / box.size.z + 1}.as<int32_t>();
  std::vector<double> distances;
  for (int32_t z = -images.z; z <= images.z; ++z) {
    for (int32_t y = -images.y; y <= images.y; ++y) {
      for (int32_t x = -images.x; x <= images.x; ++x) {
        const Vec3d from = system.state.position[tag] + box.shift({x, y, z});
        for (const Vec3d position : system.state.position) {
          if (norm(position - from) < reach) distances.push_back(norm(position - from));
        }
      }
    }
  }
  std::sort(distances.begin(), distances.end());
  return distances;
}

double least_distance(const System& system) {
  double least = INFINITY;
  for (int32_t i = 0; i < system.size(); ++i) {
    for (int32_t j = 0; j < i; ++j) least = std::min(least, norm(nearest_separation(system, i, j)));
  }
  return least;
}

size_t count_planes(const System& system, int axis) {
  std::set<int64_t> heights;
  for (const Vec3d position : system.state.position) heights.insert(std::llround(position[axis] * 1e6));
  return heights.size();
}

void check_same_crystal(const std::string& kind, const std::string& orient) {
  INFO(kind << " " << orient);
  const std::string lattice = "{lattice: {kind: " + kind + ", cells: [1, 1, 1], constant: 1";
  const System plain = assembled(lattice + "}}").system;
  const System turned = assembled(lattice + ", orient: " + orient + "}}").system;
  CHECK_THAT(turned.size() / turned.state.box.volume(),
             WithinRel(plain.size() / plain.state.box.volume(), 1e-12));
  const std::vector<double> expected = distances_around(plain, 0, 1.45);
  for (int32_t tag = 0; tag < turned.size(); tag += turned.size() / 6 + 1) {
    const std::vector<double> found = distances_around(turned, tag, 1.45);
    REQUIRE(found.size() == expected.size());
    CHECK(std::equal(found.begin(), found.end(), expected.begin(),
                     [](double a, double b) { return std::abs(a - b) < 1e-12; }));
  }
}

}  // namespace

TEST_CASE("materials: fcc along 111 is three close-packed planes") {
  const System crystal = assembled(
                             "{lattice: {kind: fcc, cells: [1, 1, 1], constant: 2, orient: {x: [2, -2, 0], "
                             "y: [1, 1, -2], z: [1, 1, 1]}}}")
                             .system;
  CHECK(crystal.size() == 6);
  CHECK(norm(crystal.state.box.size - Vec3d{std::sqrt(2), std::sqrt(6), std::sqrt(12)}) < 1e-14);
  CHECK(count_planes(crystal, 2) == 3);
  CHECK(distances_around(crystal, 0, 1.5).size() == 1 + 12);
}

TEST_CASE("materials: any orientation keeps a crystal's shells and density") {
  Random random(5);
  const auto direction = [&] { return random.vector(-2.99, 2.99).as<int32_t>().as<double>(); };
  for (const std::string kind : {"sc", "bcc", "fcc", "diamond"}) {
    for (int tried = 0; tried < 5;) {
      const Vec3d x = direction();
      const Vec3d y = cross(x, direction());
      const Vec3d z = cross(x, y);
      if (norm(z) == 0 || norm(z) > 15) continue;
      ++tried;
      check_same_crystal(kind, fmt::format("{{x: [{}, {}, {}], y: [{}, {}, {}], z: [{}, {}, {}]}}", x.x, x.y,
                                           x.z, y.x, y.y, y.z, z.x, z.y, z.z));
    }
  }
  check_same_crystal("hcp", "{x: [0, 0, 1], y: [1, 0, 0], z: [0, 1, 0]}");
  check_same_crystal("hcp", "{x: [1, 1, 0], y: [-3, 1, 0], z: [0, 0, 1]}");
}

TEST_CASE("materials: carving keeps the lattice points of its regions, and types are shared out afterwards") {
  const std::string cube = "{lattice: {kind: sc, cells: [10, 10, 10], constant: 1}, ";
  // Gauss's counts: 29 points in a circle of radius 3, and 123 and 7 in spheres of radius 3 and 1.
  CHECK(assembled(cube + "keep: {cylinder: {axis: z, radius: 3}}}").system.size() == 290);
  CHECK(assembled(cube + "keep: {sphere: {radius: 3}}, remove: {sphere: {radius: 1}}}").system.size() == 116);
  CHECK(assembled(cube + "remove: [{slab: {axis: x, max: 1}}, {slab: {axis: y, min: 9}}]}").system.size() ==
        720);
  CHECK(assembled(cube + "replicate: [1, 1, 2], position: [0, 0, 50], keep: {slab: {axis: z, min: 15}}}")
            .system.size() == 500);
  const System wire =
      assembled(cube + "keep: {cylinder: {axis: z, radius: 3}}, type: {A: 0.8, B: 0.2}}").system;
  CHECK(wire.type_counts() == std::vector<int64_t>{232, 58});
  CHECK(wire.id.back() == 290);
  CHECK(wire.molecule.capacity() + wire.charge.capacity() + wire.topology.bonds.members.capacity() == 0);
  CHECK_THAT(assembled(cube + "remove: {slab: {axis: x, min: 20}}}").warnings,
             contains("system.0.remove: this removes no particle"));
}

TEST_CASE("materials: packed particles keep their distance in any box") {
  Random random(8);
  for (int seed = 0; seed < 12; ++seed) {
    const Vec3d size = random.vector(1.1, 9);
    const auto count = static_cast<int>(size.x * size.y * size.z * random.between(0.05, 0.45)) + 1;
    const System gas =
        assembled(fmt::format("{{random: {{count: {}, box: [{}, {}, {}], min_distance: 1}}}}\nseed: {}",
                              count, size.x, size.y, size.z, seed))
            .system;
    REQUIRE(gas.size() == count);
    CHECK(gas.state.box.size == size);
    CHECK(least_distance(gas) >= 1);
  }
  const System dense = assembled("{random: {count: 800, density: 0.8442, min_distance: 0.9}}").system;
  CHECK_THAT(dense.state.box.volume(), WithinRel(800 / 0.8442, 1e-12));
  CHECK_THAT(least_distance(dense), WithinAbs(0.9005, 0.0005));
}

TEST_CASE("materials: a small box that jams says so") {
  const auto pack_many = [] {
    for (int seed = 0; seed < 200; ++seed) {
      assembled(fmt::format("{{random: {{count: 10, density: 0.668, min_distance: 1}}}}\nseed: {}", seed));
    }
  };
  CHECK_THROWS_WITH(pack_many(), contains("of the 10 particles found room"));
}

TEST_CASE("materials: random points have Poisson counts in cells") {
  const System gas = assembled("{random: {count: 20000, box: [10, 10, 10]}}").system;
  std::vector<double> counts(1000);
  for (const Vec3d position : gas.state.position) {
    const Vec3i cell = position.as<int32_t>();
    ++counts.at(cell.x + 10 * cell.y + 100 * cell.z);
  }
  double variance = 0;
  for (const double count : counts) variance += square(count - 20) / 1000;
  CHECK_THAT(variance, WithinRel(20, 0.15));
}

TEST_CASE("materials: random walks have their bond length and characteristic ratio") {
  const auto [option, ratio] = GENERATE(std::pair("", 1.7), std::pair(", characteristic_ratio: 1", 1.0),
                                        std::pair(", characteristic_ratio: 6", 6.0));
  constexpr int chains = 4000;
  constexpr int bonds = 49;
  const System melt =
      assembled(fmt::format("{{polymers: {{chains: {}, beads: 50, density: 0.85{}}}}}", chains, option))
          .system;
  CHECK_THAT(melt.size() / melt.state.box.volume(), WithinRel(0.85, 1e-12));
  REQUIRE(melt.topology.bonds.size() == size_t{chains} * bonds);
  CHECK(melt.topology.angles.size() == 0);
  const std::vector<Vec3d>& position = melt.state.position;
  double worst = 0;
  for (size_t bond = 0; bond < melt.topology.bonds.size(); ++bond) {
    const std::span<const int32_t> ends = melt.topology.bonds[bond];
    worst = std::max(worst, std::abs(norm(position[ends[0]] - position[ends[1]]) - 0.97));
  }
  CHECK(worst < 1e-12);
  Vec3d squares;
  for (int chain = 0; chain < chains; ++chain) {
    const Vec3d span = position[50 * chain + bonds] - position[50 * chain];
    squares += Vec3d{square(span.x), square(span.y), square(span.z)} * (1.0 / chains);
  }
  // Flory's freely rotating chain of finite length.
  const double cosine = (ratio - 1) / (ratio + 1);
  const double expected =
      square(0.97) * (bonds * ratio - 2 * cosine * (1 - std::pow(cosine, bonds)) / square(1 - cosine));
  CHECK_THAT(squares.x + squares.y + squares.z, WithinRel(expected, 0.04));
  for (int axis = 0; axis < 3; ++axis) CHECK_THAT(squares[axis], WithinRel(expected / 3, 0.08));
}

TEST_CASE("materials: a copolymer has its pattern, angles, molecules and mass density") {
  const System melt =
      assembled(R"({polymers: {chains: 30, beads: 7, density: 1 g/cm^3, bond_length: 1.5, angles: true,
                     pattern: [{type: A, count: 2}, {type: B}]}}
types: {A: {mass: 14}, B: {mass: 28, charge: -1}}
groups: {few: {molecules: {range: [2, 3]}, type: B}, ends: {molecules: [30, 1]}})",
                {}, "real")
          .system;
  CHECK(std::vector(melt.type.begin() + 7, melt.type.begin() + 15) == std::vector{0, 0, 1, 0, 0, 1, 0, 0});
  CHECK(std::vector(melt.charge.begin(), melt.charge.begin() + 4) == std::vector{0.0, 0.0, -1.0, 0.0});
  CHECK_THAT(30 * 126 * 1.660539 / melt.state.box.volume(), WithinRel(1, 1e-6));
  REQUIRE(melt.topology.angles.size() == 150);
  CHECK(std::vector(melt.topology.angles[5].begin(), melt.topology.angles[5].end()) == std::vector{7, 8, 9});
  CHECK(named(melt.groups, "few") == std::vector{9, 12, 16, 19});
  CHECK(named(melt.groups, "ends").size() == 14);
  CHECK(named(melt.groups, "ends").back() == 209);
}

TEST_CASE("materials: folded chains fill a cubic lattice, one step at a time") {
  const auto [chains, beads] =
      GENERATE(std::pair(8, 100), std::pair(12, 27), std::pair(18, 7), std::pair(8, 2), std::pair(27, 24));
  const System melt =
      assembled(fmt::format("{{polymers: {{chains: {}, beads: {}, density: 8, conformation: folded}}}}",
                            chains, beads))
          .system;
  CHECK_THAT(melt.state.box.volume(), WithinRel(chains * beads / 8.0, 1e-12));
  CHECK_THAT(least_distance(melt), WithinRel(0.5, 1e-12));
  const std::vector<double> lengths = bond_lengths(melt);
  CHECK_THAT(lengths.front(), WithinRel(0.5, 1e-12));
  CHECK_THAT(lengths.back(), WithinRel(0.5, 1e-12));
}

TEST_CASE("materials: the benchmark's chains lie in blocks of 5 by 5 by 4") {
  const System melt =
      assembled("{polymers: {chains: 2560, beads: 100, density: 0.8442, conformation: folded}}").system;
  const double spacing = std::cbrt(1 / 0.8442);
  CHECK(norm(melt.state.box.size - Vec3d{80, 80, 40} * spacing) < 1e-12);
  const std::map<int, Vec3d> sites = {{4, {4, 0, 0}},   {5, {4, 1, 0}},    {25, {4, 4, 1}},   {99, {0, 0, 3}},
                                      {100, {0, 0, 4}}, {1000, {0, 5, 0}}, {16000, {5, 0, 0}}};
  for (const auto& [tag, site] : sites)
    CHECK(norm(melt.state.position[tag] - (site + Vec3d{0.5, 0.5, 0.5}) * spacing) < 1e-12);
}

TEST_CASE("materials: a declared type that no particle has is pointed out") {
  const std::string part = "{lattice: {kind: sc, cells: [2, 2, 2], constant: 1}, type: disc}\n";
  CHECK(assembled(part + "types: {disk: {softening: 1}}").warnings ==
        "types.disk: no particle has this type; did you mean 'disc'?");
  CHECK(assembled(part + "types: {disc: {softening: 1}}").warnings.empty());
}

TEST_CASE("materials: what cannot be built is refused, with its key and cause") {
  const std::string lattice = "{lattice: {kind: fcc, cells: [2, 2, 2], constant: 1";
  const std::string chains = "{polymers: {chains: 10, beads: 10, density: 1, ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {lattice + ", orient: {x: [1, 1, 0], y: [0, 1, 0], z: [0, 0, 1]}}}",
       "orient: x and y must be at right angles, but they make 45"},
      {lattice + ", orient: {x: [1, 1, 0], y: [1, -1, 0], z: [0, 0, 1]}}}", "left-handed; z: [0, 0, -1]"},
      {lattice + ", orient: {x: [0, 0, 0], y: [0, 1, 0], z: [0, 0, 1]}}}", "x is [0, 0, 0]"},
      {lattice + ", orient: {x: [51, 0, 0], y: [0, 1, 0], z: [0, 0, 1]}}}", "at most 50"},
      {lattice + "}, keep: {slab: {axis: x, min: 9}}}", "keep: this leaves none of the part's 32"},
      {lattice + "}, keep: {}}", "keep: a region needs"},
      {lattice + "}}\ngroups: {g: {molecules: [1]}}", "groups.g.molecules: the system has no molecules"},
      {"{random: {count: 5000000, density: 1, min_distance: 1}}",
       "random: spheres of diameter min_distance would fill 52.4%"},
      {"{random: {count: 2, box: [1.1, 1.1, 1.1], min_distance: 1.2}}", "only 1.1 wide"},
      {"{random: {count: 10}}", "exactly one of: density, box"},
      {chains + "conformation: folded, bond_length: 1}}", "bond_length: this is only for random walks"},
      {chains + "conformation: folded, grid: [2, 2, 2]}}", "grid: it has 8 places, but there are 10 chains"},
      {chains + "conformation: folded, grid: [10, 1, 1]}}", "only two bonds wide along y"},
      {chains + "bond_length: 3}}", "wider than two bonds"},
      {chains + "pattern: []}}", "pattern: give at least one run"},
      {chains + "pattern: [{type: A, count: 11}]}}", "a chain has only 10"},
      {chains + "pattern: [{type: A}]}, type: B}", "give only one of the two"},
      {chains + "angles: true}}\ngroups: {g: {molecules: [11]}}", "no molecule has the id 11"},
      {"{polymers: {chains: 1e9, beads: 1e9, density: 1}}", "more than the limit"}};
  for (const auto& entry : cases) CHECK_THROWS_WITH(assembled(entry.first), contains(entry.second));
}
