#include "sim/events/merging.hpp"

#include "sim/base/vectors.hpp"

namespace mote {

System merged(System system, State state, std::span<const std::pair<int32_t, int32_t>> pairs,
              std::vector<Merger>& mergers) {
  std::vector<int32_t> part_of = indices_below(system.size());
  const auto owner = [&](int32_t tag) {
    while (part_of[tag] != tag) tag = part_of[tag];
    return tag;
  };
  for (const auto& [first, second] : pairs) {
    int32_t kept = std::min(owner(first), owner(second));
    int32_t lost = std::max(owner(first), owner(second));
    if (kept == lost) continue;
    if (system.mass[lost] > system.mass[kept]) std::swap(kept, lost);
    system.mass[kept] += system.mass[lost];
    const double fraction = system.mass[lost] / system.mass[kept];
    state.position[kept] += (state.position[lost] - state.position[kept]) * fraction;
    state.velocity[kept] += (state.velocity[lost] - state.velocity[kept]) * fraction;
    if (fraction > 0)
      system.radius[kept] = std::cbrt(std::pow(system.radius[kept], 3) + std::pow(system.radius[lost], 3));
    part_of[lost] = kept;
    mergers.push_back({system.id[kept], system.id[lost], system.mass[kept], system.radius[kept]});
  }
  const auto survivors = indices_where(system.size(), [&](int32_t tag) { return part_of[tag] == tag; });
  system.state = std::move(state);
  return system.collective_subset(survivors);
}

}  // namespace mote
