#pragma once

#include "kernels/restraints/center_restraints.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// A group as one body in a periodic box. At the start its molecules are made whole and brought to their
/// images nearest the group's middle, and after that each atom is followed across the faces. Every rank must
/// make the same calls.
class GroupAtoms {
 public:
  GroupAtoms(const System& system, std::vector<int32_t> tags);

  /// These are of all id ranges, in the order of their tags. The weights of a group with no mass are equal.
  const std::vector<GroupMember>& members() const { return members_; }
  std::vector<Vec3d> collective_positions(const State& state) const;
  Vec3d collective_center(const State& state) const;

 private:
  IdRange id_range_;
  std::vector<int32_t> tags_;
  std::vector<Vec3i> shifts_;
  std::vector<GroupMember> members_;
};

}  // namespace mote
