#pragma once

#include "kernels/learned/nep/nep_centers.hpp"

namespace mote {

/// Each neuron has `Quads` of weights, of which any that the model lacks are zero. One more has its bias, and
/// its weight in the energy.
template <class Real, int Quads>
struct EvaluateNetwork {
  static constexpr bool fits_registers = Quads * sizeof(Real) <= 18 * sizeof(float);
  NepCenters<Real> centers;
  int32_t neurons;
  const NepQuad<Real>* weights;
  const Real* energy_offsets;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    std::array<Real, 4 * Quads> inputs;
    std::array<Real, 4 * Quads> slopes{};
    for_each_input(
        [&](int row) { inputs[row] = row < centers.descriptor_rows ? centers.descriptor(i, row) : 0; });
    const int32_t element = centers.near.element_of(i);
    Real energy = energy_offsets[element];
    MOTE_ROLLED
    for (int32_t neuron = 0; neuron < neurons; ++neuron) {
      const NepQuad<Real>* const own = weights + (neuron * (Quads + 1) * centers.near.elements + element);
      std::array<NepQuad<Real>, Quads + 1> loaded;
      repeat<Quads + 1, fits_registers>([&](int quad) { loaded[quad] = own[quad * centers.near.elements]; });
      std::array<Real, 4> sums{-loaded[Quads].of[0]};
      for_each_input([&](int row) {
        sums[row % 4] = std::fma(loaded[row / 4].of[row % 4], inputs[row], sums[row % 4]);
      });
      const Real output = std::tanh((sums[0] + sums[1]) + (sums[2] + sums[3]));
      energy = std::fma(loaded[Quads].of[1], output, energy);
      const Real slope = loaded[Quads].of[1] * std::fma(-output, output, Real{1});
      for_each_input(
          [&](int row) { slopes[row] = std::fma(slope, loaded[row / 4].of[row % 4], slopes[row]); });
    }
    for_each_input([&](int row) {
      if (row < centers.descriptor_rows) centers.descriptor(i, row) = slopes[row];
    });
    centers.scattered.energy_virials[i].energy = energy;
  }

  template <class Visit>
  MOTE_HOST_DEVICE static void for_each_input(const Visit& visit) {
    repeat<Quads, fits_registers>(
        [&](int quad) { repeat<4, true>([&](int part) { visit(4 * quad + part); }); });
  }
};

}  // namespace mote
