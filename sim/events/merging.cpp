#include "sim/events/merging.hpp"

#include "sim/base/vectors.hpp"

namespace mote {

System merged(System system, State state, std::span<const std::pair<int32_t, int32_t>> pairs, double constant,
              std::vector<BodyEvent>& events) {
  std::vector<int32_t> part_of = indices_below(system.size());
  const auto owner = [&](int32_t tag) {
    while (part_of[tag] != tag) tag = part_of[tag];
    return tag;
  };
  const auto sphere = [&](int32_t tag) {
    return Sphere{state.position[tag], state.velocity[tag], system.mass[tag], system.radius[tag]};
  };
  for (const auto& [first, second] : pairs) {
    int32_t kept = std::min(owner(first), owner(second));
    int32_t lost = std::max(owner(first), owner(second));
    if (kept == lost) continue;
    if (system.mass[lost] > system.mass[kept]) std::swap(kept, lost);
    BodyEvent& event = events.emplace_back(merger_of(sphere(kept), sphere(lost), constant));
    event.body = system.id[kept];
    event.other = system.id[lost];
    system.mass[kept] = event.mass;
    system.radius[kept] = event.radius;
    state.position[kept] = event.position;
    state.velocity[kept] = event.velocity;
    part_of[lost] = kept;
  }
  const auto survivors = indices_where(system.size(), [&](int32_t tag) { return part_of[tag] == tag; });
  system.state = std::move(state);
  return system.collective_subset(survivors);
}

System without_escapers(System system, State state, std::span<const int32_t> tags,
                        std::vector<BodyEvent>& events) {
  for (const int32_t tag : tags) {
    events.push_back({.kind = BodyEvent::Kind::escape,
                      .body = system.id[tag],
                      .position = state.position[tag],
                      .velocity = state.velocity[tag],
                      .mass = system.mass[tag]});
  }
  system.state = std::move(state);
  return system.collective_subset(
      indices_where(system.size(), [&](int32_t tag) { return !std::ranges::binary_search(tags, tag); }));
}

}  // namespace mote
