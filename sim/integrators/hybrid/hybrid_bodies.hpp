#pragma once

#include "kernels/hybrid/hybrid_system.hpp"
#include "sim/comm/archive.hpp"
#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// One system's slots, on the host. They are all that its next steps depend on.
struct HybridBodies {
  /// With more sources than this, their kicks on each other are summed in float, and a search finds their
  /// pairs.
  static constexpr int32_t most_summed_in_turn = 512;

  HybridBodies() = default;
  HybridBodies(const System& system, const State& state, const GravityConfig& gravity);

  int32_t count() const { return static_cast<int32_t>(ids.size()); }
  int32_t living() const;
  /// Gives up the slots of the bodies that are gone. The accelerations must then be worked out again.
  void compact();
  void persist(Archive& archive);

  std::vector<int64_t> ids;
  std::vector<Sphere> bodies;
  std::vector<Vec3d> acceleration;  ///< This and the next are for the bodies with mass.
  std::vector<double> hill;
  int32_t sources = 0, massive = 0;
  double first_star_mass = 0;
  double spline_radius = 0;
  Vec3d axis{0, 0, 1};

 private:
  void choose_spline();
};

}  // namespace mote
