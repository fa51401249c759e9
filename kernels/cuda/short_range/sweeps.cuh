// Compiles the passes of a sweeps.inc for the GPU.
#pragma once

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/short_range/row_sweep.cuh"
#include "kernels/pair/loop_choice.hpp"

namespace mote::gpu {

template <class Pass>
LaunchShape shape_for(const Pass& pass) {
  return {static_cast<unsigned>(pass.tables.capacity.tiles), tile_threads(pass.tables, lanes_per_list<Pass>),
          staging_bytes(pass.tables, sizeof(PackedPosition<typename Pass::Real>)), true};
}

template <class Pass, class Entry, bool Mixture, bool WithEnergyVirial>
auto kernel_for(const Pass& pass) {
  if constexpr (requires { Pass::writes_rows; }) {
    return &sweep_in_rows<Pass, Entry>;
  } else {
    if constexpr (WithEnergyVirial && !is_wide<Entry> && std::is_same_v<typename Pass::Real, float>) {
      if (pass.output.wants_only_trace()) return &sweep_tile<Pass, Entry, Mixture, true, true>;
    }
    return &sweep_tile<Pass, Entry, Mixture, WithEnergyVirial>;
  }
}

template <class Pass>
void launch_sweep(const Queue& queue, AbortFlag abort_flag, const Pass& pass) {
  with_loop_for(pass, [&](auto entry, auto mixture, auto with_energy_virial) {
    launch(queue, "computing pair forces",
           kernel_for<Pass, decltype(entry), decltype(mixture)::value, decltype(with_energy_virial)::value>(
               pass),
           shape_for(pass), abort_flag, pass);
  });
}

}  // namespace mote::gpu

#define MOTE_SWEEP(...)                                                                \
  template <>                                                                          \
  void gpu::sweep(const Queue& queue, AbortFlag abort_flag, const __VA_ARGS__& pass) { \
    if (pass.tables.capacity.tiles > 0) launch_sweep(queue, abort_flag, pass);         \
  }
