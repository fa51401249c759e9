#include "io/formats/lammps_data.hpp"

#include <sstream>

#include "io/formats/formats.hpp"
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

Structure read(const std::string& from, const std::string& to) {
  std::string text = two_atoms;
  std::istringstream stream(text.replace(text.rfind(from), from.size(), to));
  LineReader lines(stream, "in.data");
  return read_lammps_data(lines);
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
      {"0 bonds", "3 bonds", "only the atomic style"},
      {"# atomic", "# full", "the atom style is full"},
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

TEST_CASE("atomic data files from other tools have their atoms and mean positions") {
  if (!has_reference()) return;
  const auto [name, atoms, mean] = GENERATE(
      table<std::string, size_t, Vec3d>({{"ase-nimo", 10, Vec3d{2.5744052, 2.5744052, 0.8889155}},
                                         {"ovito-primitive", 1, Vec3d{}},
                                         {"sparse-ids", 17, Vec3d{3.6182546, 2.5585036, 3.8012863}}}));
  const Structure data = read_structure(reference("md/formats/" + name + ".data"));
  REQUIRE(data.size() == atoms);
  Vec3d sum;
  for (size_t i = 0; i < atoms; ++i) {
    sum += data.position[i] + (data.image.empty() ? Vec3d{} : data.box->shift(data.image[i]));
  }
  CHECK(norm(sum * (1 / static_cast<double>(atoms)) - mean) < 1e-6);
}
