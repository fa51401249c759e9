// Compiles the passes of a sweeps.inc for the GPU.
#pragma once

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/short_range/row_sweep.cuh"
#include "kernels/cuda/short_range/small_sweep.cuh"
#include "kernels/pair/loop_choice.hpp"

namespace mote::gpu {

template <class Pass>
constexpr bool has_small_sweep = sums_by_chunk<Pass> && !requires {
  Pass::writes_rows;
};

template <class Pass>
LaunchShape shape_for(const Pass& pass) {
  const bool is_small = has_small_sweep<Pass> && pass.tables.is_small;
  const int threads = tile_threads(pass.tables, is_small ? small_sweep_lanes : lanes_per_list<Pass>);
  const size_t staging = staging_bytes(pass.tables, sizeof(PackedPosition<typename Pass::Real>));
  return {static_cast<unsigned>(pass.tables.capacity.tiles), threads,
          staging + (is_small ? threads * sizeof(uint32_t) : 0), true};
}

template <class Pass, bool Mixture>
struct LoopForPlace {
  template <class Place>
  constexpr auto operator()(Place /*place*/) const {
    return &sweep_tile<Pass, uint16_t, Mixture, false, false, Place::value>;
  }
};

template <class Pass, class Entry, bool Mixture, bool WithEnergyVirial>
auto kernel_for(const Pass& pass) {
  if constexpr (requires { Pass::writes_rows; }) {
    return &sweep_in_rows<Pass, Entry>;
  } else {
    if constexpr (has_small_sweep<Pass> && !is_wide<Entry>) {
      if (pass.tables.is_small) return &sweep_small_tile<Pass, Mixture, WithEnergyVirial>;
    }
    if constexpr (WithEnergyVirial && !is_wide<Entry> && std::is_same_v<typename Pass::Real, float>) {
      if (pass.output.wants_only_trace()) return &sweep_tile<Pass, Entry, Mixture, true, true>;
    }
    if constexpr (requires { Pass::has_places; } && has_small_sweep<Pass> && !is_wide<Entry> &&
                  !WithEnergyVirial) {
      if (!pass.is_smoothed) return Pass::Choice::visit(pass.place, LoopForPlace<Pass, Mixture>{});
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
