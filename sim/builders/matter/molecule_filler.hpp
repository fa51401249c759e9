// Molecules go on sites of a grid that are chosen at random, each turned so as to overlap the others least.
#pragma once

#include "sim/base/rotation.hpp"
#include "sim/builders/parts/placed_atoms.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

// These radii, in angstrom, let atoms come about as close as in a hydrogen bond.
constexpr double heavy_radius = 1.3;
constexpr double hydrogen_radius = 0.7;

struct AtomSphere {
  Vec3d at;
  double radius;
};

struct Placement {
  Vec3d center;
  Rotation turn;
  int64_t priority;  ///< Distinct and random, for choosing among them.
  double overlap;
};

/// Each rank fills some of the grid's layers, and gets what one rank would have there.
class MoleculeFiller {
 public:
  /// The molecule's atoms lie about the origin.
  MoleculeFiller(const Box& box, std::vector<AtomSphere> molecule, std::span<const AtomSphere> solute,
                 PartRandom random, Communicator* ranks);

  /// Tries this many sites, and leaves empty those at which the solute is in the way.
  std::vector<Placement> fill(int64_t sites) const;
  /// Makes the grid finer until enough of its sites are free. Throws InputError.
  std::vector<Placement> fill_exactly(int64_t count) const;
  /// Removes that many places, no two of which are neighbours, and gives every rank all of those.
  std::vector<Placement> take_ion_places(std::vector<Placement>& places, int64_t count) const;

 private:
  std::optional<Placement> best_turn(Vec3d center, int64_t priority, const PlacedAtoms& others) const;
  double overlap_of(const Placement& trial, const PlacedAtoms& atoms, double enough) const;
  /// The priority below which there are this many places, or all.
  int64_t priority_bound(std::span<const Placement> places, int64_t count) const;

  Box box_;
  std::vector<AtomSphere> molecule_;
  std::optional<PlacedAtoms> solute_;
  PartRandom random_;
  IdRange id_range_;
};

}  // namespace mote
