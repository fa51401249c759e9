// SETTLE, SHAKE and RATTLE keep fixed distances within small clusters of atoms.
#pragma once

#include <array>

#include "kernels/math/vec3.hpp"

namespace mote {

/// A water is an oxygen and two hydrogens of equal mass.
struct Water {
  static constexpr int most_atoms = 3, most_constraints = 3;
  std::array<int32_t, most_atoms> tags;
  double oh, hh;

  bool operator==(const Water&) const = default;
  MOTE_HOST_DEVICE static constexpr int atoms() { return most_atoms; }
  MOTE_HOST_DEVICE static constexpr int constraints() { return most_constraints; }
  MOTE_HOST_DEVICE static constexpr int from(int constraint) { return constraint / 2; }
  MOTE_HOST_DEVICE static constexpr int to(int constraint) { return constraint == 0 ? 1 : 2; }
};

/// A SHAKE cluster is an atom and the hydrogens that are bonded to it. A free atom is a cluster with none.
struct ShakeCluster {
  static constexpr int most_atoms = 5, most_constraints = 4;
  std::array<int32_t, most_atoms> tags;
  int32_t arms;
  std::array<double, most_constraints> lengths;

  bool operator==(const ShakeCluster&) const = default;
  MOTE_HOST_DEVICE int atoms() const { return arms + 1; }
  MOTE_HOST_DEVICE int constraints() const { return arms; }
  MOTE_HOST_DEVICE static constexpr int from(int /*constraint*/) { return 0; }
  MOTE_HOST_DEVICE static constexpr int to(int constraint) { return constraint + 1; }
};

/// Holds a cluster at one instant. The constraint forces act along its bonds as they are then.
template <class Shape>
struct Rigid {
  using PerAtom = std::array<Vec3d, Shape::most_atoms>;
  using PerConstraint = std::array<double, Shape::most_constraints>;

  Shape shape;
  PerAtom at{};  ///< All in one image.
  std::array<double, Shape::most_atoms> inverse_mass{};

  template <class Visit>
  MOTE_HOST_DEVICE void for_each_atom(Visit visit) const {
    MOTE_UNROLL
    for (int atom = 0; atom < Shape::most_atoms; ++atom) {
      if (atom < shape.atoms()) visit(atom);
    }
  }
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_constraint(Visit visit) const {
    MOTE_UNROLL
    for (int constraint = 0; constraint < Shape::most_constraints; ++constraint) {
      if (constraint < shape.constraints()) visit(constraint);
    }
  }

  MOTE_HOST_DEVICE static Vec3d across(const PerAtom& values, int constraint) {
    return values[Shape::to(constraint)] - values[Shape::from(constraint)];
  }

  /// Pushes each constraint's ends apart, by its multiplier times its length over their masses.
  MOTE_HOST_DEVICE void push(PerAtom& values, const PerConstraint& multipliers) const {
    for_each_constraint([&](int constraint) {
      const int from = Shape::from(constraint);
      const int to = Shape::to(constraint);
      values[from] =
          scale_add(-multipliers[constraint] * inverse_mass[from], across(at, constraint), values[from]);
      values[to] = scale_add(multipliers[constraint] * inverse_mass[to], across(at, constraint), values[to]);
    });
  }

  /// Returns the multipliers for which push() adds `wanted` to across(values) . across(probe), for each
  /// constraint.
  MOTE_HOST_DEVICE PerConstraint solve(const PerAtom& probe, PerConstraint wanted) const {
    std::array<PerConstraint, Shape::most_constraints> matrix{};
    for_each_constraint([&](int row) {
      const auto sign = [&](int atom) {
        return atom == Shape::to(row) ? 1 : atom == Shape::from(row) ? -1 : 0;
      };
      for_each_constraint([&](int constraint) {
        double coupling = 0;
        if (sign(Shape::to(constraint)) != 0)
          coupling += sign(Shape::to(constraint)) * inverse_mass[Shape::to(constraint)];
        if (sign(Shape::from(constraint)) != 0)
          coupling -= sign(Shape::from(constraint)) * inverse_mass[Shape::from(constraint)];
        matrix[row][constraint] = coupling * dot(across(probe, row), across(at, constraint));
      });
    });
    // Gauss-Jordan elimination needs no pivoting here, since the matrix is near a positive definite one.
    for_each_constraint([&](int pivot) {
      const double inverse = 1 / matrix[pivot][pivot];
      wanted[pivot] *= inverse;
      for_each_constraint([&](int constraint) { matrix[pivot][constraint] *= inverse; });
      for_each_constraint([&](int row) {
        if (row == pivot) return;
        const double factor = -matrix[row][pivot];
        wanted[row] = std::fma(factor, wanted[pivot], wanted[row]);
        for_each_constraint([&](int constraint) {
          matrix[row][constraint] = std::fma(factor, matrix[pivot][constraint], matrix[row][constraint]);
        });
      });
    });
    return wanted;
  }

  /// RATTLE: takes out of velocities, or accelerations, what would change a constraint's length.
  MOTE_HOST_DEVICE void project(PerAtom& rates) const {
    PerConstraint wanted{};
    for_each_constraint([&](int constraint) {
      wanted[constraint] = -dot(across(at, constraint), across(rates, constraint));
    });
    push(rates, solve(at, wanted));
  }

  MOTE_HOST_DEVICE PerAtom allowed(PerAtom rates) const {
    project(rates);
    return rates;
  }

  /// Returns each constraint's force over its length. These forces keep the lengths under these
  /// accelerations, averaged over the velocities a half kick before and after `velocities`.
  MOTE_HOST_DEVICE PerConstraint reactions(const PerAtom& accelerations, const PerAtom& velocities,
                                           const PerAtom& half_kicks) const {
    PerConstraint wanted{};
    for_each_constraint([&](int constraint) {
      wanted[constraint] = -dot(across(at, constraint), across(accelerations, constraint)) -
                           norm2(across(velocities, constraint)) - norm2(across(half_kicks, constraint));
    });
    return solve(at, wanted);
  }
};

/// SHAKE restores the distances of atoms that have moved, by Newton's method. It returns false if it cannot.
MOTE_HOST_DEVICE bool restore(const Rigid<ShakeCluster>& shake_cluster, Rigid<ShakeCluster>::PerAtom& moved) {
  constexpr int most_rounds = 12;
  // One more iteration follows this test, and squares the error.
  constexpr double nearly_there = 1e-6;
  for (int round = 0; round < most_rounds; ++round) {
    Rigid<ShakeCluster>::PerConstraint wanted{};
    bool is_near = true;
    shake_cluster.for_each_constraint([&](int constraint) {
      const double length2 = square(shake_cluster.shape.lengths[constraint]);
      wanted[constraint] = (length2 - norm2(Rigid<ShakeCluster>::across(moved, constraint))) / 2;
      is_near &= std::abs(wanted[constraint]) < nearly_there * length2;
    });
    shake_cluster.push(moved, shake_cluster.solve(moved, wanted));
    if (is_near) return true;
  }
  return false;
}

/// SETTLE (Miyamoto & Kollman 1992) does so in closed form. In axes whose z is normal to the old triangle,
/// the heights fix two rotations of the rigid one, and the angular momentum about z fixes the third.
MOTE_HOST_DEVICE bool restore(const Rigid<Water>& water, Rigid<Water>::PerAtom& moved) {
  const double hydrogen_share = water.inverse_mass[0] / (water.inverse_mass[1] + 2 * water.inverse_mass[0]);
  const double half_base = water.shape.hh / 2;
  const double height = std::sqrt(square(water.shape.oh) - square(half_base));
  const double above = 2 * hydrogen_share * height;
  const Vec3d to_center = (moved[1] - moved[0] + (moved[2] - moved[0])) * hydrogen_share;
  const Vec3d center = moved[0] + to_center;

  const auto unit = [](Vec3d v) { return v * reciprocal_sqrt(norm2(v)); };
  const Vec3d z = unit(cross(water.at[1] - water.at[0], water.at[2] - water.at[0]));
  const Vec3d x = unit(cross(z, to_center));
  const Vec3d y = cross(z, x);
  const auto local = [&](Vec3d v) { return Vec3d{dot(x, v), dot(y, v), dot(z, v)}; };
  const Vec3d old_left = local(water.at[1] - water.at[0]);
  const Vec3d old_right = local(water.at[2] - water.at[0]);
  const Vec3d new_left = local(moved[1] - center);
  const Vec3d new_right = local(moved[2] - center);

  const double sin_pitch = -dot(z, to_center) / above;
  const double cos_pitch = std::sqrt(1 - square(sin_pitch));
  const double sin_roll = (new_left.z - new_right.z) / (water.shape.hh * cos_pitch);
  const double half_span = half_base * std::sqrt(1 - square(sin_roll));
  const double base = (above - height) * cos_pitch;
  const double skew = half_base * sin_roll * sin_pitch;
  const Vec3d left{-half_span, base - skew, new_left.z};
  const Vec3d right{half_span, base + skew, new_right.z};

  const auto turning = [](Vec3d a, Vec3d b) { return a.x * b.y - a.y * b.x; };
  const double by_sine =
      old_left.x * left.x + old_left.y * left.y + old_right.x * right.x + old_right.y * right.y;
  const double by_cosine = turning(old_left, left) + turning(old_right, right);
  const double wanted = turning(old_left, new_left) + turning(old_right, new_right);
  const double size2 = square(by_sine) + square(by_cosine);
  const double sine = (by_sine * wanted - by_cosine * std::sqrt(size2 - square(wanted))) / size2;
  const double cosine = std::sqrt(1 - square(sine));
  const auto global = [&](Vec3d v) {
    return center + scale_add(v.x * cosine - v.y * sine, x, scale_add(v.x * sine + v.y * cosine, y, z * v.z));
  };
  moved = {global({0, above * cos_pitch, above * sin_pitch}), global(left), global(right)};
  // The square root of any negative number above has made the cosine NaN.
  return !std::isnan(cosine);
}

}  // namespace mote
