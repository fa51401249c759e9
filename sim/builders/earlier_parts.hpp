// The particles that are in the way of a random part.
#pragma once

#include "sim/builders/parts/placed_atoms.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

/// Each rank knows its own id range of them.
class EarlierParts {
 public:
  /// `room` is the box of the part that comes next, before its modifiers. Throws InputError.
  EarlierParts(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
               const Box& room);

  /// Whether a point of the room, and each copy that `replicate` makes of it, is min_distance from them all.
  bool leave_room_at(Vec3d point) const;

 private:
  double radius_;
  std::vector<Vec3d> offsets_;  ///< From the room to each of its copies in the system.
  std::optional<PlacedAtoms> atoms_;
};

}  // namespace mote
