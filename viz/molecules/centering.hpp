#pragma once

#include "sim/molecules/whole_molecules.hpp"
#include "viz/molecules/backbone.hpp"

namespace mote {

/// Keeps a group of atoms in the middle of the box, and every molecule whole about it. A frame's result does
/// not depend on the frames before it.
class Centering {
 public:
  /// The group must not be empty. If it `may_be_scattered`, it is centred only where its molecules keep
  /// together.
  Centering(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone, std::vector<bool> is_member,
            bool may_be_scattered);

  /// Returns positions from the middle of the box. With `is_compact`, molecules go to their images nearest
  /// the middle, in place of those inside a tilted box.
  std::vector<Vec3d> centered(std::vector<Vec3d> positions, const Box& box, bool is_compact) const;
  /// This is false for a group that fills the box along some edge, like a membrane.
  bool holds_every_axis() const { return holds_axis_[0] && holds_axis_[1] && holds_axis_[2]; }

 private:
  std::vector<Vec3d> members_in_edges(std::span<const Vec3d> positions, const Box& box) const;
  Vec3d gather_members(std::span<Vec3d> positions, const Box& box) const;

  WholeMolecules molecules_;
  std::vector<bool> is_member_;
  std::array<bool, 3> holds_axis_ = {true, true, true};
};

}  // namespace mote
