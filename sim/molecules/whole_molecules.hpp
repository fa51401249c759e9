#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// A spanning tree of each molecule, which here is what bonds and virtual sites join.
class WholeMolecules {
 public:
  WholeMolecules(const Topology& topology, int32_t atoms);

  size_t size() const { return first_.size() - 1; }
  /// Returns a molecule's tags, the lowest first. Molecules are in the order of that tag.
  std::span<const int32_t> operator[](size_t molecule) const {
    return std::span(order_).subspan(first_[molecule], first_[molecule + 1] - first_[molecule]);
  }

  /// Moves atoms by whole edges until no bond of a tree crosses a face. Each molecule's first atom stays.
  void join(std::span<Vec3d> positions, const Box& box) const;
  /// Joins the molecules, and moves each by whole edges until its centre is in the box.
  void wrap(State& state) const;

 private:
  std::vector<int32_t> order_, parent_, first_;
};

}  // namespace mote
