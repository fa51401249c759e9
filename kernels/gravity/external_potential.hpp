#pragma once

#include <span>

#include "kernels/gravity/time_flow.hpp"
#include "kernels/math/dual.hpp"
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

enum class ExternalKind { point_mass, plummer, hernquist, nfw, miyamoto_nagai, logarithmic, bar, milky_way };

/// Each potential but the bar is a function of one length s, with s^2 = x^2 + y^2 + w(z)^2 + core^2.
struct ExternalPotential {
  ExternalKind kind = ExternalKind::point_mass;
  Vec3d center;
  double strength = 0;  ///< G M, or the logarithmic potential's speed squared.
  double scale = 0;     ///< The scale radius, or Miyamoto and Nagai's a.
  double shape = 1;     ///< Their b, or the logarithmic potential's q.
  double half_length = 0;
  double angle = 0, spin = 0;  ///< The bar's angle from the x axis at time zero, and its rate.
  Vec3d drift;                 ///< The centre moves at this velocity,
  double revolution = 0;       ///< and circles the z axis at this angular rate.
  TimeFlow flow;               ///< Times and velocities are by this clock.

  struct Place {
    Vec3d center, velocity;
  };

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

  /// Whether it stands for matter that is spread out and does not rotate.
  MOTE_HOST_DEVICE bool is_spheroid() const {
    return kind != ExternalKind::point_mass && kind != ExternalKind::miyamoto_nagai &&
           kind != ExternalKind::bar;
  }

  MOTE_HOST_DEVICE Place place_at(double time) const {
    const double physical = flow.physical(time);
    const Vec3d circling =
        revolution == 0 ? center : turned(center, on_unit_circle(revolution * physical / half_turn));
    return {scale_add(physical, drift, circling), (drift + about_z(circling) * revolution) * flow.direction};
  }

  MOTE_HOST_DEVICE GravityAtBody at(Vec3d position, Vec3d velocity, double time) const {
    const Place place = place_at(time);
    const Vec3d r = position - place.center;
    if (kind != ExternalKind::bar) return at_rest(r, velocity - place.velocity);
    const Vec3d axis = on_unit_circle((angle + spin * flow.physical(time)) / half_turn);
    const Vec3d back{axis.x, -axis.y, 0};
    const double rate = spin * flow.direction;
    const GravityAtBody own =
        of_bar(turned(r, back), turned(velocity - place.velocity - about_z(r) * rate, back));
    return {turned(own.acceleration, axis), turned(own.jerk + about_z(own.acceleration) * rate, axis),
            own.potential};
  }

  /// Returns 4 pi G times a spheroid's density.
  MOTE_HOST_DEVICE double laplacian(Vec3d r) const {
    return -at_rest(r, {1, 0, 0}).jerk.x - at_rest(r, {0, 1, 0}).jerk.y - at_rest(r, {0, 0, 1}).jerk.z;
  }

  MOTE_HOST_DEVICE static Vec3d about_z(Vec3d r) { return {-r.y, r.x, 0}; }
  /// Turns a vector about z, by the angle that takes the x axis to `axis`.
  MOTE_HOST_DEVICE static Vec3d turned(Vec3d r, Vec3d axis) {
    return {axis.x * r.x - axis.y * r.y, axis.y * r.x + axis.x * r.y, r.z};
  }

  /// The bar of Long & Murali (1992) is Miyamoto and Nagai's disc, spread evenly along part of the x axis.
  MOTE_HOST_DEVICE GravityAtBody of_bar(Vec3d r, Vec3d velocity) const {
    const double side = r.x < 0 ? -1 : 1;
    const Dual x{side * r.x, side * velocity.x};
    const Dual y{r.y, velocity.y};
    const Dual z{r.z, velocity.z};
    const Dual height = square_root(z * z + Dual{shape * shape});
    const Dual w2 = y * y + square(Dual{scale} + height);
    const Dual far = x + Dual{half_length};
    const Dual near = x - Dual{half_length};
    const Dual to_far = square_root(far * far + w2);
    const Dual to_near = square_root(near * near + w2);
    const Dual twice = x * Dual{-2 * strength} / (to_far * to_near);
    const Dual along = twice / (to_far + to_near) * Dual{side};
    // Beyond the ends, the plain form is a difference of nearly equal terms.
    const Dual across = near.value > 0
                            ? twice / (far * to_near + near * to_far)
                            : (near / to_near - far / to_far) * Dual{strength / (2 * half_length)} / w2;
    const Dual sideways = across * y;
    const Dual upward = across * z * (Dual{1} + Dual{scale} / height);
    const double nearer =
        near.value > 0 ? near.value + to_near.value : w2.value / (to_near.value - near.value);
    const double growth = 2 * half_length * (1 + 2 * x.value / (to_far.value + to_near.value));
    return {{along.value, sideways.value, upward.value},
            {along.slope, sideways.slope, upward.slope},
            -strength / (2 * half_length) * std::log1p(growth / nearer)};
  }

  MOTE_HOST_DEVICE GravityAtBody at_rest(Vec3d r, Vec3d velocity) const {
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
                                              Vec3d velocity, double time) {
  GravityAtBody sum;
  for (const ExternalPotential& potential : potentials) sum += potential.at(position, velocity, time);
  return sum;
}

}  // namespace mote
