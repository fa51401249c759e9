// The atomic cluster expansion (Drautz, Phys. Rev. B 99, 014104, 2019). A centre's *moments* A are sums of a
// radial function times a complex harmonic. Its densities are polynomials in those, and its energy is a
// function of the densities.
//
// The host turns the radial functions into tables, and folds the functions of rank 1 and the core's repulsion
// into more of them. It stores the polynomials as one tree, in which products share their first factors.
//
// A fitted model's terms cancel to many digits, so all but the offsets and the results are in double.
#pragma once

#include "kernels/forces/cubic_table.hpp"
#include "kernels/learned/moments.hpp"
#include "kernels/manybody/centers.hpp"
#include "kernels/math/harmonics.hpp"
#include "kernels/math/value_and_slope.hpp"

namespace mote {

constexpr int ace_most_degree = 8, ace_most_rank = 8;
/// The core's repulsion comes first among a centre's densities, so a model may have one fewer.
constexpr int ace_most_densities = 12;
/// A pass over the neighbours takes this many radial functions.
constexpr int ace_group = 5;

/// Falls smoothly from 1 to 0 over the `width` before `end`.
MOTE_HOST_DEVICE ValueAndSlope<double> ace_switch(double x, double end, double width) {
  if (x >= end || x <= end - width) return {x >= end ? 0.0 : 1.0, 0};
  const double t = (x - end + width) / width;
  return {1 - t * t * t * (10 - t * (15 - 6 * t)), -30 * square(t * (1 - t)) / width};
}

struct alignas(16) Complex {
  double real = 0, imaginary = 0;

  MOTE_HOST_DEVICE Complex operator*(Complex b) const {
    return {std::fma(real, b.real, -imaginary * b.imaginary),
            std::fma(real, b.imaginary, imaginary * b.real)};
  }
  MOTE_HOST_DEVICE void operator+=(Complex b) { *this = {real + b.real, imaginary + b.imaginary}; }
};

/// Names some radial functions of one degree, for the neighbours of one element. Each has a row of moments
/// for each m from 0 to the degree.
struct AceGroup {
  int32_t element, degree, functions, first_column, first_row;
};

struct AceBond {
  double cutoff = 0;
  TableAxis<double> distances{};
  int32_t columns = 0;
  size_t first_cubic = 0;  ///< Each interval has a cubic for each column.
  double core_end = 0, core_width = 0;
};

/// A node multiplies its parent's product by one moment. Nodes lie in the order of a walk that goes depth
/// first.
struct alignas(8) AceNode {
  int32_t factor;  ///< Twice the moment's row, plus one for its conjugate.
  int32_t children;

  MOTE_HOST_DEVICE int32_t place() const { return (factor >> 1) * particles_in_block; }
  MOTE_HOST_DEVICE bool is_conjugate() const { return (factor & 1) != 0; }
};

struct AceEmbedding {
  double offset = 0, energy_unit = 0;
  int32_t densities = 0;
  bool is_shifted = false;
  std::array<double, ace_most_densities> weights{}, powers{};
  double core_end = 0, core_width = 0;

  /// This is a power of the density's size, made smooth at zero in one of two ways.
  MOTE_HOST_DEVICE ValueAndSlope<double> root(double size, double power) const {
    if (power == 1) return {size, 1};
    if (is_shifted) {
      const double inside = std::pow(power, 1 / (1 - power)) * std::exp(-size);
      const double whole = std::pow(size + inside, power);
      return {whole - inside / power, power * whole / (size + inside) * (1 - inside) + inside / power};
    }
    const double line = std::pow(1e6, 1 - power);
    if (size == 0) return {0, line};
    const double whole = std::pow(size, power);
    const double share = std::exp(-1e18 * size * size * size);
    return {whole + share * (line * size - whole), (1 - share) * power * whole / size + share * line -
                                                       3e18 * size * size * share * (line * size - whole)};
  }
};

/// Every operation reads the model and its working arrays through this. The arrays hold the centres from
/// `first` on.
template <class Real>
struct AceCenters {
  CenterGradients<Real> centers;
  std::span<const AceGroup> groups;
  const AceBond* bonds;
  const Cubic<double>* cubics;
  int32_t rows = 0, first = 0;
  Complex* moments = nullptr;
  Complex* slopes = nullptr;  ///< Of the energy, in each moment's two parts.

  using Functions = std::array<ValueAndSlope<double>, ace_group>;

  MOTE_HOST_DEVICE const AceBond& bond(int32_t i, int32_t element) const {
    return bonds[centers.near.element_of(i) * centers.near.elements + element];
  }

  /// Calls visit(slot, neighbour, functions) for the group's neighbours.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_neighbor(int32_t i, const AceGroup& group, const Visit& visit) const {
    const AceBond own = bond(i, group.element);
    centers.near.for_each(i, [&](int32_t slot, const Neighbor<Real>& found) {
      if (found.element != group.element) return;
      const Neighbor<double> neighbor = NearLists<double>{}.unpack({found.offset.template as<double>(), 0});
      if (!(neighbor.r < own.cutoff)) return;
      const TablePlace<double> place = own.distances.locate(neighbor.r);
      const Cubic<double>* const row =
          cubics + own.first_cubic + (place.interval * own.columns + group.first_column);
      Functions functions{};
      repeat<ace_group, true>([&](int n) {
        if (n >= group.functions) return;
        const Cubic<double> cubic = row[n];
        functions[n] = {cubic.value(place.share), cubic.slope(place.share) * own.distances.per_step};
      });
      visit(slot, neighbor, functions);
    });
  }

  /// Calls visit(group, degree) for each group, with the degree as a constant.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_group(const Visit& visit) const {
    MOTE_ROLLED
    for (const AceGroup& group : groups)
      with_constant<ace_most_degree>(group.degree, [&](auto l) { visit(group, l); });
  }

  /// Calls visit(function, m, place, norm) for the group's moments. The norm is that of harmonics whose
  /// mean square is one.
  template <int L, class Visit>
  MOTE_HOST_DEVICE void for_each_moment(int32_t index, const AceGroup& group, const Visit& visit) const {
    repeat<ace_group, true>([&](int n) {
      repeat<L + 1, true>([&](int m) {
        if (n >= group.functions) return;
        const double weight = Harmonics<double, std::max(L, 1)>::legendre_weight(L, m) / (m == 0 ? 1 : 2);
        visit(n, m, place_in_rows(index, group.first_row + n * (L + 1) + m, rows),
              std::sqrt((2 * L + 1) * weight));
      });
    });
  }
};

}  // namespace mote
