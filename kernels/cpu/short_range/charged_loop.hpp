#pragma once

#include "kernels/cpu/short_range/sweeps.hpp"
#include "kernels/electrostatics/charged_pass.hpp"

namespace mote::cpu {

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real, VdwEnding Loop>
ChargedSum<Real> sum_list(const ChargedPass<Real, Loop>& given, const OwnList<Entry, Real>& list,
                          std::vector<Real>& /*scratch*/) {
  const ChargedPass<Real, Loop>& __restrict pass = given;
  const PackedPosition<Real> own = list.own;
  const Real area = list.unit * list.unit;
  LaneSums<Real, WithEnergyVirial> sums;
  Lanes<Real> vdw{};
  list.template for_each_chunk<ListLength::hundreds>(
      [&](const ListChunk<Entry>& chunk, const PositionLanes<Real>& others, int32_t left) {
        RecordLanes<VdwPair<Real>, Real> vdw_pairs;
        vdw_pairs.gather([&](int lane) { return &pass.vdw_of(own, list.staged[chunk.entries[lane]]); });
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const PackedPosition<Real> other = others.load(lane);
          const Vec3<Real> d = own.separation(other);
          const ChargedPair<Real> pair =
              pass.pair(own, other, vdw_pairs.load(lane), norm2(d) * area, lane < left);
          sums.add(lane, d, pair.both);
          if constexpr (WithEnergyVirial) vdw[lane] += pair.vdw;
        }
      });
  return {sums.total(), lane_sum(vdw)};
}

}  // namespace mote::cpu
