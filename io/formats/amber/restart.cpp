// AMBER's coordinates and restart files as text.
#include <fmt/format.h>
#include "io/formats/amber/amber_units.hpp"
#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/named_rows.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/version.hpp"

namespace mote {

namespace {

constexpr size_t restart_width = 12;

std::vector<double> restart_numbers(LineReader& lines) {
  std::vector<double> numbers;
  while (next_filled_line(lines)) {
    const std::string_view line = lines.line().substr(0, lines.line().find_last_not_of(" \t") + 1);
    if (line.size() % restart_width != 0) lines.fail("the numbers must stand in columns that are 12 wide");
    for (size_t at = 0; at < line.size(); at += restart_width)
      numbers.push_back(lines.real(columns_of(line, at, restart_width), "a value"));
  }
  return numbers;
}

Structure read_amber_restart(const ReadRequest& request) {
  LineReader& lines = request.lines;
  lines.next();
  const std::string title(lines.line());
  const std::vector<std::string> heading =
      next_filled_line(lines) ? words_in(lines.line()) : std::vector<std::string>();
  const int64_t count = heading.empty() ? 0 : parse_integer(heading[0]).value_or(0);
  if (count < 1 || count > max_particles || heading[0].find('.') != std::string::npos)
    lines.fail("expected the number of atoms, after a title");
  const std::vector<double> numbers = restart_numbers(lines);
  std::vector<Vec3d> rows;
  for (size_t k = 0; k + 2 < numbers.size(); k += 3)
    rows.push_back({numbers[k], numbers[k + 1], numbers[k + 2]});
  const int64_t further = std::ssize(rows) - count;
  // With one or two atoms, only the values tell a box's angles from velocities.
  const bool is_box_alone = further == 2 && std::min({rows.back().x, rows.back().y, rows.back().z}) > 10;
  const bool has_velocities = further >= count && !is_box_alone;
  const int64_t box_rows = further - (has_velocities ? count : 0);
  if (numbers.size() % 3 != 0 || box_rows < 0 || box_rows > 2)
    lines.fail(
        fmt::format("{} numbers are not the positions of {} atoms, with or without velocities and a box",
                    numbers.size(), count));
  Structure frame{.units = UnitSystem::metal, .position = {rows.begin(), rows.begin() + count}};
  for (int64_t atom = 0; atom < count && has_velocities; ++atom)
    frame.velocity.push_back(rows[count + atom] * amber_times_in_picosecond);
  if (box_rows > 0)
    CellShape{rows.end()[-box_rows], box_rows == 2 ? rows.back() : CellShape{}.angles}.give_to(frame,
                                                                                               lines.name());
  if (title.starts_with("From mote")) read_note(frame, title, lines.name());
  return share_of_rows(std::move(frame), lines.share());
}

void write_restart_rows(OutputFile& file, std::span<const Vec3d> rows, double factor) {
  for (size_t k = 0; k < rows.size(); ++k) {
    const Vec3d row = rows[k] * factor;
    const std::string text = fmt::format("{:12.7f}{:12.7f}{:12.7f}", row.x, row.y, row.z);
    if (text.size() != 3 * restart_width)
      throw InputError("a particle is too far away or too fast for the columns of an .rst7 file");
    file.write(text + (k % 2 == 1 || k + 1 == rows.size() ? "\n" : ""));
  }
}

void write_amber_restart(OutputFile& file, const System& system, const State& state,
                         const TextExtras& extras) {
  if (!extras.units)
    throw InputError("an .rst7 file states its units, and the source does not; give --units");
  const MolecularFrame frame = MolecularFrame::of(system, state, *extras.units);
  file.write(fmt::format("From mote {} ({})\n{:5}{:15.7E}\n", version, note_text({.seed = system.note.seed}),
                         system.total(), frame.time));
  write_restart_rows(file, frame.position, 1);
  write_restart_rows(file, frame.velocity, 1 / amber_times_in_picosecond);
  if (frame.box)
    write_restart_rows(file, std::array{CellShape::of(*frame.box).lengths, CellShape::of(*frame.box).angles},
                       1);
}

/// AMBER's and CHARMM's coordinates are both called .crd.
bool is_amber_crd(const std::filesystem::path& path, std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  return extension_of(path) == ".crd" && !trim(start).starts_with('*') && !start.starts_with("cdf");
}

}  // namespace

void add_amber_restart_format(FileFormats& formats) {
  formats.push_back({.name = "amber_restart",
                     .title = "AMBER coordinates or restart",
                     .extensions = std::vector<std::string>{".rst7", ".inpcrd", ".rst", ".restrt"},
                     .contents = std::vector{FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = false,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.starts_with("From mote"); },
                     .read = read_amber_restart,
                     .write_text = write_amber_restart,
                     .recognizes = is_amber_crd,
                     .check_fits = check_units_are_atomic,
                     .is_for_molecules = true});
}

}  // namespace mote
