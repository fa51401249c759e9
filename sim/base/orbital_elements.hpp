// Converts between a two-body orbit's elements and its relative position and velocity. `mu` is G (m1 + m2).
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// Angles are in radians, from the xy plane and the x axis. The pericentre serves even for a parabola.
struct OrbitalElements {
  double pericentre = 0;
  double e = 0;
  double inclination = 0;
  double node = 0;      ///< The longitude of the ascending node; zero for an orbit in the plane.
  double argument = 0;  ///< Of the pericentre; zero for a circle.
  double true_anomaly = 0;

  /// The axis is negative for a hyperbola.
  double semi_major_axis() const { return pericentre / (1 - e); }
};

struct RelativeState {
  Vec3d position, velocity;
};

RelativeState state_of(const OrbitalElements& orbit, double mu);
OrbitalElements elements_of(const RelativeState& state, double mu);

/// The orbit must be an ellipse or a hyperbola.
double true_anomaly_of(double mean_anomaly, double e);
double mean_anomaly_of(double true_anomaly, double e);

}  // namespace mote
