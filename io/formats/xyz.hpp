// XYZ files, plain and extended. The readers start on a frame's first line, and throw InputError.
#pragma once

#include "io/formats/text_frame.hpp"
#include "io/text_input.hpp"
#include "sim/builders/structure.hpp"

namespace mote {

FrameOutline skip_xyz_frame(LineReader& lines);
Structure read_xyz_frame(LineReader& lines, std::optional<UnitSystem> units);

/// Throws InputError for a system that the format cannot hold.
void check_xyz_fits(const System& system);
void write_xyz_frame(OutputFile& file, const TextFrame& frame);

}  // namespace mote
