// GROMACS's .gro files, in nm and nm/ps. The readers start on a frame's first line, and throw InputError.
#pragma once

#include "io/formats/common/text_frame.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

constexpr std::string_view gro_title_start = "From mote ";

std::optional<UnitSystem> skip_gro_frame(LineReader& lines);
/// The frame is converted to `units`, if they are given.
Structure read_gro_frame(LineReader& lines, std::optional<UnitSystem> units);

/// A nanometre and a picosecond in other units.
struct GroScales {
  double length = 1, time = 1;

  static GroScales in(UnitSystem units) {
    const std::optional<SiScales>& scales = units_of(units).si;
    return scales ? GroScales{1e-9 / scales->length, 1e-12 / scales->time} : GroScales{};
  }
};

}  // namespace mote
