#pragma once

#include <cstdint>
#include <type_traits>

namespace mote {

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
