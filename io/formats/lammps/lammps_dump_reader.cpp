#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/lammps/lammps_dump.hpp"
#include "sim/base/names.hpp"
#include "sim/base/unit_names.hpp"

namespace mote {
namespace {

/// The items before a frame's rows. Reading them ends on the line that names the columns.
class DumpHeader {
 public:
  explicit DumpHeader(LineReader& lines) : lines_(lines) {
    while (!read_item()) next_line();
    if (!count) lines.fail("the frame has no 'ITEM: NUMBER OF ATOMS' before its atoms");
    if (!cell) lines.fail("the frame has no 'ITEM: BOX BOUNDS' before its atoms");
  }

  std::optional<int64_t> count, step;
  std::optional<double> time;
  std::optional<UnitSystem> units;
  std::optional<GeneralCell> cell;
  int64_t cell_line = 0;
  std::vector<std::string> columns;
  std::string note;

 private:
  std::string_view next_line() {
    if (!next_filled_line(lines_)) lines_.fail("the file ends inside a frame's header");
    return trim(lines_.line());
  }

  /// Returns whether the item was the header's last.
  bool read_item() {
    const std::string_view line = trim(lines_.line());
    if (!same_name(line.substr(0, 5), "ITEM:"))
      lines_.fail("expected a line that starts with 'ITEM:', not " + shown(line));
    const std::vector<std::string> words = words_in(line.substr(5));
    const std::string item = lowercase(fmt::format("{}", fmt::join(words, " ")));
    if (item == "timestep") {
      step = lines_.integer(next_line(), "the step");
    } else if (item == "time") {
      time = lines_.real(next_line(), "the time");
    } else if (item == "units") {
      units = unit_system_named(next_line());
      if (!units) lines_.fail("the units must be lj, metal or real, not " + shown(trim(lines_.line())));
    } else if (item == "number of atoms" || item.starts_with("number of atoms (mote ")) {
      if (item.ends_with(')')) note = item;
      next_line();
      count = read_particle_count(lines_);
    } else if (item.starts_with("box bounds")) {
      read_cell(item);
    } else if (item == "atoms" || item.starts_with("atoms ")) {
      columns.assign(words.begin() + 1, words.end());
      return true;
    } else {
      lines_.fail(fmt::format("cannot read {}: only dumps of atoms can be read", shown(line)));
    }
    return false;
  }

  std::optional<Vec3<bool>> boundaries_in(const std::string& item) const {
    const std::vector<std::string> words = words_in(item);
    if (words.size() == 2 || words.back() == "yz" || words.back() == "origin") return std::nullopt;
    Vec3<bool> periodic;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string_view flag = words[words.size() - 3 + axis];
      if (flag.size() != 2 || flag.find_first_not_of("pfsm") != std::string_view::npos) {
        lines_.fail("the bounds need three boundary flags like pp or ff, not " + shown(flag));
      }
      periodic[axis] = flag == "pp";
    }
    return periodic;
  }

  std::vector<double> next_bounds(size_t values) {
    const std::vector<std::string> words = words_in(next_line());
    if (words.size() != values) {
      lines_.fail(fmt::format("this line of the box needs {} numbers, but has {}", values, words.size()));
    }
    std::vector<double> numbers(4);
    for (size_t i = 0; i < values; ++i) numbers[i] = lines_.real(words[i], "a bound of the box");
    return numbers;
  }

  void read_cell(const std::string& item) {
    cell_line = lines_.number();
    const bool is_general = item.starts_with("box bounds abc origin");
    const size_t values = is_general ? 4 : item.starts_with("box bounds xy xz yz") ? 3 : 2;
    GeneralCell& made = cell.emplace(GeneralCell{.periodic = boundaries_in(item)});
    const std::array rows = {next_bounds(values), next_bounds(values), next_bounds(values)};
    Box box{.xy = rows[0][2], .xz = rows[1][2], .yz = rows[2][2]};
    const TiltOverhang overhang(box);
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& row = rows[axis];
      made.origin[axis] = is_general ? row[3] : row[0] - overhang.low[axis];
      box.size[axis] = row[1] - overhang.high[axis] - made.origin[axis];
      made.edges[axis] = is_general ? Vec3d{row[0], row[1], row[2]} : box.edge(axis);
      if (!is_general && !(box.size[axis] > 0)) {
        throw InputError(
            fmt::format("{}:{}: the box has no length along {}", lines_.name(), cell_line, "xyz"[axis]));
      }
    }
  }

  LineReader& lines_;
};

/// Renames the best of the four kinds of coordinates to x, y and z, and blanks the others. Returns whether
/// they are fractions of the box.
bool choose_dump_coordinates(const LineReader& lines, std::vector<std::string>& columns) {
  const auto column = [&](char axis, const std::string& prefix, const std::string& suffix) {
    const std::string name = prefix + axis + suffix;
    return std::ranges::find_if(columns, [&](const std::string& other) { return same_name(other, name); });
  };
  const auto has = [&](const std::string& prefix, const std::string& suffix) {
    return column('x', prefix, suffix) != columns.end() && column('y', prefix, suffix) != columns.end() &&
           column('z', prefix, suffix) != columns.end();
  };
  const std::vector<std::string> kinds = has("i", "") ? std::vector<std::string>{"", "u", "s", "su"}
                                                      : std::vector<std::string>{"u", "su", "", "s"};
  const auto best = std::ranges::find_if(kinds, [&](const std::string& kind) { return has("", kind); });
  if (best == kinds.end()) lines.fail("the columns must include x y z, xs ys zs, xu yu zu or xsu ysu zsu");
  for (const char axis : {'x', 'y', 'z'}) {
    const auto chosen = column(axis, "", *best);
    for (const std::string& kind : kinds) {
      if (const auto other = column(axis, "", kind); other != columns.end()) other->clear();
    }
    *chosen = std::string(1, axis);
    const auto image = column(axis, "i", "");
    if (best->ends_with('u') && image != columns.end()) image->clear();
  }
  return best->starts_with('s');
}

}  // namespace

std::optional<UnitSystem> skip_dump_frame(LineReader& lines) {
  const DumpHeader header(lines);
  for_each_row(lines, {header.count.value()}, [] {});
  return header.units;
}

Structure read_dump_frame(LineReader& lines, std::optional<UnitSystem> units) {
  DumpHeader header(lines);
  const bool is_scaled = choose_dump_coordinates(lines, header.columns);
  const UnitSystem assumed = header.units.value_or(units.value_or(UnitSystem::metal));
  Structure frame = ParticleRows(lines, header.columns).read({header.count.value()}, is_atomic(assumed));
  const GeneralCell& cell = header.cell.value();
  if (is_scaled) {
    for (Vec3d& at : frame.position) {
      at = cell.origin + cell.edges[0] * at.x + cell.edges[1] * at.y + cell.edges[2] * at.z;
    }
  }
  adopt_cell(frame, cell, fmt::format("{}:{}", lines.name(), header.cell_line));
  frame.step = header.step;
  frame.time = header.time;
  frame.units = header.units;
  if (!header.note.empty()) read_note(frame, header.note, lines.name());
  return frame;
}

}  // namespace mote
