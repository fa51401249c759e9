// A many-body energy is a sum over centres. One operation stores the gradient of each centre's energy for
// each of its neighbours, and a second gathers both ends of every pair (Fan et al. 2015), so nothing is
// scattered.
#pragma once

#include "kernels/ops/near_lists.hpp"

namespace mote {

template <template <class> class Potential, class Real>
struct DifferentiateCenters {
  NearLists<Real> near;
  Vec3<Real>* gradients;  ///< Laid out as the lists are.
  Real* energies;
  std::span<const int32_t> type;
  const int32_t* element_of_type;
  int32_t elements;
  const Potential<Real>* triplets;

  struct Around {
    const DifferentiateCenters& op;
    int32_t i, element, count;

    MOTE_HOST_DEVICE Vec3<Real> offset(int32_t slot) const { return op.near.at(i, slot).offset; }
    MOTE_HOST_DEVICE const Potential<Real>& parameters(int32_t j, int32_t k) const {
      if (op.elements == 1) return op.triplets[0];
      return op.triplets[(element * op.elements + op.element_of(op.near.at(i, j).index)) * op.elements +
                         op.element_of(op.near.at(i, k).index)];
    }
    MOTE_HOST_DEVICE void add_gradient(int32_t slot, Vec3<Real> gradient) const {
      op.gradients[op.near.place(i, slot)] += gradient;
    }
  };

  MOTE_HOST_DEVICE int32_t element_of(int32_t i) const { return element_of_type[type[i]]; }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Around around{*this, i, element_of(i), near.counts[i]};
    for (int32_t slot = 0; slot < around.count; ++slot) gradients[near.place(i, slot)] = {};
    energies[i] = Potential<Real>::energy_of(around);
  }
};

template <class Real>
struct GatherGradients {
  NearLists<Real> near;
  const Vec3<Real>* gradients;
  const Real* energies;
  ForceOutput<Real> output;

  /// The offset tells images of one particle apart. A pair right at the cutoff may be in one list only.
  MOTE_HOST_DEVICE Vec3<Real> gradient_back(int32_t i, const Near<Real>& neighbor) const {
    for (int32_t slot = 0; slot < near.counts[neighbor.index]; ++slot) {
      const Near<Real> back = near.at(neighbor.index, slot);
      if (back.index == i && norm2(back.offset + neighbor.offset) < Real(1e-6) * norm2(back.offset))
        return gradients[near.place(neighbor.index, slot)];
    }
    return {};
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Vec3<Real> force;
    Tally<Real> tally{energies[i]};
    for (int32_t slot = 0; slot < near.counts[i]; ++slot) {
      const Near<Real> neighbor = near.at(i, slot);
      const Vec3<Real> gradient = gradients[near.place(i, slot)];
      force += gradient - gradient_back(i, neighbor);
      tally.add_virial(neighbor.offset, gradient * -1);
    }
    output.store(i, force, tally);
  }
};

}  // namespace mote
