// CHARMM's coordinates as text, which have no box.
#include <fmt/format.h>
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/named_rows.hpp"
#include "sim/base/names.hpp"

namespace mote {

static Structure read_charmm_crd(const ReadRequest& request) {
  LineReader& lines = request.lines;
  while (next_filled_line(lines) && trim(lines.line()).starts_with('*')) {
  }
  const std::vector<std::string> heading = words_in(lines.line());
  if (heading.empty()) lines.fail("the file ends before the number of atoms");
  const int64_t count = lines.integer(heading[0], "the number of atoms");
  const bool is_extended = count > 99'999 || (heading.size() > 1 && same_name(heading[1], "EXT"));
  // A name with the blanks before it is as wide as an atom's number, and a coordinate is twice as wide.
  const size_t name = is_extended ? 10 : 5;
  const size_t real = 2 * name;
  Structure frame{.units = UnitSystem::metal};
  NamedRows rows(lines, frame);
  while (next_filled_line(lines)) {
    const auto at = [&](size_t first, size_t width) {
      return columns_of(lines.line(), 2 * name + first, width);
    };
    Vec3d position;
    for (int axis = 0; axis < 3; ++axis)
      position[axis] = lines.real(at(2 * name + axis * real, real), "a coordinate, in its fixed columns,");
    if (position == Vec3d{9999, 9999, 9999}) lines.fail("CHARMM has not placed this atom");
    rows.add({at(name, name), at(0, name), at(3 * name + 3 * real, name), at(2 * name + 3 * real, name), "",
              position});
  }
  // A count of zero stands for all that follow.
  if (count != 0 && count != frame.total())
    lines.fail(fmt::format("the file counts {} atoms, but has {}", count, frame.size()));
  return share_of_rows(std::move(frame), lines.share());
}

void add_charmm_crd_format(FileFormats& formats) {
  formats.push_back(
      {.name = "charmm_crd",
       .title = "CHARMM coordinates",
       .extensions = std::vector<std::string>{".crd", ".cor"},
       .contents = std::vector{FileFormat::molecules, FileFormat::residues},
       .can_be_divided = true,
       .names_elements = false,
       .is_in_nanometres = false,
       .is_ours = [](const std::filesystem::path& /*path*/, std::string_view /*start*/) { return false; },
       .read = read_charmm_crd});
}

}  // namespace mote
