#pragma once

#include <array>
#include <span>
#include "kernels/restraints/center_restraints.hpp"

namespace mote {

/// The turn and the shift that lay points over their references with the least weighted squared distance.
class Superposition {
 public:
  /// The members' weights add up to 1.
  Superposition(std::span<const Vec3d> points, std::span<const Vec3d> references,
                std::span<const GroupMember> members);

  Vec3d operator()(Vec3d point) const;

 private:
  Vec3d from_, to_;
  std::array<double, 4> quaternion_{};
};

}  // namespace mote
