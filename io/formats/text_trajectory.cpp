#include "io/formats/text_trajectory.hpp"

#include <fmt/format.h>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/gromacs/gro.hpp"
#include "io/formats/lammps/lammps_dump.hpp"
#include "io/formats/xyz/xyz.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

struct TextFormat {
  FrameOutline (*skip)(LineReader&);
  Structure (*read)(LineReader&, std::optional<UnitSystem>);
  void (*write)(OutputFile&, const TextFrame&);
};

TextFormat text_format(FileFormat format) {
  if (format == FileFormat::xyz) return {skip_xyz_frame, read_xyz_frame, write_xyz_frame};
  if (format == FileFormat::gro) return {skip_gro_frame, read_gro_frame, write_gro_frame};
  return {skip_dump_frame, read_dump_frame, write_dump_frame};
}

}  // namespace

TextTrajectory::TextTrajectory(std::istream& input, std::string name, FileFormat format, int64_t most_frames,
                               WorkShare share)
    : input_(input), name_(std::move(name)), format_(format), share_(share) {
  LineReader lines(input, name_);
  if (input.tellg() < 0)
    throw InputError(fmt::format("cannot read {}: frames need a file, and not a pipe", name_));
  try {
    while (size() < most_frames) {
      const Start start{input.tellg(), lines.number()};
      if (!next_filled_line(lines)) break;
      const FrameOutline outline = text_format(format).skip(lines);
      if (outline.units) units_ = outline.units;
      starts_.push_back(start);
    }
  } catch (const InputError& error) {
    damage_ = error.what();
    if (starts_.empty()) throw;
    // Skipping only counts lines, so reading finds the cause where a frame has too few of them.
    read_at(starts_.back(), std::nullopt);
  }
  if (starts_.empty()) lines.fail("the file is empty");
}

Structure TextTrajectory::read_at(Start start, std::optional<UnitSystem> units) const {
  input_.seekg(start.offset);
  LineReader lines(input_, name_, start.lines_before, share_);
  if (!next_filled_line(lines)) lines.fail("the file has been cut since it was opened");
  Structure frame = text_format(format_).read(lines, units_ ? units_ : units);
  if (units_) frame.units = units_;
  return frame;
}

Structure TextTrajectory::read(int64_t frame, std::optional<UnitSystem> units) const {
  if (!damage_.empty() && (frame < 0 || frame >= size())) {
    throw InputError(fmt::format("{}. The last frame before this is frame {}", damage_, size() - 1));
  }
  Structure structure = read_at(starts_[frame_index(name_, frame, size())], units);
  if (!damage_.empty() && frame == size() - 1) structure.warnings.push_back(damage_);
  return structure;
}

void write_text_frame(OutputFile& file, FileFormat format, const TextFrame& frame) {
  text_format(format).write(file, frame);
}

void write_text_state(OutputFile& file, FileFormat format, const System& system, const State& state,
                      UnitSystem units, const SnapshotsConfig& contents) {
  const bool needs_bounds = format == FileFormat::lammps_dump && !system.has_box;
  const std::optional<Box> bounds = needs_bounds ? std::optional(enclosing_box(system, state)) : std::nullopt;
  for_each_piece(system, state, [&](const System& piece, const State& moment) {
    std::vector<Vec3d> forces = moment.acceleration;
    for (size_t i = 0; i < forces.size(); ++i)
      forces[i] = forces[i] * (piece.mass[i] * units_of(units).mv2_to_energy);
    TextFrame frame{piece, moment, units, {}, forces, contents.precision == SnapshotPrecision::float32,
                    bounds};
    if (contents.has(SnapshotField::velocity)) frame.velocity = moment.velocity;
    write_text_frame(file, format, frame);
  });
}

}  // namespace mote
