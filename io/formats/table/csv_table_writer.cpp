#include <fmt/format.h>

#include <algorithm>

#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/table/csv_table.hpp"
#include "sim/model/leader_output.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

/// The note heads a last column of zeros. A line of its own, above or below, would break the readers of
/// NumPy, of pandas or of both.
std::string table_header_for(const System& piece, const State& state) {
  const auto heading_if = [](const auto& values, const char* heading) {
    return values.empty() ? "" : heading;
  };
  return fmt::format("id,type{},x,y,z{}{}{}{},mote ({}{})\n", heading_if(piece.mass, ",m"),
                     heading_if(state.velocity, ",vx,vy,vz"), heading_if(piece.radius, ",radius"),
                     heading_if(piece.charge, ",charge"), heading_if(piece.molecule, ",molecule"),
                     note_text(piece.note, "=", " "),
                     piece.note.is_comoving ? fmt::format(" time={}", state.time) : "");
}

void write_csv_table(OutputFile& file, const System& system, const State& state,
                     const TextExtras& /*extras*/) {
  std::vector<std::string> types;
  std::ranges::transform(system.type_names, std::back_inserter(types), csv_text);
  const auto cells = [](Vec3d v) { return fmt::format(",{},{},{}", v.x, v.y, v.z); };
  for_each_piece(system, state, [&](const System& piece, const State& piece_state) {
    if (piece.id_range.first == 0) file.write(table_header_for(piece, piece_state));
    for (int32_t i = 0; i < piece.size(); ++i) {
      const auto cell = [i](const auto& values) {
        return values.empty() ? "" : fmt::format(",{}", values[i]);
      };
      file.write(fmt::format("{},{}{}{}{}{}{}{},0\n", piece.id[i], types[piece.type[i]], cell(piece.mass),
                             cells(piece_state.position[i]),
                             piece_state.velocity.empty() ? "" : cells(piece_state.velocity[i]),
                             cell(piece.radius), cell(piece.charge), cell(piece.molecule)));
    }
  });
}

}  // namespace

void add_csv_format(FileFormats& formats) {
  formats.push_back(
      {.name = "csv",
       .title = "particle table",
       .extensions = std::vector<std::string>{".csv"},
       .contents = std::vector{FileFormat::charges, FileFormat::molecules, FileFormat::radii},
       .can_be_divided = true,
       .names_elements = true,
       .is_in_nanometres = false,
       .is_ours =
           [](const std::filesystem::path& /*path*/, std::string_view start) {
             return start.starts_with("step,time") || start.starts_with("copy,step,time") ||
                    start.starts_with("id,type,");
           },
       .read = [](const ReadRequest& request) { return read_csv_table(request.lines, request.units); },
       .write_text = write_csv_table,
       .read_only_extensions = {".tsv", ".txt"}});
}

}  // namespace mote
