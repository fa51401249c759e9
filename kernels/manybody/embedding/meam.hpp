// The modified embedded-atom method (Baskes 1992; Lee & Baskes 2000), as LAMMPS defines it. A centre's energy
// is F(rho0 G(Gamma) / background) plus half of each pair's, where every neighbour counts times its
// screening. Gamma comes from the squares of the partial densities, which are sums over the harmonics of
// degrees 1 to 3.
#pragma once

#include "kernels/forces/cubic_table.hpp"
#include "kernels/manybody/centers.hpp"
#include "kernels/math/harmonics.hpp"
#include "kernels/math/value_and_slope.hpp"

namespace mote {

/// Rises smoothly from 0 to 1 as x does.
template <class Real>
MOTE_HOST_DEVICE ValueAndSlope<Real> meam_switch(Real x) {
  if (x >= 1) return {1, 0};
  if (x <= 0) return {};
  const Real left = 1 - x;
  // This is 1 - left^4, with no cancellation.
  const Real root = x * (1 + left) * (1 + left * left);
  return {root * root, 8 * root * left * left * left};
}

/// These are the forms of G(Gamma).
enum class MeamForm { root, exponential, logistic, signed_root };

/// These say how the weights t of an alloy's partial densities are averaged, in the order of `ialloy`.
enum class MeamMixing { by_density, by_squares, none };

template <class Real>
struct MeamElement {
  Real density = 0, per_distance = 0;
  std::array<Real, 4> decays{};
  std::array<Real, 3> weights{};
  Real embedding = 0;  ///< A times the cohesive energy.
  Real per_background = 0, smoothing = 0;
  MeamForm form = MeamForm::root;
  bool is_linear_below_zero = false;

  MOTE_HOST_DEVICE ValueAndSlope<Real> partial_density(int l, Real r) const {
    const Real value = density * std::exp(-decays[l] * (r * per_distance - 1));
    return {value, -decays[l] * per_distance * value};
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> angular_factor(Real gamma) const {
    if (form == MeamForm::exponential) return {std::exp(gamma / 2), std::exp(gamma / 2) / 2};
    if (form == MeamForm::logistic) {
      const Real value = 2 / (1 + std::exp(-gamma));
      return {value, value * (2 - value) / 2};
    }
    if (const Real turn = -smoothing / (smoothing + 1); form == MeamForm::root && gamma < turn) {
      const Real value = std::sqrt(std::pow(turn / gamma, smoothing) / (smoothing + 1));
      return {value, -smoothing * value / (2 * gamma)};
    }
    const Real root = std::sqrt(std::abs(1 + gamma));
    return {gamma < -1 ? -root : root, 1 / (2 * root)};
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> embedding_at(Real rho) const {
    if (rho > 0) return {embedding * rho * std::log(rho), embedding * (1 + std::log(rho))};
    return is_linear_below_zero ? ValueAndSlope<Real>{-embedding * rho, -embedding} : ValueAndSlope<Real>{};
  }
};

/// A third atom lies on an ellipse whose short axis is the pair. It screens the pair by the square of the
/// ratio of that ellipse's axes: wholly below `least`, and not at all from one width above that.
template <class Real>
struct MeamScreen {
  Real least = 0, per_width = 0;

  MOTE_HOST_DEVICE ValueAndSlope<Real> operator()(Real ellipse) const {
    const ValueAndSlope<Real> own = meam_switch((ellipse - least) * per_width);
    return {own.value, own.slope * per_width};
  }
};

template <class Real>
struct DifferentiateMeam {
  using Y = Harmonics<Real, 3>;

  CenterGradients<Real> centers;
  Real* screenings;  ///< Laid out as the lists are.
  const MeamElement<Real>* elements;
  const MeamScreen<Real>* screens;  ///< For each centre, neighbour and third atom.
  const Cubic<Real>* pairs;
  TableAxis<Real> distances;
  int32_t interacting;  ///< A later element is left out.
  Real cutoff, per_taper, widest_ellipse;
  MeamMixing mixing;

  /// Holds a centre's sums over its neighbours, or the slopes of its energy in those.
  struct Sums {
    Real density = 0;
    typename Y::Values moments{};
    std::array<Real, 3> weighted{}, weighted_squares{};
  };

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t element = centers.near.element_of(i);
    Sums sums;
    Real energy = 0;
    centers.near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      centers.at(i, slot) = {};
      const bool counts = std::max(element, neighbor.element) < interacting && !(neighbor.r >= cutoff);
      const Real screening = counts ? screening_of(i, slot, neighbor) : 0;
      screenings[centers.near.place(i, slot)] = screening;
      if (screening == 0) return;
      const Real share = screening * taper(neighbor.r).value;
      energy += share * pair_energy(element, neighbor).value / 2;
      add_densities(sums, neighbor, share);
    });
    const Sums slopes = embed(elements[element], sums, energy);
    centers.energies[i] = energy;
    // Each thread skips its own screened neighbours, so that a warp works on the others together.
    for (int32_t slot = 0, count = centers.near.counts[i];; ++slot) {
      while (slot < count && screenings[centers.near.place(i, slot)] == 0) ++slot;
      if (slot == count) return;
      differentiate(i, slot, centers.near.at(i, slot), screenings[centers.near.place(i, slot)], slopes);
    }
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> taper(Real r) const {
    const ValueAndSlope<Real> own = meam_switch((cutoff - r) * per_taper);
    return {own.value, -own.slope * per_taper};
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> pair_energy(int32_t element, const Neighbor<Real>& neighbor) const {
    const TablePlace<Real> place = distances.locate(neighbor.r);
    const Cubic<Real> cubic =
        pairs[(element * interacting + neighbor.element) * distances.intervals + place.interval];
    return {cubic.value(place.share), cubic.slope(place.share) * distances.per_step};
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> partial_density(int l, const Neighbor<Real>& neighbor) const {
    const MeamElement<Real>& from = elements[neighbor.element];
    const Real weight = l > 0 && mixing == MeamMixing::by_squares ? from.weights[l - 1] : 1;
    return from.partial_density(l, neighbor.r) * ValueAndSlope<Real>{weight, 0};
  }

  /// Calls visit(slot, third atom, ellipse, screening) for each atom between the pair's ends, while that
  /// returns true.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_screen(int32_t i, int32_t own_slot, const Neighbor<Real>& neighbor,
                                        const Visit& visit) const {
    const MeamScreen<Real>* const row =
        screens + (centers.near.element_of(i) * interacting + neighbor.element) * interacting;
    const Real r2 = norm2(neighbor.offset);
    // The waits for these loads would set the pace, so several are under way at once.
    constexpr int together = 8;
    for (int32_t first = 0, count = centers.near.counts[i]; first < count; first += together) {
      uint32_t inside = 0;
      MOTE_UNROLL
      for (int k = 0; k < together; ++k) {
        const Vec3<Real> third = centers.near.at(i, std::min(first + k, count - 1)).offset;
        const Real along = dot(neighbor.offset, third);
        const bool is_inside =
            std::fma(r2, norm2(third), -along * along) < widest_ellipse * along * (r2 - along);
        inside |= is_inside && first + k < count && first + k != own_slot ? 1U << k : 0;
      }
      for (; inside != 0; inside &= inside - 1) {
        const int32_t slot = first + 63 - leading_zeros(inside & (0 - inside));
        const Neighbor<Real> third = centers.near.at(i, slot);
        const Real along = dot(neighbor.offset, third.offset);
        if (third.element >= interacting || along <= 0 || along >= r2) continue;
        const Real ellipse = std::fma(r2, norm2(third.offset), -along * along) / (along * (r2 - along));
        if (!visit(slot, third.offset, ellipse, row[third.element](ellipse))) return;
      }
    }
  }

  MOTE_HOST_DEVICE Real screening_of(int32_t i, int32_t slot, const Neighbor<Real>& neighbor) const {
    Real product = 1;
    for_each_screen(i, slot, neighbor,
                    [&](int32_t /*slot*/, Vec3<Real> /*third*/, Real /*ellipse*/, ValueAndSlope<Real> own) {
                      product *= own.value;
                      return product != 0;
                    });
    return product;
  }

  MOTE_HOST_DEVICE void add_densities(Sums& sums, const Neighbor<Real>& neighbor, Real share) const {
    std::array<Real, 4> densities;
    MOTE_UNROLL
    for (int l = 0; l < 4; ++l) densities[l] = share * partial_density(l, neighbor).value;
    sums.density += densities[0];
    MOTE_UNROLL
    for (int l = 0; l < 3; ++l) {
      const Real weight = elements[neighbor.element].weights[l];
      sums.weighted[l] += weight * densities[0];
      sums.weighted_squares[l] += weight * weight * densities[0];
    }
    const typename Y::Values harmonics = Y(neighbor.unit()).values();
    Y::for_each([&](int l, int /*m*/, int k) { sums.moments[k] += densities[l] * harmonics[k]; });
  }

  /// Adds the embedding energy, and returns its slopes.
  MOTE_HOST_DEVICE Sums embed(const MeamElement<Real>& own, const Sums& sums, Real& energy) const {
    Sums slopes;
    if (sums.density < static_cast<Real>(1e-25)) return slopes;
    // The squares of the partial densities over rho0's, which keeps them within a float's range.
    std::array<Real, 3> squares{};
    Y::for_each([&](int l, int m, int k) {
      const Real moment = sums.moments[k] / sums.density;
      slopes.moments[k] = (l == 1 ? 1 : Real{2} / (l == 2 ? 3 : 5)) * Y::legendre_weight(l, m) * moment;
      squares[l - 1] += slopes.moments[k] * moment;
    });
    std::array<Real, 3> weights;
    std::array<Real, 3> per_total;
    Real gamma = 0;
    MOTE_UNROLL
    for (int l = 0; l < 3; ++l) {
      const Real total = mixing == MeamMixing::by_squares ? sums.weighted_squares[l] : sums.density;
      per_total[l] = mixing != MeamMixing::none && total > 0 ? 1 / total : 0;
      weights[l] = mixing == MeamMixing::none ? own.weights[l] : sums.weighted[l] * per_total[l];
      gamma += weights[l] * squares[l];
    }
    const ValueAndSlope<Real> factor = own.angular_factor(gamma);
    const ValueAndSlope<Real> embedding = own.embedding_at(sums.density * factor.value * own.per_background);
    energy += embedding.value;

    // This is the slope in Gamma, over rho0.
    const Real by_gamma = embedding.slope * own.per_background * factor.slope;
    slopes.density = embedding.slope * own.per_background * factor.value -
                     by_gamma * gamma * (mixing == MeamMixing::by_density ? 3 : 2);
    MOTE_UNROLL
    for (int l = 0; l < 3; ++l) {
      slopes.weighted[l] = by_gamma * squares[l] * (sums.density * per_total[l]);
      if (mixing == MeamMixing::by_squares) slopes.weighted_squares[l] = -slopes.weighted[l] * weights[l];
    }
    Y::for_each([&](int l, int /*m*/, int k) { slopes.moments[k] *= 2 * by_gamma * weights[l - 1]; });
    return slopes;
  }

  MOTE_HOST_DEVICE void differentiate(int32_t i, int32_t slot, const Neighbor<Real>& neighbor, Real screening,
                                      const Sums& slopes) const {
    // This is what the energy would gain from the neighbour if nothing screened it.
    ValueAndSlope<Real> gain;
    gain.add(Real{0.5}, pair_energy(centers.near.element_of(i), neighbor));
    Real by_density = slopes.density;
    std::array<ValueAndSlope<Real>, 3> densities;
    MOTE_UNROLL
    for (int l = 0; l < 3; ++l) {
      const Real weight = elements[neighbor.element].weights[l];
      by_density += weight * (slopes.weighted[l] + weight * slopes.weighted_squares[l]);
      densities[l] = partial_density(l + 1, neighbor);
    }
    gain.add(by_density, partial_density(0, neighbor));
    const Y harmonics(neighbor.unit());
    const typename Y::Values values = harmonics.values();
    const ValueAndSlope<Real> ending = taper(neighbor.r);
    typename Y::Values weights;
    Y::for_each([&](int l, int /*m*/, int k) {
      gain.add(slopes.moments[k] * values[k], densities[l - 1]);
      weights[k] = slopes.moments[k] * densities[l - 1].value * ending.value;
    });
    gain = gain * ending;
    Vec3<Real> gradient = harmonics.gradient(weights, gain.slope, neighbor.per_r) * screening;

    const Vec3<Real> pair = neighbor.offset;
    const auto add_screen = [&](int32_t other, Vec3<Real> third, Real ellipse, ValueAndSlope<Real> own) {
      if (own.slope == 0) return true;
      const Real along = dot(pair, third);
      const Real r2 = norm2(pair);
      const Real scale = gain.value * (screening / own.value) * own.slope / (along * (r2 - along));
      const Real by_along = -2 * along - ellipse * (r2 - 2 * along);
      gradient += (pair * (2 * (norm2(third) - ellipse * along)) + third * by_along) * scale;
      centers.at(i, other) += (third * (2 * r2) + pair * by_along) * scale;
      return true;
    };
    if (screening < 1) for_each_screen(i, slot, neighbor, add_screen);
    centers.at(i, slot) += gradient;
  }
};

}  // namespace mote
