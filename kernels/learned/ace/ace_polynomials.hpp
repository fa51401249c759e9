#pragma once

#include "kernels/learned/ace/ace_centers.hpp"

namespace mote {

/// Walks the tree once for the densities, and again for the energy's slope in each moment.
template <class Real, int Densities>
struct EvaluateAce {
  struct alignas(16) Coefficients {
    std::array<double, Densities> of;
  };

  AceCenters<Real> ace;
  const AceNode* nodes;
  int32_t roots;
  const Coefficients* coefficients;  ///< For each node and element of centre.
  const AceEmbedding* embeddings;
  bool switches_by_distance;  ///< The nearest neighbour decides how much of the energy is the core's.

  struct Walk {
    const AceNode* node;
    const Coefficients* coefficients;
    int32_t elements;
    const Complex* moments;
    Complex* slopes;
    std::array<double, Densities> densities{};  ///< The second walk has the energy's slope in each.

    MOTE_HOST_DEVICE AceNode next(Coefficients& own, Complex& moment) {
      const AceNode present = *node++;
      own = *coefficients;
      coefficients += elements;
      moment = moments[present.place()];
      if (present.is_conjugate()) moment.imaginary = -moment.imaginary;
      return present;
    }

    template <int Rank>
    MOTE_HOST_DEVICE void sum_densities(int32_t siblings, Complex before) {
      MOTE_ROLLED
      for (; siblings > 0; --siblings) {
        Coefficients own;
        Complex moment;
        const int32_t children = next(own, moment).children;
        const Complex product = before * moment;
        repeat<Densities, true>(
            [&](int p) { densities[p] = std::fma(own.of[p], product.real, densities[p]); });
        if constexpr (Rank < ace_most_rank) sum_densities<Rank + 1>(children, product);
      }
    }

    /// Returns the polynomial that `before` multiplies.
    template <int Rank>
    MOTE_HOST_DEVICE Complex add_slopes(int32_t siblings, Complex before) {
      Complex sum;
      MOTE_ROLLED
      for (; siblings > 0; --siblings) {
        Coefficients own;
        Complex moment;
        const AceNode present = next(own, moment);
        Complex after;
        if constexpr (Rank < ace_most_rank) after = add_slopes<Rank + 1>(present.children, before * moment);
        repeat<Densities, true>([&](int p) { after.real = std::fma(own.of[p], densities[p], after.real); });
        const Complex slope = before * after;
        slopes[present.place()] +=
            Complex{slope.real, present.is_conjugate() ? slope.imaginary : -slope.imaginary};
        sum += moment * after;
      }
      return sum;
    }
  };

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    const int32_t i = ace.first + index;
    const int32_t element = ace.centers.near.element_of(i);
    const size_t place = place_in_rows(index, 0, ace.rows);
    Walk first{nodes, coefficients + element, ace.centers.near.elements, ace.moments + place,
               ace.slopes + place};
    Walk second = first;
    first.template sum_densities<1>(roots, {1, 0});
    ace.centers.clear(i);
    ace.centers.energies[i] =
        static_cast<Real>(embed(i, embeddings[element], first.densities, second.densities));
    second.template add_slopes<1>(roots, {1, 0});
  }

  /// Returns the centre's energy, and sets its slope in each density.
  MOTE_HOST_DEVICE double embed(int32_t i, const AceEmbedding& own,
                                const std::array<double, Densities>& densities,
                                std::array<double, Densities>& slopes) const {
    double embedded = 0;
    repeat<Densities, true>([&](int p) {
      if (p == 0 || p > own.densities) return;
      const ValueAndSlope<double> root = own.root(std::abs(densities[p]), own.powers[p]);
      embedded += own.weights[p] * (densities[p] < 0 ? -root.value : root.value);
      slopes[p] = own.weights[p] * root.slope;
    });
    const double core = densities[0];
    const Closest closest = closest_to(i);
    ValueAndSlope<double> kept = ace_switch(core, own.core_end, own.core_width);
    double of_core = 1;
    if (switches_by_distance) {
      of_core = closest.share.value;
      kept = {1 - of_core, 0};
      if (closest.share.slope != 0) {
        ace.centers.at(i, closest.slot) =
            ace.centers.near.at(i, closest.slot).unit() *
            static_cast<Real>(closest.share.slope * (core - embedded) * own.energy_unit);
      }
    }
    repeat<Densities, true>([&](int p) { slopes[p] *= kept.value * own.energy_unit; });
    slopes[0] = (of_core + embedded * kept.slope) * own.energy_unit;
    if (closest.coincides) return not_a_number<double>();
    return (own.offset + embedded * kept.value + core * of_core) * own.energy_unit;
  }

  /// Describes the neighbour that is deepest in the core.
  struct Closest {
    int32_t slot = 0;
    ValueAndSlope<double> share;
    bool coincides = false;  ///< The tables cannot follow the core's repulsion so far in.
  };

  MOTE_HOST_DEVICE Closest closest_to(int32_t i) const {
    Closest closest;
    double least = std::numeric_limits<double>::infinity();
    ace.centers.near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      const AceBond& bond = ace.bond(i, neighbor.element);
      const auto r = static_cast<double>(neighbor.r);
      if (r >= bond.cutoff || bond.cutoff == 0) return;
      closest.coincides |= !(r > 0.05);
      if (const double depth = r - bond.core_end + bond.core_width; switches_by_distance && depth < least) {
        least = depth;
        closest.slot = slot;
        closest.share = ace_switch(r, bond.core_end, bond.core_width);
      }
    });
    return closest;
  }
};

}  // namespace mote
