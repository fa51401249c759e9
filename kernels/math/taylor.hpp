// Cartesian Taylor expansions of 1 / sqrt(r^2 + eps^2), after Dehnen (2002). Unlike spherical harmonics, they
// hold for Plummer softening too, which is never quite Newtonian.
//
// With w a source's offset from its cell's centre of mass and u a target's, each in its cell's own unit of
// length, the moments are M_m = sum mass (-w)^m / m! and minus the potential (the depth) is sum L_n u^n / n!.
// The units keep every coefficient near the first in size, so floats never overflow.
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote::taylor {

/// This is the local expansion's order. Moments of this order add nothing to a force, so they stop one short.
constexpr int order = 5;

/// Terms are numbered by order, so those up to any order come first.
constexpr int terms_up_to(int degree) { return (degree + 1) * (degree + 2) * (degree + 3) / 6; }

struct Powers {
  int x, y, z;

  constexpr int degree() const { return x + y + z; }
  constexpr int along(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr int index() const { return terms_up_to(degree() - 1) + (y + z) * (y + z + 1) / 2 + z; }
  constexpr Powers plus(int axis, int more) const {
    return {x + (axis == 0 ? more : 0), y + (axis == 1 ? more : 0), z + (axis == 2 ? more : 0)};
  }
  constexpr Powers operator+(Powers other) const { return {x + other.x, y + other.y, z + other.z}; }
  /// Returns the axis with the smallest power above zero, along which a recurrence is cheapest.
  constexpr int shortest_axis() const {
    int best = x > 0 ? 0 : y > 0 ? 1 : 2;
    for (int axis = 1; axis < 3; ++axis) best = along(axis) > 0 && along(axis) < along(best) ? axis : best;
    return best;
  }
};

constexpr Powers powers_of(int index) {
  int degree = 0;
  while (terms_up_to(degree) <= index) ++degree;
  int z = index - terms_up_to(degree - 1);
  int sideways = 0;
  while (z > sideways) z -= ++sideways;
  return {degree - sideways, sideways - z, z};
}

template <int First, class Body, int... Offsets>
MOTE_HOST_DEVICE void unroll_over(const Body& body, std::integer_sequence<int, Offsets...> /*offsets*/) {
  (body(std::integral_constant<int, First + Offsets>{}), ...);
}

/// Runs a loop whose index is a compile-time constant, so that every coefficient can stay in a register.
template <int First, int End, class Body>
MOTE_HOST_DEVICE void unroll(const Body& body) {
  unroll_over<First>(body, std::make_integer_sequence<int, (End > First ? End - First : 0)>{});
}

template <class Real, int Degree>
struct alignas(16) Series {
  static constexpr int terms = terms_up_to(Degree);
  Real of[terms] = {};

  MOTE_HOST_DEVICE void operator+=(const Series& other) {
    unroll<0, terms>([&](auto term) { of[term] += other.of[term]; });
  }

  /// Multiplies each term of degree n by factor^n, which changes the unit of length.
  MOTE_HOST_DEVICE void rescale(Real factor) {
    Real power = 1;
    unroll<1, Degree + 1>([&](auto degree) {
      power *= factor;
      constexpr int d = decltype(degree)::value;
      unroll<terms_up_to(d - 1), terms_up_to(d)>([&](auto term) { of[term] *= power; });
    });
  }
};

template <class Real>
using Moments = Series<Real, order - 1>;
template <class Real>
using Local = Series<Real, order>;
/// A field holds minus the potential, then the acceleration.
template <class Real>
using Field = Series<Real, 1>;

/// Returns first * u^n / n! for each multi-index n.
template <int Degree, class Real>
MOTE_HOST_DEVICE Series<Real, Degree> monomials(Real first, Vec3<Real> u) {
  Series<Real, Degree> values;
  values.of[0] = first;
  unroll<1, terms_up_to(Degree)>([&](auto term) {
    constexpr Powers n = powers_of(decltype(term)::value);
    constexpr int axis = n.shortest_axis();
    constexpr int lower = n.plus(axis, -1).index();
    constexpr Real divisor = Real(1) / n.along(axis);
    values.of[term] = values.of[lower] * (u[axis] * divisor);
  });
  return values;
}

/// Moves moments (M2M) or a local expansion (L2L) to a centre at `step` from the present one. Along one axis
/// at a time, this is Horner's rule in place.
template <bool IsLocal, class Real, int Degree>
MOTE_HOST_DEVICE void shift(Series<Real, Degree>& series, Vec3<Real> step) {
  constexpr int terms = terms_up_to(Degree);
  unroll<0, 3 * terms>([&](auto turn) {
    constexpr int axis = decltype(turn)::value / terms;
    constexpr int term = IsLocal ? decltype(turn)::value % terms : terms - 1 - decltype(turn)::value % terms;
    constexpr int reach = IsLocal ? Degree - powers_of(term).degree() : powers_of(term).along(axis);
    Real sum = 0;
    unroll<0, reach>([&](auto done) {
      constexpr int apart = reach - decltype(done)::value;
      constexpr int other = powers_of(term).plus(axis, IsLocal ? apart : -apart).index();
      constexpr Real divisor = Real(1) / apart;
      sum = (apart == reach ? series.of[other] : series.of[other] + sum) * (step[axis] * divisor);
    });
    if constexpr (reach > 0) series.of[term] += sum;
  });
}

/// Returns the derivatives of 1 / r at a softened distance of one (McMurchie & Davidson 1978).
template <class Real>
MOTE_HOST_DEVICE Local<Real> derivatives(Vec3<Real> direction) {
  Local<Real> values;
  unroll<0, order + 1>([&](auto sweep) {
    constexpr int degree = decltype(sweep)::value;
    unroll<1, terms_up_to(degree)>([&](auto turn) {
      constexpr int term = terms_up_to(degree) - decltype(turn)::value;
      constexpr int axis = powers_of(term).shortest_axis();
      constexpr int power = powers_of(term).along(axis);
      constexpr int one_lower = powers_of(term).plus(axis, -1).index();
      if constexpr (power > 1) {
        constexpr int two_lower = powers_of(term).plus(axis, -2).index();
        values.of[term] =
            std::fma(direction[axis], values.of[one_lower], Real(power - 1) * values.of[two_lower]);
      } else {
        values.of[term] = direction[axis] * values.of[one_lower];
      }
    });
    Real seed = 1;
    for (int k = 0; k < order - degree; ++k) seed *= Real(-1 - 2 * k);
    values.of[0] = seed;
  });
  return values;
}

/// Adds a source's field to an expansion about a point that lies `apart` from the source's centre.
template <class Real, int Degree>
MOTE_HOST_DEVICE void add_source(Series<Real, Degree>& local, Real local_unit, const Moments<Real>& moments,
                                 Real source_unit, Vec3<Real> apart, Real softening2) {
  const Real inverse = reciprocal_sqrt(dot_plus(apart, apart, softening2));
  const Local<Real> slopes = derivatives(apart * inverse);
  Real source_scale = inverse;
  unroll<0, order>([&](auto source_degree) {
    constexpr int q = decltype(source_degree)::value;
    // There is no dipole about a centre of mass.
    constexpr int highest = q == 1 ? -1 : order - q < Degree ? order - q : Degree;
    Real scale = source_scale;
    source_scale *= source_unit * inverse;
    unroll<0, terms_up_to(highest)>([&](auto term) {
      constexpr int n = decltype(term)::value;
      constexpr int first = terms_up_to(q - 1);
      if constexpr (n > 0 && n == terms_up_to(powers_of(n).degree() - 1)) scale *= local_unit * inverse;
      constexpr int first_slope = (powers_of(n) + powers_of(first)).index();
      Real sum = q == 0 ? slopes.of[n] : moments.of[first] * slopes.of[first_slope];
      unroll<first + 1, terms_up_to(q)>([&](auto m) {
        constexpr int slope = (powers_of(n) + powers_of(decltype(m)::value)).index();
        sum = std::fma(moments.of[m], slopes.of[slope], sum);
      });
      local.of[n] = std::fma(q == 0 ? scale * moments.of[0] : scale, sum, local.of[n]);
    });
  });
}

/// Evaluates a local expansion (L2P) at `u`, which is in the expansion's unit of length.
template <class Real>
MOTE_HOST_DEVICE Field<Real> evaluate(const Local<Real>& local, Vec3<Real> u) {
  const Local<Real> powers = monomials<order>(Real(1), u);
  Field<Real> field;
  unroll<0, 4>([&](auto component) {
    constexpr int c = decltype(component)::value;
    constexpr int terms = terms_up_to(c == 0 ? order : order - 1);
    unroll<0, terms>([&](auto turn) {
      constexpr int term = terms - 1 - decltype(turn)::value;
      constexpr int coefficient = (powers_of(term) + powers_of(c)).index();
      field.of[c] = std::fma(local.of[coefficient], powers.of[term], field.of[c]);
    });
  });
  return field;
}

}  // namespace mote::taylor
