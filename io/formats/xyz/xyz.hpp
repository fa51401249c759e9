// XYZ files, plain and extended. The readers start on a frame's first line, and throw InputError.
#pragma once

#include "io/formats/common/text_frame.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// ASE's momenta are in the units that go with angstroms, g/mol and electron volts. This is the speed of a
/// unit of momentum in a unit of mass, in `metal` or `real` units.
inline double ase_speed_in(UnitSystem units) {
  const SiScales scales = units_of(units).si.value();
  return std::sqrt(si::electron_volt / si::dalton) * scales.time / scales.length;
}

std::optional<UnitSystem> skip_xyz_frame(LineReader& lines);
Structure read_xyz_frame(LineReader& lines, std::optional<UnitSystem> units);

}  // namespace mote
