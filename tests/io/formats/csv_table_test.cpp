#include "io/formats/table/csv_table.hpp"

#include "sim/text/csv_fields.hpp"

#include <sstream>

#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

Structure read(const std::string& text) {
  std::istringstream stream(text);
  LineReader lines(stream, "bodies.csv");
  return read_csv_table(lines, std::nullopt);
}

}  // namespace

TEST_CASE("a table reads alike however it was saved") {
  const Structure table = read(GENERATE(
      "id,m,x,y,z\n7,1.5,1,2,3\n2,0,-4,5e-1,6\n", "\xEF\xBB\xBFid,m,x,y,z\r\n7,1.5,1,2,3\r\n2,0,-4,0.5,6",
      "id,m,x,y,z\r7,1.5,1,2,3\r2,0,-4,.5,+6\r", "Z;Mass;X;Y;ID\n3;1,5;1;2;7\n6;0;-4;0,5;2\n",
      "My bodies, with x and y in au\n\nid\tm\tx\ty\tz\n7\t1.5\t1\t2\t3\n\n\t\t\t\t\n2\t0\t-4\t0.5\t6\n",
      "# id m x y z\n7.0e0  1.5 1 2 3\n  2 0 -4 5D-1 6 \n",
      "\"id\", \"m\", \"x\", \"y\", \"z\",\n\"7\", 1.5, 1, 2, 3,\n# a remark\n2, 0, -4, 0.5, 6\n,,,,\n",
      "Table of m, x, y, z\nid,m,x,y,z\n# was y, x, z\n7,1.5,1,2,3\n2,0,-4,0.5,6\n",
      "sep=;\nid;m;x;y;z\n7;1.5;1;2;3\n2;0;-4;0.5;6\n"));
  CHECK(table.id == std::vector<int64_t>{7, 2});
  CHECK(table.mass == std::vector{1.5, 0.0});
  CHECK(table.position == std::vector<Vec3d>{{1, 2, 3}, {-4, 0.5, 6}});
  CHECK(table.warnings.empty());
}

TEST_CASE("a bad table is refused with its line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"1,2,3\n", "bodies.csv:1: no header"},
      {"x,y\n1,2\n", "'z' is missing"},
      {"x,y,z,X\n", "'x' is repeated"},
      {"x,y,z,vx\n", "all three"},
      {"x,y,z\n", "no rows"},
      {"x,y,z\n1,2,3\n1,2\n", "bodies.csv:3: the row has 2 fields"},
      {"x,y,z\n1,5,2,5,3,5\n", "the row has 6 fields"},
      {"x,y,z\n\"1,234\",2,3\n", "x must be a finite number, not '1,234'"},
      {"x;y;z\n1,5;1.234;3\n", "both decimal commas and decimal points"},
      {"x,y,z\n1,nan,3\n", "y must be a finite number"},
      {"x,y,z\n1,,3\n", "y must be a finite number"},
      {"x,y,z\n1,\"2,3\n", "quote is not closed"},
      {"m,x,y,z\n-1,1,2,3\n", "negative"},
      {"type,x,y,z\n0,1,2,3\n", "bodies.csv:2: type 0 is out of range"},
      {"id,x,y,z\n4,1,2,3\n5,1,2,3\n4,1,2,3\n", "bodies.csv:4: the id 4 is already used on line 2"},
      {std::string("\xFF\xFEx\0,\0", 6), "UTF-16"},
  }));
  CHECK_THROWS_WITH(read(text), contains(message));
}

TEST_CASE("an unknown column is ignored with a warning") {
  CHECK_THAT(read("x,y,z,mas\n1,2,3,4\n").warnings.at(0), contains("'mas' is ignored"));
}

TEST_CASE("a type's name stays text in a table and comes back whole") {
  const std::string name = GENERATE("=1+1", "a, \"b\"", "-x", "Cu");
  const std::string field = csv_text(name);
  CHECK(field.find_first_of("=+-@") != 0);
  CHECK(read("type,x,y,z\n" + field + ",1,2,3\n").labels.at(0).name == name);
}
