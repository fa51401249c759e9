#include "io/formats/text_trajectory.hpp"

#include <fmt/format.h>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {

TextTrajectory::TextTrajectory(std::istream& input, std::string name, const FileFormat& format,
                               int64_t most_frames, WorkShare share)
    : input_(input), name_(std::move(name)), format_(format.text_frames.value()), share_(share) {
  LineReader lines(input, name_);
  if (input.tellg() < 0)
    throw InputError(fmt::format("cannot read {}: frames need a file, and not a pipe", name_));
  try {
    while (size() < most_frames) {
      const Start start{input.tellg(), lines.number()};
      if (!next_filled_line(lines)) break;
      if (const std::optional<UnitSystem> stated = format_.skip(lines)) units_ = stated;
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
  Structure frame = format_.read(lines, units_ ? units_ : units);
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

void write_text_state(OutputFile& file, const FileFormat& format, const System& system, const State& state,
                      UnitSystem units, const SnapshotsConfig& contents) {
  const bool needs_bounds = format.text_frames->needs_bounds && !system.has_box;
  const std::optional<Box> bounds = needs_bounds ? std::optional(enclosing_box(system, state)) : std::nullopt;
  for_each_piece(system, state, [&](const System& piece, const State& piece_state) {
    std::vector<Vec3d> forces = piece_state.acceleration;
    for (size_t i = 0; i < forces.size(); ++i)
      forces[i] = forces[i] * (piece.mass[i] * units_of(units).mv2_to_energy);
    TextFrame frame{piece, piece_state, units, {}, forces, contents.precision == SnapshotPrecision::float32,
                    bounds};
    if (contents.has(SnapshotField::velocity)) frame.velocity = piece_state.velocity;
    format.text_frames->write(file, frame);
  });
}

}  // namespace mote
