#include "kernels/cuda/formula_launch.cuh"
#include "kernels/cuda/tile_sweep.cuh"
#include "kernels/ops/pass_registry.hpp"

namespace mote::gpu {
namespace {

template <class Pass>
LaunchShape shape_for(const Pass& pass) {
  return {static_cast<unsigned>(pass.tables.capacity.tiles), tile_threads(pass.tables, lanes_per_list<Pass>),
          staging_bytes(pass.tables, sizeof(Site<typename Pass::Real>)), true};
}

template <class Pass, class Entry, bool Mixture, bool Tallied>
auto kernel_for(const Pass& pass) {
  if constexpr (Tallied && !is_wide<Entry> && std::is_same_v<typename Pass::Real, float>) {
    if (pass.output.wants_only_trace()) return &sweep_tile<Pass, Entry, Mixture, true, true>;
  }
  return &sweep_tile<Pass, Entry, Mixture, Tallied>;
}

template <class Pass>
void launch_sweep(const Queue& queue, Gate gate, const Pass& pass) {
  with_loop_for(pass, [&](auto entry, auto mixture, auto tallied) {
    launch(queue, "computing pair forces",
           kernel_for<Pass, decltype(entry), decltype(mixture)::value, decltype(tallied)::value>(pass),
           shape_for(pass), gate, pass);
  });
}

template <class Real>
void launch_sweep(const Queue& queue, Gate gate, const FormulaPass<Real>& pass) {
  const FormulaKernelSpec spec{queue.architecture, std::is_same_v<Real, double>, pass.tables.wide,
                               pass.is_mixture};
  launch_formula(queue, *pass.program, spec, pass.output.wants_tally(), shape_for(pass), gate, &pass);
}

}  // namespace

void pair_forces(const Queue& queue, Gate gate, const AnyPairPass& pass) {
  std::visit(
      [&](const auto& typed) {
        if (typed.tables.capacity.tiles > 0) launch_sweep(queue, gate, typed);
      },
      pass);
}

}  // namespace mote::gpu
