#include "io/formats/lammps/lammps_data.hpp"

#include <sstream>

#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const std::string two_atoms = R"(2 atoms in a title
2 atoms
2 atom types
0 bonds
-1 4 xlo xhi
0 6 ylo yhi  # a remark
0 7 zlo zhi
1 0 -2 xy xz yz

Masses

1 12
2 16

Atoms # atomic

2147483000 2 1 2 3 0 -1 2
5 1 0.5 0.5 0.5 0 0 0

Velocities

5 1 0 0
2147483000 0 2 0
)";

const std::string water_data = R"(water
3 atoms
2 atom types
2 bonds
1 bond types
1 angles
1 angle types
0 9 xlo xhi
0 9 ylo yhi
0 9 zlo zhi
Atom Type Labels
1 OW
2 HW
Bond Type Labels
1 O-H
PairIJ Coeffs # lj/cut
1 1 0.15 3.16
1 2 0 0
2 2 0 0
Bond Coeffs # harmonic
1 450 1.0
BondBond Coeffs
1 0 1 1
Atoms # full
20 1 HW 0.4 1 0 0
10 1 OW -0.8 0 0 0
30 1 2 0.4 0 1 0
Bonds
1 O-H 10 20
2 1 10 30
Angles
1 1 20 10 30
)";

Structure read_data_text(const std::string& text) {
  std::istringstream stream(text);
  LineReader lines(stream, "in.data");
  return read_lammps_data(lines);
}

Structure read(const std::string& from, const std::string& to) {
  std::string text = two_atoms;
  return read_data_text(text.replace(text.rfind(from), from.size(), to));
}

std::string data_with_atoms(const std::string& rows) {
  return "title\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\nAtoms\n" + rows;
}

}  // namespace

TEST_CASE("a data file gives its box, masses, images and velocities") {
  const auto [from, to] = GENERATE(table<std::string, std::string>(
      {{"Masses", "Masses"},
       {"Atoms # atomic\n", "\tATOMS\r"},
       {"2 atom types", "2\tAtom  Types\r"},
       {"Masses", "Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1\n\nMasses"},
       {"Masses\n\n1 12\n2 16", "Atom Type Labels\n\n1 C\n2 O\n\nMasses\n\nO 16\nC 12"}}));
  const Structure data = read(from, to);
  CHECK(data.id == std::vector<int64_t>{2147483000, 5});
  CHECK(data.labels.at(data.label[0]).mass == 16);
  CHECK(data.box->origin == Vec3d{-1, 0, 0});
  CHECK(data.position[0] + data.box->shift(data.image[0]) == Vec3d{0, -8, 17});
  CHECK(data.velocity == std::vector<Vec3d>{{0, 2, 0}, {1, 0, 0}});
}

TEST_CASE("a bad data file is refused with its line") {
  const auto [from, to, message] = GENERATE(table<std::string, std::string, std::string>({
      {"2 atoms\n", "1999999999 atoms\n",
       "in.data:20: the Atoms section ends after 2 of its 1999999999 rows"},
      {"2 atoms\n", "1 atoms\n", "in.data:18: this row is past the count"},
      {"2 atoms\n", "1e12 atoms\n", "must be from 1 to"},
      {"0 bonds", "3 bonds", "counts 3 bonds, but the file has no Bonds section"},
      {"# atomic", "# sphere", "the atom style is sphere"},
      {"# atomic", "# full", "in.data:17: expected 'id molecule type q x y z'"},
      {"0 bonds", "1e9 bond types", "must be from 0 to 100000"},
      {"0 7 zlo zhi\n", "", "no 'zlo zhi' line"},
      {"-1 4", "4 -1", "xhi must be above xlo"},
      {"5 1 0.5", "5 3 0.5", "in.data:18: '3' is not one of the 2 atom types"},
      {"5 1 0.5", "2147483000 1 0.5", "already used on line 17"},
      {"0.5 0 0 0", "0.5", "expected 'id type x y z ix iy iz'"},
      {"0.5 0 0 0", "inf 0 0 0", "finite number"},
      {"5 1 0 0", "6 1 0 0", "in.data:22: atom 6 is not in the Atoms section"},
      {"2147483000 0 2 0\n", "", "ends after 1 of its 2 rows"},
      {"Velocities", "Velocity", "did you mean 'Velocities'?"},
  }));
  CHECK_THROWS_WITH(read(from, to), contains(message));
}

TEST_CASE("a data file with no style hint is read by the one style that fits") {
  const auto [rows, molecules, charges] =
      GENERATE(table<std::string, size_t, size_t>({{"1 1 0 0 0\n2 2 1 1 1", 0, 0},
                                                   {"1 1 -1 0 0 0\n2 2 1 1 1 1", 0, 2},
                                                   {"1 1 1.0 0 0 0 0 0 1\n2 2 2.0 1 1 1 0 0 0", 0, 2},
                                                   {"1 1 1 0 0 0\n2 3 2 1 1 1", 2, 0},
                                                   {"1 7 1 0.5 0 0 0\n2 7 2 -0.5 1 1 1", 2, 2}}));
  const Structure data = read_data_text(data_with_atoms(rows));
  CHECK(data.label == std::vector<int32_t>{0, 1});
  CHECK(data.position[1] == Vec3d{1, 1, 1});
  CHECK(data.molecule.size() == molecules);
  CHECK(data.charge.size() == charges);
}

TEST_CASE("a data file that fits two styles, or none, is refused") {
  const auto [rows, message] = GENERATE(table<std::string, std::string>(
      {{"1 1 1 0 0 0\n2 1 2 1 1 1", "in.data:7: the rows could be 'id type q x y z' or"},
       {"1 9 9 0 0 0\n2 1 2 1 1 1", "are neither all"},
       {"1 1 1.0 1.0 0 0 0\n2 2 1.0 1.0 1 1 1", "their third value is not a type"},
       {"1 1 0 0\n2 1 0 0", "in.data:8: an atom's row has 5 to 10 values"}}));
  CHECK_THROWS_WITH(read_data_text(data_with_atoms(rows)), contains(message));
}

TEST_CASE("a data file gives its links, their labels and their coefficients") {
  const Structure data = read_data_text(water_data);
  const BondedList& bonds = data.topology.bonds;
  CHECK(bonds.type_names == std::vector<std::string>{"O-H"});
  CHECK(bonds.members == std::vector<int32_t>{1, 0, 1, 2});
  CHECK(bonds.coefficients.rows.at(0).style == "harmonic");
  CHECK(bonds.coefficients.rows.at(0).types == std::vector<std::string>{"O-H"});
  CHECK(bonds.coefficients.rows.at(0).values == std::vector<double>{450, 1});
  CHECK(data.topology.angles.type_names == std::vector<std::string>{"1"});
  CHECK(data.topology.angles.members == std::vector<int32_t>{0, 1, 2});
  CHECK(data.pair_coefficients.rows.at(1).types == std::vector<std::string>{"OW", "HW"});
  CHECK(data.charge == std::vector{0.4, -0.8, 0.4});
  REQUIRE(data.warnings.size() == 1);
  CHECK_THAT(data.warnings[0], contains("ignored: BondBond Coeffs"));
}

TEST_CASE("a data file with bad links is refused with its line") {
  const auto [from, to, message] = GENERATE(table<std::string, std::string, std::string>(
      {{"2 1 10 30", "2 1 10 31", "in.data:30: atom 31 is not in the Atoms section"},
       {"2 1 10 30", "2 1 10 10", "in.data:30: the row names atom 10 twice"},
       {"2 1 10 30", "2 2 10 30", "'2' is not one of the 1 bond types"},
       {"2 1 10 30", "2 1 10", "expected 'id type atom atom'"},
       {"2 1 10 30\n", "", "the Bonds section ends after 1 of its 2 rows"},
       {"2 2 0 0", "2 1 0 0", "in.data:19: an earlier row already gives"},
       {"2 HW", "2 OW", "the label 'OW' is used twice"}}));
  std::string text = water_data;
  CHECK_THROWS_WITH(read_data_text(text.replace(text.find(from), from.size(), to)), contains(message));
}
