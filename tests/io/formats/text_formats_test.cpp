#include <sstream>

#include "io/formats/common/loaded_frame.hpp"
#include "io/formats/read_structure.hpp"
#include "io/formats/text_trajectory.hpp"
#include "sim/text/csv_fields.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const std::string two_xyz_frames = R"(2
Lattice="4 0 0 1 5 0 0 0 6" note="a b=c" Properties=species:S:1:pos:R:3:vel:R:3:c:R:1 pbc="T T F" Time=0.5
Ni 1 2 3 0.0005 0 0 7
Cu 0 0 1 0 0 0 8
1

O 9 9 9
)";

const std::string tilted_dump = R"(ITEM: TIMESTEP
50
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS xy xz yz pp pp fm
-2 11 1
0 10.5 -2
0 10 0.5
ITEM: ATOMS id type element x y z ix iy iz c_s[1]
9 2 O 4.5 5.25 5 1 0 0 3
4 1 Si 0 0 0 0 0 0 4
)";

const std::string gro_with_ions = R"(salt t= 1.5 step= 30
3
99999SOL     OW99999   0.100   0.200   0.300-10.1000 -0.2000  0.3000
    0NA      NA    0   0.400   0.500   0.600  0.0000  0.0000  1.0000
    1ALA     CA    1   0.700   0.800   0.900  0.0000  0.0000  0.0000
   2.0 3.0 4.0 0 0 0.5 0 0 0
)";

Structure frame_in(const std::string& text, const FileFormat& format, int64_t frame = 0,
                   UnitSystem units = UnitSystem::metal) {
  std::istringstream stream(text);
  return TextTrajectory(stream, "in", format).read(frame, units);
}

std::string edited(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string as_windows_saves(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? " \r\n\r\n" : std::string(1, letter);
  return saved;
}

const TypeLabel& type_of(const Structure& frame, size_t row) { return frame.labels.at(frame.label.at(row)); }

Vec3d vector_in(const std::string& text) {
  Vec3d vector;
  std::istringstream(text) >> vector.x >> vector.y >> vector.z;
  return vector;
}

}  // namespace

TEST_CASE("text formats: an XYZ file gives its cell, types and columns however it is spelled") {
  const std::string text = GENERATE(
      as<std::string>(), two_xyz_frames, as_windows_saves(two_xyz_frames),
      edited(two_xyz_frames, "Ni 1 2", "NI\t1\t2"),
      edited(two_xyz_frames, R"(Lattice="4 0 0 1 5 0 0 0 6")", "lattice = [[4, 0, 0], [1, 5, 0], [0, 0, 6]]"),
      edited(two_xyz_frames, R"(Properties=species)", "PROPERTIES=Species"));
  const Structure frame = frame_in(text, *format_of("a.xyz"));
  CHECK(frame.box->edge(1) == Vec3d{1, 5, 0});
  CHECK((frame.knows_boundaries && frame.box->periodic(1) && !frame.box->periodic(2)));
  CHECK(type_of(frame, 0).name == "Ni");
  CHECK(type_of(frame, 0).mass == 58.6934);
  CHECK(frame.position[0] == Vec3d{1, 2, 3});
  CHECK(norm(frame.velocity[0] - Vec3d{0.5, 0, 0}) < 1e-15);
  CHECK(named(frame.other_fields, "c") == std::vector{7.0, 8.0});
  CHECK(frame.time == 0.5);
  CHECK(frame_in(text, *format_of("a.xyz"), -1).position == std::vector<Vec3d>{{9, 9, 9}});
  CHECK(!type_of(frame_in(text, *format_of("a.xyz"), 0, UnitSystem::lj), 0).mass);
}

TEST_CASE("text formats: a name in capitals is an element only among elements") {
  CHECK(!type_of(frame_in("2\n\nCA 0 0 0\nOW 1 1 1\n", *format_of("a.xyz")), 0).mass);
  CHECK(type_of(frame_in("2\n\nCA 0 0 0\nO 1 1 1\n", *format_of("a.xyz")), 0).name == "Ca");
}

TEST_CASE("text formats: a slab's missing edge stands on the others") {
  const Structure frame =
      frame_in("1\nLattice=\"2 0 0 1 2 0 0 0 0\" pbc=\"T T F\"\nC 0 0 3\n", *format_of("a.xyz"));
  CHECK(frame.box->edge(2) == Vec3d{0, 0, 1});
  CHECK(frame.position[0] == Vec3d{0, 0, 3});
}

TEST_CASE("text formats: any cell is rotated, and never mirrored") {
  Random random(11);
  for (int trial = 0; trial < 200; ++trial) {
    std::array<Vec3d, 6> v;
    std::ostringstream text;
    text.precision(17);
    text << "3\nLattice=\"";
    for (size_t i = 0; i < v.size(); ++i) {
      v[i] = random.vector(-5, 5);
      text << (i < 3 ? "" : "C ") << v[i].x << ' ' << v[i].y << ' ' << v[i].z
           << (i < 2    ? " "
               : i == 2 ? "\"\n"
                        : "\n");
    }
    const Structure frame = frame_in(text.str(), *format_of("a.xyz"));
    const std::vector<Vec3d>& r = frame.position;
    const double volume = dot(cross(v[0], v[1]), v[2]);
    CHECK_THAT(frame.box->volume(), WithinRel(std::abs(volume), 1e-9));
    CHECK_THAT(dot(cross(r[0], r[1]), r[2]), WithinAbs(dot(cross(v[3], v[4]), v[5]), 1e-9));
    CHECK_THAT(frame.box->fractional(r[0]).x, WithinRel(dot(cross(v[3], v[1]), v[2]) / volume, 1e-8));
    const double third = dot(cross(v[0], v[1]), v[3]) / volume;
    CHECK_THAT(frame.box->fractional(r[0]).z, WithinRel(volume > 0 ? third : 1 - third, 1e-8));
  }
}

TEST_CASE("text formats: a dump's four kinds of coordinates give the same positions") {
  const auto [columns, row] =
      GENERATE(table<std::string, std::string>({{"x y z ix iy iz", "4.5 5.25 5 1 0 0"},
                                                {"xs ys zs ix iy iz", "0.5 0.5 0.5 1 0 0"},
                                                {"xu yu zu ix iy iz", "14.5 5.25 5 1 0 0"},
                                                {"x y z XSU YSU ZSU", "4.5 5.25 5 1.5 0.5 0.5"}}));
  const std::string text = edited(edited(tilted_dump, "x y z ix iy iz", columns), "4.5 5.25 5 1 0 0", row);
  const Structure frame =
      frame_in(GENERATE(false, true) ? as_windows_saves(text) : text, *format_of("a.dump"));
  const System system = LoadedFrame(frame).system;
  CHECK(system.state.box.size == Vec3d{10, 10, 10});
  CHECK(system.state.position == std::vector<Vec3d>{{0, 0, 0}, {14.5, 5.25, 5}});
  CHECK(system.type_names == std::vector<std::string>{"Si", "O"});
  CHECK(system.mass == std::vector{28.085, 15.999});
  CHECK(named(system.state.fields, "c_s_1") == std::vector{4.0, 3.0});
  CHECK((system.state.step == 50 && !system.state.box.periodic(2)));
}

TEST_CASE("text formats: a dump's units hold for its later frames") {
  const std::string text = "ITEM: UNITS\nreal\nITEM: TIME\n2.5\n" + tilted_dump + tilted_dump;
  CHECK(frame_in(text, *format_of("a.dump"), 0).time == 2.5);
  CHECK(frame_in(text, *format_of("a.dump"), 1).units == UnitSystem::real);
}

TEST_CASE("text formats: a .gro file is read by column, in the deck's units") {
  const std::string text = GENERATE(as<std::string>(), gro_with_ions, as_windows_saves(gro_with_ions),
                                    edited(gro_with_ions, "salt t= 1.5 step= 30", ""));
  const Structure frame = frame_in(text, *format_of("a.gro"), -1, UnitSystem::real);
  CHECK(max_distance(frame.position, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}) < 1e-12);
  CHECK(norm(frame.velocity[0] - Vec3d{-0.101, -0.002, 0.003}) < 1e-12);
  CHECK(norm(frame.box->edge(1) - Vec3d{5, 30, 0}) < 1e-12);
  CHECK(frame.molecule == std::vector<int64_t>{1, 2, 3});
  CHECK(type_of(frame, 0).mass == 15.999);
  CHECK(type_of(frame, 1).mass == 22.98976928);
  CHECK(!type_of(frame, 2).mass);
}

TEST_CASE("text formats: a bad frame is refused with its line") {
  const FileFormat* xyz = format_of("a.xyz");
  const FileFormat* gro = format_of("a.gro");
  const FileFormat* lammps_dump = format_of("a.dump");
  const auto [format, from, to, message] =
      GENERATE_COPY(table<const FileFormat*, std::string, std::string, std::string>({
          {xyz, "2\n", "two\n", "in:1: the number of particles must be a whole number"},
          {xyz, "2\n", "3e9\n", "in:1: the number of particles must be from 0 to"},
          {xyz, "2\n", "1999999999\n", "in:7: the file ends after 4 of the frame's 1999999999"},
          {xyz, "2\n", "3\n", "in:5: the row has 1 values, but needs 8"},
          {xyz, "O 9 9 9\n", "", "The last frame before this is frame 0"},
          {xyz, "9 9 9", "9 nan 9", "in:7: a coordinate must be a finite number"},
          {xyz, "1\n\n", "1\nLattice=\"1 0 0 2 0 0 0 0 1\"\n", "in:6: the box has no volume"},
          {xyz, "1\n\n", "1\nLattice=\"1 2 3\"\n", "in:6: Lattice must be 9 numbers"},
          {xyz, "1\n\n", "1\nProperties=species:S:1:pos:R:2\n", "must have 3 columns, not 2"},
          {xyz, "1\n\n", "1\nProperties=a:R:999999999\n", "at most 4096"},
          {xyz, "1\n\n", "1\nProperties=species:S:1:r:R:3\n", "in:6: no columns hold the positions"},
          {lammps_dump, "4 1 Si", "9 1 Si", "in:11: the id 9 is already used on line 10"},
          {lammps_dump, "4 1 Si", "4 2 Si", "in:11: type '2' is 'Si' here, but 'O'"},
          {lammps_dump, "x y z", "x y w", "in:9: the columns must include x y z"},
          {lammps_dump, "-2 11 1", "-2 11", "in:6: this line of the box needs 3 numbers"},
          {lammps_dump, "-2 11 1", "-2 0 1", "in:5: the box has no length along x"},
          {lammps_dump, "OF ATOMS", "OF ENTRIES", "only dumps of atoms"},
          {lammps_dump, "ITEM: TIMESTEP", "ITEM: UNITS\nsi", "in:2: the units must be lj, metal or real"},
          {gro, "   0.400", " 0.400", "in:4: an atom's row needs fixed columns"},
          {gro, "   2.0 3.0 4.0 0 0 0.5 0 0 0\n", "", "in:5: the file ends before the box"},
          {gro, "0.5 0 0 0", "0.5", "in:6: expected the box, as 3 or 9 numbers"},
      }));
  const std::string& text = format == xyz ? two_xyz_frames : format == gro ? gro_with_ions : tilted_dump;
  CHECK_THROWS_WITH(frame_in(edited(text, from, to), *format, -1), contains(message));
}

TEST_CASE("text formats: files from other tools read as their index says") {
  if (!has_reference()) return;
  std::ifstream index = open_input(reference("md/formats/index.csv"));
  LineReader lines(index, "index.csv");
  lines.next();
  int files = 0;
  for (std::vector<std::string> row; lines.next() && split_fields(lines.line(), ',', row); ++files) {
    INFO(row[0]);
    const double unit = row[5] == "nm" ? 10 : 1;
    const std::filesystem::path path = reference("md/formats/" + row[0]);
    const auto first = format_of_input(path).has_frames() ? std::optional<int64_t>(0) : std::nullopt;
    const System system = LoadedFrame(read_structure(path, first, UnitSystem::metal)).system;
    REQUIRE(system.size() == std::stoi(row[3]));
    CHECK(system.topology.bonds.size() == (row[4].empty() ? 0 : std::stoul(row[4])));
    REQUIRE(system.has_box == !row[6].empty());
    Vec3d mean;
    for (const Vec3d position : system.state.position) mean += position * (1 / unit / system.size());
    const Vec3d expected = vector_in(row[10]);
    if (!system.has_box) CHECK(norm(mean - expected) < 1e-6);
    // A cell may have been rotated, which keeps every scalar product.
    const Box& box = system.state.box;
    for (int axis = 0; axis < 3 && system.has_box; ++axis) {
      const Vec3d edge = box.edge(axis) * (1 / unit);
      const Vec3d given = vector_in(row[7 + axis]);
      const double tolerance = 1e-6 * norm(given);
      CHECK_THAT(dot(edge, mean), WithinAbs(dot(given, expected), tolerance));
      CHECK_THAT(dot(edge, box.origin) / unit, WithinAbs(dot(given, vector_in(row[6])), tolerance));
      for (int other = 0; other < 3; ++other) {
        CHECK_THAT(dot(edge, box.edge(other)) / unit,
                   WithinAbs(dot(given, vector_in(row[7 + other])), tolerance));
      }
    }
  }
  CHECK(files == 14);
}
