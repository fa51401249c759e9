// A many-body energy is a sum over centres. One operation stores the gradient of each centre's energy for
// each of its neighbours, and a second gathers both ends of every pair (Fan et al. 2015), so nothing is
// scattered.
#pragma once

#include "kernels/pair/near_lists.hpp"

namespace mote {

/// A potential reads each centre's neighbours through this.
template <template <class> class Potential, class Real>
struct Centers {
  NearLists<Real> near;
  std::span<const int32_t> type;
  const int32_t* element_of_type;
  int32_t elements;
  const Potential<Real>* triplets;

  struct Around {
    const Centers& all;
    int32_t i, element, count;

    MOTE_HOST_DEVICE Vec3<Real> offset(int32_t slot) const { return all.near.at(i, slot).offset; }
    MOTE_HOST_DEVICE const Potential<Real>& parameters(int32_t j, int32_t k) const {
      if (all.elements == 1) return all.triplets[0];
      return all.triplets[(element * all.elements + all.element_of(all.near.at(i, j).index)) * all.elements +
                          all.element_of(all.near.at(i, k).index)];
    }
  };

  MOTE_HOST_DEVICE int32_t element_of(int32_t i) const { return element_of_type[type[i]]; }
  MOTE_HOST_DEVICE Around around(int32_t i) const { return {*this, i, element_of(i), near.counts[i]}; }
};

/// Returns particle i's slot in its neighbour's list, or -1. The offset tells images of one particle apart. A
/// pair right at the cutoff may be in one list only.
template <class Real>
MOTE_HOST_DEVICE int32_t slot_back(const NearLists<Real>& near, int32_t i, const Near<Real>& neighbor) {
  for (int32_t slot = 0; slot < near.counts[neighbor.index]; ++slot) {
    const Near<Real> back = near.at(neighbor.index, slot);
    if (back.index == i && norm2(back.offset + neighbor.offset) < Real(1e-6) * norm2(back.offset))
      return slot;
  }
  return -1;
}

template <template <class> class Potential, class Real>
struct DifferentiateCenters {
  Centers<Potential, Real> centers;
  Vec3<Real>* gradients;  ///< Laid out as the lists are.
  Real* energies;

  struct Around : Centers<Potential, Real>::Around {
    static constexpr bool wants_terms = false;
    Vec3<Real>* gradients;

    MOTE_HOST_DEVICE void add_gradient(int32_t slot, Vec3<Real> gradient) const {
      gradients[this->all.near.place(this->i, slot)] += gradient;
    }
  };

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Around around{centers.around(i), gradients};
    for (int32_t slot = 0; slot < around.count; ++slot) gradients[centers.near.place(i, slot)] = {};
    energies[i] = Potential<Real>::energy_of(around);
  }
};

/// As in LAMMPS, a particle gets half of each pair's energy and virial, and a third of each triplet's. It
/// goes through its neighbours' terms again to find its own part, so this is only for output.
template <template <class> class Potential, class Real>
struct ShareOutCenters {
  Centers<Potential, Real> centers;
  const Real* energies;  ///< Of all the terms about each centre.
  std::span<EnergyVirial<double>> shares;

  static constexpr int32_t the_center = -1;

  struct Around : Centers<Potential, Real>::Around {
    static constexpr bool wants_terms = true;
    int32_t receiver;  ///< A slot, or the centre.
    EnergyVirial<Real>& share;
    double& energy_share;  ///< A centre gives away just what its neighbours take, so the total is kept.

    MOTE_HOST_DEVICE void add_gradient(int32_t /*slot*/, Vec3<Real> /*gradient*/) const {}
    MOTE_HOST_DEVICE void add_pair(int32_t j, Real energy, Real slope_over_r) const {
      if (receiver != the_center && receiver != j) return;
      energy_share += static_cast<double>(energy) / (receiver == the_center ? -2 : 2);
      share.add_virial(this->offset(j), this->offset(j) * (-slope_over_r / 2));
    }
    MOTE_HOST_DEVICE void add_triplet(int32_t j, int32_t k, Real energy, Vec3<Real> for_j,
                                      Vec3<Real> for_k) const {
      if (receiver != the_center && receiver != j && receiver != k) return;
      energy_share += static_cast<double>(energy) / 3 * (receiver == the_center ? -2 : 1);
      share.add_virial(this->offset(j), for_j * (Real(-1) / 3));
      share.add_virial(this->offset(k), for_k * (Real(-1) / 3));
    }
  };

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    EnergyVirial<Real> share;
    auto energy = static_cast<double>(energies[i]);
    // The particle itself comes first, and then each of its neighbours is the centre.
    for (int32_t slot = the_center; slot < centers.near.counts[i]; ++slot) {
      int32_t center = i;
      int32_t receiver = the_center;
      if (slot != the_center) {
        const Near<Real> neighbor = centers.near.at(i, slot);
        center = neighbor.index;
        receiver = slot_back(centers.near, i, neighbor);
        if (receiver < 0) continue;
      }
      Potential<Real>::energy_of(Around{centers.around(center), receiver, share, energy});
    }
    shares[i] += share.template as<double>();
    shares[i].energy += energy;
  }
};

template <class Real>
struct GatherGradients {
  NearLists<Real> near;
  const Vec3<Real>* gradients;
  const Real* energies;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE Vec3<Real> gradient_back(int32_t i, const Near<Real>& neighbor) const {
    const int32_t slot = slot_back(near, i, neighbor);
    return slot < 0 ? Vec3<Real>{} : gradients[near.place(neighbor.index, slot)];
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial{energies[i]};
    for (int32_t slot = 0; slot < near.counts[i]; ++slot) {
      const Near<Real> neighbor = near.at(i, slot);
      const Vec3<Real> gradient = gradients[near.place(i, slot)];
      force += gradient - gradient_back(i, neighbor);
      energy_virial.add_virial(neighbor.offset, gradient * -1);
    }
    output.store(i, force, energy_virial);
  }
};

}  // namespace mote
