// The two sweeps of the embedded-atom method are vectorised here. Each finds a chunk's places in the tables,
// gathers the cubics there, and then evaluates them.

#include "kernels/cpu/short_range/sweeps.hpp"
#include "kernels/manybody/eam_passes.hpp"

namespace mote::cpu {

template <class Real>
constexpr bool gains_from_one_type<EamDensityPass<Real>> = true;

template <class Real>
constexpr bool gains_from_one_type<EamForcePass<Real>> = true;

template <class Real>
RecordLanes<Cubic<Real>, Real> cubics_at(const Cubic<Real>* table, const Lanes<int32_t>& intervals) {
  RecordLanes<Cubic<Real>, Real> cubics;
  cubics.gather([&](int lane) { return table + intervals[lane]; });
  return cubics;
}

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real>
Real sum_list(const EamDensityPass<Real>& given, const OwnList<Entry, Real>& list,
              std::vector<Real>& /*scratch*/) {
  const EamDensityPass<Real>& __restrict pass = given;
  const PackedPosition<Real> own = list.own;
  const Real area = list.unit * list.unit;
  Lanes<Real> sums{};
  list.for_each_chunk(
      [&](const ListChunk<Entry>& /*chunk*/, const PositionLanes<Real>& others, int32_t left) {
        Lanes<Real> r2;
        Lanes<Real> shares;
        Lanes<int32_t> intervals;
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const PackedPosition<Real> other = others.load(lane);
          r2[lane] = norm2(own.separation(other)) * area;
          const TablePlace<Real> place = pass.eam.distances.locate(std::sqrt(r2[lane]));
          shares[lane] = place.share;
          intervals[lane] = pass.template table_of<Mixture>(own, other) + place.interval;
        }
        const auto densities = cubics_at(pass.eam.density, intervals);
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const Real density = densities.load(lane).value(shares[lane]);
          sums[lane] += (lane < left) & (r2[lane] < pass.eam.cutoff2) ? density : 0;
        }
      });
  return lane_sum(sums);
}

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real>
PairSum<Real> sum_list(const EamForcePass<Real>& given, const OwnList<Entry, Real>& list,
                       std::vector<Real>& /*scratch*/) {
  const EamForcePass<Real>& __restrict pass = given;
  const PackedPosition<Real> own = list.own;
  const int32_t own_element = pass.template element_of<Mixture>(own);
  const Real own_slope = same_bits<Real>(own.type - own_element);
  const Real area = list.unit * list.unit;
  LaneSums<Real, WithEnergyVirial> sums;
  list.for_each_chunk(
      [&](const ListChunk<Entry>& /*chunk*/, const PositionLanes<Real>& others, int32_t left) {
        Lanes<Real> inverses;
        Lanes<Real> shares;
        Lanes<Real> slopes;
        Lanes<int32_t> here;
        Lanes<int32_t> there;
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const PackedPosition<Real> other = others.load(lane);
          const Real r = std::sqrt(norm2(own.separation(other)) * area);
          const TablePlace<Real> place = pass.eam.distances.locate(r);
          const int32_t element = pass.template element_of<Mixture>(other);
          inverses[lane] = 1 / r;
          shares[lane] = place.share;
          slopes[lane] = std::bit_cast<Real>(other.type - element);
          here[lane] = pass.eam.table_of(own_element, element) + place.interval;
          there[lane] = pass.eam.table_of(element, own_element) + place.interval;
        }
        const auto pairs = cubics_at(pass.eam.r_times_pair, here);
        const auto felt = cubics_at(pass.eam.density, here);
        const auto sent = Mixture ? cubics_at(pass.eam.density, there) : felt;
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const Vec3<Real> d = own.separation(others.load(lane));
          const Real share = shares[lane];
          const Real rise = felt.load(lane).slope(share);
          const Real embedding = Mixture ? own_slope * rise + slopes[lane] * sent.load(lane).slope(share)
                                         : (own_slope + slopes[lane]) * rise;
          const PairResult<Real> pair = pass.eam.result(pairs.load(lane), share, inverses[lane], embedding);
          const bool inside = (lane < left) & (norm2(d) * area < pass.eam.cutoff2);
          sums.add(lane, d, {inside ? pair.energy : 0, inside ? pair.force_over_r : 0});
        }
      });
  return sums.total();
}

}  // namespace mote::cpu

#include "kernels/manybody/sweeps.inc"
