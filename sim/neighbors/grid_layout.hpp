// The rules that fix a replica's cells. They depend on its box and the cutoff, and on nothing else.
#pragma once

#include "kernels/neighbors/cell_grid.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/model/system.hpp"

namespace mote {

struct ListRange {
  double cutoff = 0;
  double skin = 0;
  bool is_dense = false;  ///< Lists of hundreds are quicker to build from cells of half the width.
  /// The lists' reference points lie this many steps ahead of the particles. Users choose a step to suit the
  /// time between collisions, over which a velocity still points the way.
  int32_t steps_ahead = 6;

  double radius() const { return cutoff + skin; }
  int32_t cells_per_radius() const { return is_dense ? 2 : 1; }
  double cell_width() const { return radius() / cells_per_radius(); }
  /// How far a particle may be from its reference point, in a fixed box, before a pair could be missed.
  double allowed_displacement() const { return (radius() - cutoff) / 2; }
};

/// The skin balances longer lists against more rebuilds. It is a rule, never a timing, so runs repeat.
ListRange list_range_for(double cutoff);

/// How many cells away a neighbour can be: cells_per_radius(), unless the box is thinner than one cell.
/// Throws InputError for a box so thin that its images would swamp the lists.
Vec3i cell_reach(const Box& box, ListRange range);

/// `occupied` is in fractions of the edges, and only matters along axes that are not periodic.
/// Throws InputError if the particles span more cells than a key can name.
CellGrid lay_out_grid(const Box& box, const Bounds& occupied, ListRange range, Vec3i reach);
/// The grid that this system would start with.
CellGrid lay_out_grid(const System& system, ListRange range);

/// The length of a usual list at the start. In a droplet it is far above what the mean density gives.
double usual_neighbors(const System& system, ListRange range);

/// The bits that a cell's key takes.
int key_bits(const CellGrid& grid);

}  // namespace mote
