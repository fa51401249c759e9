#include "kernels/cpu/short_range/sweeps.hpp"
#include "kernels/pair/lennard_jones.hpp"

namespace mote::cpu {

template <class Real>
constexpr bool gains_from_one_type<LennardJonesPass<Real>> = true;

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real>
PairSum<Real> sum_list(const LennardJonesPass<Real>& pass, const OwnList<Entry, Real>& list,
                       std::vector<Real>& /*scratch*/) {
  const auto only = pass.only_coefficients;
  const PackedPosition<Real> own = list.own;
  const Real area = list.unit * list.unit;
  const auto* row = pass.coefficients + own.type * pass.types;
  LaneSums<Real, WithEnergyVirial> sums;
  list.for_each_chunk([&](const ListChunk<Entry>& chunk, const PositionLanes<Real>& others, int32_t left) {
    RecordLanes<typename LennardJonesPass<Real>::Coefficients, Real> pairs;
    if constexpr (Mixture)
      pairs.gather([&](int lane) { return row + list.staged[chunk.entries[lane]].type; });
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const Vec3<Real> d = own.separation(others.load(lane));
      sums.add(lane, d, (Mixture ? pairs.load(lane) : only)(norm2(d) * area, lane < left));
    }
  });
  return sums.total();
}

}  // namespace mote::cpu

#include "kernels/pair/lennard_jones_sweeps.inc"
