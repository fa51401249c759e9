#pragma once

#include "sim/forces/term/force_term.hpp"

namespace mote {

/// One item of `forces.restraints`. It has a group, or else one of the three lists of groups.
struct RestraintConfig {
  std::optional<std::string> name, group;
  std::optional<std::vector<std::string>> distance, angle, torsion;
  Ramp k;
  std::optional<Ramp> at;
  double within = 0;
  std::optional<std::vector<Axis>> axes;

  bool is_angular() const { return angle || torsion; }
  const std::vector<std::string>& centers() const {
    return (distance ? distance : angle ? angle : torsion).value();
  }
  const char* coordinate() const { return distance ? "distance" : angle ? "angle" : "torsion"; }
};

/// The systems must outlive these terms. Every rank must call them.
TermPointer make_position_restraints(const TermContext& context,
                                     const std::vector<RestraintConfig>& restraints,
                                     std::span<const System> replicas);
TermPointer make_topology_restraints(const TermContext& context, Ramp scale,
                                     std::span<const System> replicas);
TermPointer make_center_restraints(const TermContext& context, const std::vector<RestraintConfig>& restraints,
                                   const System& system);

}  // namespace mote
