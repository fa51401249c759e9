// A many-body energy is a sum over centres, each of which depends on the offsets of its neighbours. A term
// works out each centre's energy, and its gradient for each neighbour. All else follows from those.
#pragma once

#include "kernels/forces/heat_shares.hpp"
#include "kernels/pair/near_lists.hpp"

namespace mote {

template <class Real>
struct CenterGradients {
  NearLists<Real> near;
  Vec3<Real>* gradients;  ///< Laid out as the lists are.
  Real* energies;

  MOTE_HOST_DEVICE Vec3<Real>& at(int32_t i, int32_t slot) const { return gradients[near.place(i, slot)]; }
  MOTE_HOST_DEVICE void clear(int32_t i) const {
    for (int32_t slot = 0, count = near.counts[i]; slot < count; ++slot) at(i, slot) = {};
  }
};

/// Each centre adds to its neighbours' forces in fixed point, so the order does not matter and no pair needs
/// its reverse.
template <class Real>
struct ScatteredForces {
  using Force = std::array<uint64_t, 3>;

  Force* forces = nullptr;
  EnergyVirial<Real>* energy_virials = nullptr;

  /// Takes the gradients of one centre's energy.
  class Center {
   public:
    MOTE_HOST_DEVICE Center(const ScatteredForces& all, int32_t i) : all_(all), i_(i) {}

    MOTE_HOST_DEVICE void add(const Neighbor<Real>& neighbor, Vec3<Real> gradient) {
      // A larger force could overflow the sums.
      constexpr auto most = static_cast<Real>(1e8);
      if (!(norm2(gradient) < most * most)) {
        own_.energy = not_a_number<Real>();
        return;
      }

      own_.add_virial(neighbor.offset, gradient * -1);
      MOTE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const uint64_t part = to_scatter_units(gradient[axis]);
        force_[axis] += part;
        atomic_add(all_.forces[neighbor.index][axis], 0 - part);
      }
    }

    MOTE_HOST_DEVICE void finish(Real energy) {
      own_.energy += energy;
      all_.energy_virials[i_] = own_;
      MOTE_UNROLL
      for (int axis = 0; axis < 3; ++axis) atomic_add(all_.forces[i_][axis], force_[axis]);
    }

   private:
    const ScatteredForces& all_;
    int32_t i_;
    Force force_{};
    EnergyVirial<Real> own_;
  };

  /// A centre whose energy is not a number gets no force, and so stops the run.
  MOTE_HOST_DEVICE Vec3<Real> added_to(Vec3<Real> force, int32_t i, Real energy) const {
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto scattered = static_cast<Real>(static_cast<int64_t>(forces[i][axis]));
      force[axis] =
          std::isnan(energy) ? energy : std::fma(scattered, static_cast<Real>(scatter_unit), force[axis]);
    }
    return force;
  }
};

template <class Real>
struct ClearScatteredForces {
  ScatteredForces<Real> scattered;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { scattered.forces[i] = {}; }
};

template <class Real>
struct ScatterGradients {
  CenterGradients<Real> centers;
  ScatteredForces<Real> scattered;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    typename ScatteredForces<Real>::Center center(scattered, i);
    for (int32_t slot = 0, count = centers.near.counts[i]; slot < count; ++slot) {
      const Vec3<Real> gradient = centers.at(i, slot);
      if (!(gradient == Vec3<Real>{})) center.add(centers.near.at(i, slot), gradient);
    }
    center.finish(centers.energies[i]);
  }
};

template <class Real>
struct StoreScatteredForces {
  ScatteredForces<Real> scattered;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const EnergyVirial<Real> own = scattered.energy_virials[i];
    output.store(i, scattered.added_to({}, i, own.energy), own);
  }
};

template <class Real>
struct ScatterHeatShares {
  CenterGradients<Real> centers;
  HeatShares shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (static_cast<size_t>(i) < shares.gathered.size())
      shares.gathered[i].energy += static_cast<double>(centers.energies[i]);
    for (int32_t slot = 0, count = centers.near.counts[i]; slot < count; ++slot) {
      const Neighbor<Real> neighbor = centers.near.at(i, slot);
      const Vec3<Real> gradient = centers.at(i, slot);
      if (!(gradient == Vec3<Real>{})) shares.scatter(neighbor.index, neighbor.offset, gradient);
    }
  }
};

}  // namespace mote
