// AnyPairPass names every sweep over the neighbour lists.
#pragma once

#include <variant>

#include "kernels/electrostatics/charged_pass.hpp"
#include "kernels/formula/formula_pass.hpp"
#include "kernels/manybody/eam_passes.hpp"
#include "kernels/pair/any_potential.hpp"
#include "kernels/pair/near_lists.hpp"

namespace mote {

/// Plain Lennard-Jones is common and cheap enough to deserve loops of its own.
template <class Real>
using LennardJonesPass = PairPass<Truncated<LennardJones<Real>, Real>, Real>;
template <class Real>
using AnyPotentialPass = PairPass<Smoothed<AnyPotential<Real>, Real>, Real>;

template <class... Real>
using PairPasses =
    std::variant<LennardJonesPass<Real>..., AnyPotentialPass<Real>..., FormulaPass<Real>...,
                 EamDensityPass<Real>..., EamForcePass<Real>..., NearPass<Real>...,
                 ChargedPass<Real, ChargedLoop::plain>..., ChargedPass<Real, ChargedLoop::switched>...,
                 ChargedPass<float, ChargedLoop::brief>>;

struct AnyPairPass : PairPasses<float, double> {
  using variant::variant;
};

/// Calls run(Entry{}, mixture, with_energy_virial), the last two as constants, for the loop this pass needs.
template <class Pass, class Run>
void with_loop_for(const Pass& pass, const Run& run) {
  const auto with_energy_virial = [&](auto entry, auto mixture) {
    if constexpr (Pass::gives_forces) {
      if (pass.output.wants_energy_virial()) return run(entry, mixture, std::true_type{});
    }
    run(entry, mixture, std::false_type{});
  };
  if (pass.tables.wide) return with_energy_virial(uint32_t{}, std::true_type{});
  if constexpr (!requires { Pass::is_always_mixture; }) {
    if (!pass.is_mixture) return with_energy_virial(uint16_t{}, std::false_type{});
  }
  with_energy_virial(uint16_t{}, std::true_type{});
}

}  // namespace mote
