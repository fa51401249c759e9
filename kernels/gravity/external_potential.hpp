#pragma once

#include <span>

#include "kernels/math/vec3.hpp"

namespace mote {

struct GravityAtBody {
  Vec3d acceleration;
  Vec3d jerk;
  double potential = 0;

  MOTE_HOST_DEVICE void operator+=(const GravityAtBody& other) {
    acceleration += other.acceleration;
    jerk += other.jerk;
    potential += other.potential;
  }
};

enum class ExternalKind { point_mass, plummer, hernquist, nfw, miyamoto_nagai, logarithmic };

/// Each potential is a function of one length s, with s^2 = x^2 + y^2 + w(z)^2 + core^2.
struct ExternalPotential {
  ExternalKind kind = ExternalKind::point_mass;
  Vec3d center;
  double strength = 0;  ///< G M, or the logarithmic potential's speed squared.
  double scale = 0;     ///< The scale radius, or Miyamoto and Nagai's a.
  double shape = 1;     ///< Their b, or the logarithmic potential's q.

  struct Profile {
    double potential;
    double pull;   ///< (d potential / ds) / s
    double slope;  ///< (d pull / ds) / s
  };

  MOTE_HOST_DEVICE Profile profile(double s2) const {
    const double s = std::sqrt(s2);
    if (kind == ExternalKind::logarithmic) return {std::log(s), 1 / s2, -2 / (s2 * s2)};
    if (kind != ExternalKind::hernquist && kind != ExternalKind::nfw)
      return {-1 / s, 1 / (s * s2), -3 / (s * s2 * s2)};
    // A cusp pulls equally hard from every side, so at its very centre not at all.
    if (s == 0) return {-1 / scale, 0, 0};
    const double outer = s + scale;
    if (kind == ExternalKind::hernquist) {
      return {-1 / outer, 1 / (s * outer * outer), -(outer + 2 * s) / (s * s2 * outer * outer * outer)};
    }
    const double u = s / outer;
    const double depth = std::log1p(s / scale);
    // Near the centre the difference loses its digits, and its series does not.
    const double enclosed =
        u > 2e-3 ? depth - u : u * u * (0.5 + u * (1.0 / 3 + u * (0.25 + u * (0.2 + u / 6))));
    return {-depth / s, enclosed / (s * s2), (u * u - 3 * enclosed) / (s * s2 * s2)};
  }

  MOTE_HOST_DEVICE GravityAtBody at(Vec3d position, Vec3d velocity) const {
    const Vec3d r = position - center;
    double w2 = r.z * r.z;
    double lever = r.z;  // w dw/dz
    double lever_slope = 1;
    if (kind == ExternalKind::miyamoto_nagai) {
      const double height = std::sqrt(w2 + shape * shape);
      w2 = square(scale + height);
      lever *= 1 + scale / height;
      lever_slope += scale * shape * shape / (height * height * height);
    } else if (kind == ExternalKind::logarithmic) {
      lever_slope = 1 / (shape * shape);
      w2 *= lever_slope;
      lever *= lever_slope;
    }
    const double core = kind == ExternalKind::plummer || kind == ExternalKind::logarithmic ? scale : 0;
    const Profile here = profile(r.x * r.x + r.y * r.y + w2 + core * core);
    const Vec3d outward{r.x, r.y, lever};
    const Vec3d change = Vec3d{velocity.x, velocity.y, lever_slope * velocity.z} * here.pull +
                         outward * (here.slope * dot(outward, velocity));
    return {outward * (-strength * here.pull), change * -strength, strength * here.potential};
  }
};

MOTE_HOST_DEVICE GravityAtBody external_field(std::span<const ExternalPotential> potentials, Vec3d position,
                                              Vec3d velocity) {
  GravityAtBody sum;
  for (const ExternalPotential& potential : potentials) sum += potential.at(position, velocity);
  return sum;
}

}  // namespace mote
