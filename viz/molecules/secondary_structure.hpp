#pragma once

#include "viz/molecules/backbone.hpp"

namespace mote {

enum class SecondaryStructure : uint8_t { coil, helix, strand };

/// Assigns each residue by its hydrogen bonds, after Kabsch and Sander's DSSP. Helices are the alpha and 3-10
/// ones, and a lone bridge is coil. Positions must be whole, and in angstrom.
std::vector<SecondaryStructure> assign_secondary_structure(std::span<const BackboneResidue> backbone,
                                                           std::span<const Vec3d> positions);

}  // namespace mote
