// Lennard-Jones and the short-range part of Coulomb's law, over triad lists. Lists are full, so each triad
// sums its own forces, in a fixed order. A pair beyond the cutoff adds exactly nothing, so no bit depends on
// how many shells are read.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/electrostatics/vdw_law.hpp"
#include "kernels/triad_lists/triads.hpp"

namespace mote {

/// These multiply the two forces of a special pair.
template <class Real>
struct alignas(2 * sizeof(Real)) SpecialFactors {
  Real vdw = 1, coulomb = 1;
};

template <class Real>
using FactorPattern = std::array<SpecialFactors<Real>, triad_atoms * triad_atoms>;

template <class Real>
struct alignas(16) PairForce {
  Vec3<Real> force;
  Real vdw;  ///< The Lennard-Jones energy.
};

/// A force or a virial has the same bits in every yield that includes it, so output cannot change a run.
enum class PairYield { forces, virial, everything };

/// There is an element for each list.
template <class Real>
struct TriadPairs {
  TriadTables tables;
  TriadPositions<Real> packed;
  Screening<Real> screening;
  VdwLaw<Real> vdw;
  const FactorPattern<Real>* patterns;
  PairYield yield;
  PairForce<Real>* forces;  ///< This and the next are by particle.
  EnergyVirial<Real>* energy_virials;

  MOTE_HOST_DEVICE FractionEdges<Real> edges_of(const TriadState& state) const {
    constexpr auto unit = static_cast<double>(Fractions<double>::edge) / Fractions<Real>::edge;
    return {(state.edges.diagonal * unit).template as<Real>(),
            (state.edges.above * unit).template as<Real>()};
  }
};

/// A loop takes this many atoms of its own triad, and Lennard-Jones for the first few of them.
template <int Rows, int VdwRows>
struct PairBlock {
  static constexpr int rows = Rows, vdw_rows = VdwRows;
};

/// Calls run(block) with the smallest block that serves a list.
template <class Run>
MOTE_HOST_DEVICE void with_block(const TriadTables& tables, int32_t list, const Run& run) {
  if (list < tables.first_of_shape[static_cast<int>(TriadShape::vdw_on_first)]) return run(PairBlock<3, 3>{});
  if (list < tables.first_of_shape[static_cast<int>(TriadShape::single)]) return run(PairBlock<3, 1>{});
  run(PairBlock<1, 1>{});
}

/// A triad's atom, at an offset from the first atom of the list's own triad.
template <class Real>
struct TriadAtom {
  Vec3<Real> offset;
  Real charge;
};

template <class Real>
struct AtomSums {
  Vec3<Real> force;
  Real vdw = 0;
  EnergyVirial<Real> energy_virial;
};

template <class Real_, VdwEnding Ending, PairYield Yield>
struct TriadLoop {
  using Real = Real_;
  static constexpr PairYield yield = Yield;
  static constexpr bool is_brief = Ending == VdwEnding::cut || Ending == VdwEnding::force_switch;

  struct Pair {
    Vec3<Real> d;
    Real own_charge, charge;
    VdwPair<Real> vdw;
    SpecialFactors<Real> factors;
  };

  /// Applies a special pair's factors, and returns what is left of 1 / r in its Coulomb energy.
  MOTE_HOST_DEVICE static Real scale_special(const TriadPairs<Real>& op, bool is_near, Pair& pair,
                                             Real& inverse, PairResult<Real>& screened) {
    const Real beyond = op.screening.share_beyond(pair.factors.coulomb);
    const Real share = is_near ? pair.factors.coulomb : beyond;
    // Excluded atoms may coincide.
    inverse = std::abs(pair.factors.vdw) + std::abs(share) == 0 ? 0 : inverse;
    screened = {is_near ? screened.energy : 0, is_near ? screened.force_over_r : 0};
    pair.vdw = {{pair.vdw.repulsion * pair.factors.vdw, pair.vdw.attraction * pair.factors.vdw}};
    return inverse * share;
  }

  /// In a row with no Lennard-Jones, the force is summed per unit of the atom's own charge.
  template <bool RowHasVdw, bool HasVdw, bool IsSpecial>
  MOTE_HOST_DEVICE static void add(const TriadPairs<Real>& op, Pair pair, bool is_listed, Vec3<Real>& force,
                                   Real& vdw_energy, EnergyVirial<Real>& energy_virial) {
    const Real r2 = norm2(pair.d);
    const bool has_charge = is_listed & (r2 < op.screening.cutoff2);
    const bool has_vdw = is_brief ? has_charge : is_listed & (r2 < op.vdw.cutoff2);
    Real inverse = reciprocal_sqrt(r2);
    PairResult<Real> screened = op.screening.template at<is_brief>(r2);
    Real bare = inverse;
    if constexpr (IsSpecial) bare = scale_special(op, has_charge, pair, inverse, screened);
    const bool counts = IsSpecial ? is_listed : has_charge;
    const Real product = pair.own_charge * pair.charge;
    Real push =
        (RowHasVdw ? product : pair.charge) * std::fma(bare, inverse * inverse, -screened.force_over_r);
    if constexpr (!is_brief) push = counts ? push : 0;
    if constexpr (HasVdw) {
      const PairResult<Real> both = op.vdw.template at<Ending>(pair.vdw, r2, inverse, push);
      push = has_vdw | (is_brief && !IsSpecial) ? both.force_over_r : push;
      if constexpr (Yield == PairYield::everything) vdw_energy += has_vdw ? both.energy : 0;
    }
    [[maybe_unused]] const Real given = push;
    if constexpr (is_brief) push = counts ? push : 0;
#ifdef __CUDA_ARCH__
    // A GPU skips the three sums at no cost, where choosing the push would take an instruction.
    const Vec3<Real> pushed = scale_add(given, pair.d, force);
    if (counts || !is_brief) force = pushed;
#else
    force = scale_add(push, pair.d, force);
#endif
    if constexpr (Yield != PairYield::forces)
      energy_virial.add_virial(pair.d, pair.d * (RowHasVdw ? push : push * pair.own_charge));
    if constexpr (Yield == PairYield::everything)
      energy_virial.energy += counts ? product * (bare - screened.energy) : 0;
  }

  /// Stores the sums of one of a triad's atoms. Each pair has been counted from both of its ends.
  MOTE_HOST_DEVICE static void deliver(const TriadPairs<Real>& op, int32_t i, const AtomSums<Real>& sums,
                                       Real factor) {
    if (i < 0) return;
    op.forces[i] = {sums.force * factor, sums.vdw / 2};
    if constexpr (Yield != PairYield::forces) op.energy_virials[i] = sums.energy_virial * Real{0.5};
  }
};

/// Calls run(loop) with the quickest loop that serves. The others yield no virial alone.
template <class Real, class Run>
void with_triad_loop(const TriadPairs<Real>& op, const Run& run) {
  const auto with_ending = [&]<VdwEnding Ending>(std::integral_constant<VdwEnding, Ending>) {
    if (op.yield == PairYield::forces) return run(TriadLoop<Real, Ending, PairYield::forces>{});
    if constexpr (TriadLoop<Real, Ending, PairYield::virial>::is_brief) {
      if (op.yield == PairYield::virial) return run(TriadLoop<Real, Ending, PairYield::virial>{});
    }
    run(TriadLoop<Real, Ending, PairYield::everything>{});
  };
  const VdwEnding ending = op.vdw.quickest_ending(op.screening);
  if constexpr (std::is_same_v<Real, float>) {
    if (ending == VdwEnding::cut) return with_ending(std::integral_constant<VdwEnding, VdwEnding::cut>{});
    if (ending == VdwEnding::force_switch)
      return with_ending(std::integral_constant<VdwEnding, VdwEnding::force_switch>{});
  }
  if (ending == VdwEnding::energy_switch)
    return with_ending(std::integral_constant<VdwEnding, VdwEnding::energy_switch>{});
  with_ending(std::integral_constant<VdwEnding, VdwEnding::any_switch>{});
}

}  // namespace mote
