// The surface of a ribbon: a tube for a coil, a band for a helix, and an arrow for a strand.
#pragma once

#include "viz/molecules/secondary_structure.hpp"

namespace mote {

struct RibbonResidue {
  Vec3d position;
  std::optional<Vec3d> carbonyl;  ///< From C to O, which lies in the plane of a sheet.
  SecondaryStructure structure = SecondaryStructure::coil;
  double radius = 0;  ///< Of the coil. The other sizes follow it.
  int color = 0;
};

struct RibbonMesh {
  struct Vertex {
    Vec3f position, normal;
    float color;
  };

  /// Adds a ribbon through consecutive residues. A single one makes none.
  void add(std::span<const RibbonResidue> residues);

  std::vector<Vertex> vertices;
  std::vector<int32_t> triangles;  ///< Three vertices for each.
};

}  // namespace mote
