#include "sim/observables/common/particle_fields.hpp"

#include <numbers>

#include "sim/view/column_reader.hpp"
#include "tests/support/samples.hpp"

using namespace mote;
using namespace mote::test;

namespace {

std::vector<double> cna_codes(Device& device, const System& system) {
  const Engine engine(device, {&system, 1}, {}, units_of(UnitSystem::lj), {});
  return named(particle_fields(engine, std::array{SnapshotField::cna}), "cna");
}

/// Close-packed layers a unit apart within each, such as "ABCABC", in a tilted box.
System stacked_layers(const std::string& layers, int across) {
  const double row = std::sqrt(0.75);
  const double height = std::sqrt(2.0 / 3);
  const Box box = periodic_box({1.0 * across, row * across, height * static_cast<double>(layers.size())},
                               {0.5 * across, 0, 0});
  std::vector<Vec3d> positions;
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    for (int index = 0; index < across * across; ++index) {
      const int whole_rows = index / across;
      const double a = index % across + (layers[layer] - 'A') / 3.0;
      const double b = whole_rows + (layers[layer] - 'A') / 3.0;
      positions.push_back({a + b / 2, b * row, height * static_cast<double>(layer)});
    }
  }
  return system_at(box, positions);
}

}  // namespace

DEVICE_TEST("fields: cna names warm crystals of any scale, in boxes down to one cell") {
  const double scale = GENERATE(1e-3, 3.6);
  const Vec3i cells = GENERATE(Vec3i{1, 1, 1}, Vec3i{5, 1, 2}, Vec3i{5, 6, 4});
  const Vec3d cube{scale, scale, scale};
  Random random(1);
  for (auto [system, code] : {std::pair(fcc_crystal(scale, cells), 1.0),
                              std::pair(crystal_of(cube, {{0, 0, 0}, {0.5, 0.5, 0.5}}, cells), 3.0),
                              std::pair(crystal_of(cube, {{0, 0, 0}}, cells), 0.0)}) {
    for (Vec3d& at : system.state.position)
      at += random.vector(-0.02, 0.02) * scale + system.state.box.shift(random.vector(-3, 3).as<int32_t>());
    CHECK(cna_codes(device, system) == std::vector(system.size(), code));
  }
}

DEVICE_TEST("fields: cna finds stacking faults in a tilted box, and surfaces in an open one") {
  const int across = GENERATE(1, 6);
  const bool is_slab = GENERATE(false, true);
  const std::string layers = "ABCABABCACBC";
  System system = stacked_layers(layers, across);
  if (is_slab) system.state.box.boundary.z = Boundary::open;
  const std::vector<double> codes = cna_codes(device, system);
  for (size_t tag = 0; tag < codes.size(); ++tag) {
    const size_t layer = tag / (across * across);
    const bool is_hexagonal = layers[(layer + 11) % 12] == layers[(layer + 1) % 12];
    CHECK(codes[tag] == (is_slab && layer % 11 == 0 ? 0 : is_hexagonal ? 2 : 1));
  }
}

DEVICE_TEST("fields: cna copes with vacuum, far outliers and a lone atom") {
  std::vector<Vec3d> positions = {{}};
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi})
      positions.insert(positions.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
  }
  std::vector<double> codes(13);
  codes[0] = 4;
  CHECK(cna_codes(device, system_at({}, positions)) == codes);
  CHECK(cna_codes(device, system_at({}, {{1, 2, 3}})) == std::vector{0.0});

  positions = fcc_crystal(1.5, {5, 5, 5}).state.position;
  for (Vec3d& at : positions) at += {3e6, -1e5, 0};
  positions.push_back({-1e9, 4e8, 7e9});
  codes = cna_codes(device, system_at({}, positions));
  // Of 10 planes along each axis, the outer two are surface.
  CHECK(std::count(codes.begin(), codes.end(), 1.0) == 8 * 8 * 8 / 2);
}

DEVICE_TEST("fields: each atom's stress is a sum over its pairs, and the viewer gets the same") {
  const Units& units = units_of(UnitSystem::metal);
  System system = fcc_crystal(1.6, {4, 4, 4});
  Random random(2);
  for (int32_t i = 0; i < system.size(); ++i) {
    system.state.position[i] += random.vector(-0.1, 0.1);
    system.state.velocity[i] = random.vector(-30, 30);
    system.mass[i] = random.between(10, 60);
  }
  Engine engine(device, {&system, 1}, unit_lennard_jones(2.5), units, {Precision::full});
  engine.evaluate();
  const auto fields = particle_fields(engine, std::array{SnapshotField::stress, SnapshotField::cna});
  REQUIRE(fields.size() == 7);
  const ViewFrame view_frame = ColumnReader(engine).view_frame(0, 0, ColumnReader::names(), system.size());
  const Box& box = system.state.box;
  for (int32_t slot = 0; slot < system.size(); slot += 7) {
    const auto i = static_cast<int32_t>(view_frame.column("id")[slot]) - 1;
    CHECK(view_frame.column("cna")[slot] == named(fields, "cna")[i]);
    for (const std::string name : stress_names) {
      const int a = name[7] - 'x';
      const int b = name[8] - 'x';
      double flux =
          system.mass[i] * system.state.velocity[i][a] * system.state.velocity[i][b] * units.mv2_to_energy;
      for (const Vec3d other : system.state.position) {
        Vec3d r = other - system.state.position[i];
        for (int axis = 0; axis < 3; ++axis) r[axis] = std::remainder(r[axis], box.size[axis]);
        if (norm(r) > 0 && norm(r) < 2.5)
          flux += r[a] * r[b] * (24 * std::pow(norm(r), -14) - 12 * std::pow(norm(r), -8));
      }
      const double stress = -flux * units.energy_density_to_pressure;
      CHECK_THAT(named(fields, name)[i], WithinAbs(stress, 1e-3));
      CHECK_THAT(view_frame.column(name)[slot], WithinRel(stress, 1e-6));
    }
  }
}
