// Three-body terms have few neighbours, so each particle gathers the gradients of both ends of every pair
// (Fan et al. 2015), and nothing is scattered.
#pragma once

#include "kernels/manybody/centers.hpp"

namespace mote {

/// A potential reads each centre's neighbours through this.
template <template <class> class Potential, class Real>
struct Centers {
  NearLists<Real> near;
  const Potential<Real>* triplets;

  struct Around {
    const Centers& all;
    int32_t i, element, count;

    MOTE_HOST_DEVICE Vec3<Real> offset(int32_t slot) const { return all.near.at(i, slot).offset; }
    MOTE_HOST_DEVICE const Potential<Real>& parameters(int32_t j, int32_t k) const {
      const int32_t elements = all.near.elements;
      if (elements == 1) return all.triplets[0];
      return all
          .triplets[(element * elements + all.near.at(i, j).element) * elements + all.near.at(i, k).element];
    }
  };

  MOTE_HOST_DEVICE Around around(int32_t i) const { return {*this, i, near.element_of(i), near.counts[i]}; }
};

/// Returns particle i's slot in its neighbour's list, or -1. The offset tells images of one particle apart. A
/// pair right at the cutoff may be in one list only.
template <class Real>
MOTE_HOST_DEVICE int32_t slot_back(const NearLists<Real>& near, int32_t i, const Neighbor<Real>& neighbor) {
  for (int32_t slot = 0; slot < near.counts[neighbor.index]; ++slot) {
    const Neighbor<Real> back = near.at(neighbor.index, slot);
    if (back.index == i && norm2(back.offset + neighbor.offset) < Real(1e-6) * norm2(back.offset))
      return slot;
  }
  return -1;
}

template <template <class> class Potential, class Real>
struct DifferentiateCenters {
  Centers<Potential, Real> centers;
  CenterGradients<Real> results;

  struct Around : Centers<Potential, Real>::Around {
    static constexpr bool wants_terms = false;
    Vec3<Real>* gradients;

    MOTE_HOST_DEVICE void add_gradient(int32_t slot, Vec3<Real> gradient) const {
      gradients[this->all.near.place(this->i, slot)] += gradient;
    }
  };

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    results.clear(i);
    results.energies[i] = Potential<Real>::energy_of(Around{centers.around(i), results.gradients});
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
        const Neighbor<Real> neighbor = centers.near.at(i, slot);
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
  CenterGradients<Real> centers;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE Vec3<Real> gradient_back(int32_t i, const Neighbor<Real>& neighbor) const {
    const int32_t slot = slot_back(centers.near, i, neighbor);
    return slot < 0 ? Vec3<Real>{} : centers.at(neighbor.index, slot);
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial{centers.energies[i]};
    for (int32_t slot = 0; slot < centers.near.counts[i]; ++slot) {
      const Neighbor<Real> neighbor = centers.near.at(i, slot);
      const Vec3<Real> gradient = centers.at(i, slot);
      force += gradient - gradient_back(i, neighbor);
      energy_virial.add_virial(neighbor.offset, gradient * -1);
    }
    output.store(i, force, energy_virial);
  }
};

}  // namespace mote
