// What the readers of topology files are given, and what they give back.
#pragma once

#include <filesystem>
#include "sim/base/required.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// GROMACS and OpenMM use these two units, which are given here in real ones.
constexpr double nanometre = 10;
constexpr double kilojoule = 1000 / si::kilocalorie;

struct TopologyRequest {
  const std::filesystem::path& path;
  const TopologyInputs& inputs;
  size_t atoms;  ///< In the coordinates, so that a reader need not build a larger system to find that it is
                 ///< wrong.
};

struct AtomRestraint {
  int32_t atom;
  Vec3d stiffness;
  double radius = 0;
  std::optional<Vec3d> reference;  ///< If the topology itself gives it.
  bool is_periodic = true;
};

/// How a topology ends its Lennard-Jones term.
struct StatedVdw {
  double cutoff;
  std::optional<double> switch_from;
  bool has_tail, has_mesh;
};

/// All that a topology file says, in real units. Its structure has no positions yet.
struct TopologyFile {
  Structure structure;
  std::vector<AtomRestraint> restraints;
  bool needs_box = false, forbids_box = false, needs_tilt = false;
  std::optional<Box> box;  ///< For coordinates that have none.
  std::optional<StatedVdw> vdw;
};

/// Each format describes itself beside its reader, and io/formats/registry.cpp lists them.
struct TopologyFormat {
  Required<std::string> title;
  Required<std::vector<std::string>> extensions;
  /// These are the keys that it takes, of parameters, include and define.
  Required<std::vector<std::string>> keys;
  /// Throws InputError.
  Required<TopologyFile (*)(const TopologyRequest&)> read;
  /// Returns the text that a file stands for, if it may include others.
  Required<std::string (*)(const TopologyRequest&)> expand;
};

using TopologyFormats = std::vector<TopologyFormat>;

const TopologyFormats& topology_formats();

}  // namespace mote
