// LAMMPS's text dumps. The readers start on a frame's first line, and throw InputError.
#pragma once

#include "io/formats/common/text_frame.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

std::optional<UnitSystem> skip_dump_frame(LineReader& lines);
Structure read_dump_frame(LineReader& lines, std::optional<UnitSystem> units);

/// How far a tilted box's corners reach past its edges' lengths. A dump gives the bounds with these added.
struct TiltOverhang {
  Vec3d low, high;

  explicit TiltOverhang(const Box& box)
      : low{std::min(0.0, box.xy) + std::min(0.0, box.xz), std::min(0.0, box.yz), 0},
        high{std::max(0.0, box.xy) + std::max(0.0, box.xz), std::max(0.0, box.yz), 0} {}
};

}  // namespace mote
