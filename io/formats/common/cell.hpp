// Conversions between the cells that files hold and Mote's boxes.
#pragma once

#include <array>

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// A cell whose edges may point anywhere.
struct GeneralCell {
  std::array<Vec3d, 3> edges;
  Vec3d origin;
  std::optional<Vec3<bool>> periodic;  ///< If the file says.
};

/// Gives the structure this cell as its box. Unless the first edge is along x and the second in the xy
/// plane, everything is rotated until they are, with a warning. An edge that is not periodic may be zero.
/// `where` starts the messages. Throws InputError.
void adopt_cell(Structure& structure, GeneralCell cell, const std::string& where);

/// Returns the state's box, stretched over every particle along the axes that are not periodic.
Box enclosing_box(const System& system, const State& state);

/// A cell as crystallographers give it. The angles are alpha, beta and gamma, in degrees.
struct CellShape {
  Vec3d lengths, angles{90, 90, 90};

  static CellShape of(const Box& box);
  /// Gives the structure this box, unless the lengths are all zero. Throws InputError.
  void give_to(Structure& structure, const std::string& where) const;
};

}  // namespace mote
