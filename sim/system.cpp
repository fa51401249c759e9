#include "sim/system.hpp"

#include <algorithm>

namespace mote {

System System::subset(std::span<const int32_t> tags) const {
  const auto pick = [&]<class T>(const std::vector<T>& values) {
    std::vector<T> picked;
    if (values.empty()) return picked;
    picked.reserve(tags.size());
    for (const int32_t tag : tags) picked.push_back(values[tag]);
    return picked;
  };
  System part{type_names,
              pick(id),
              pick(type),
              pick(mass),
              has_box,
              {state.step, state.time, state.box, pick(state.position), pick(state.velocity),
               pick(state.acceleration), pick(state.energy)},
              numbered_by_chance,
              pick(radius)};
  part.type_softening = type_softening;
  part.molecule = pick(molecule);
  part.charge = pick(charge);
  part.pair_coefficients = pair_coefficients;
  part.topology = topology;
  if (!topology.empty()) {
    std::vector<int32_t> new_tag(size(), -1);
    for (size_t i = 0; i < tags.size(); ++i) new_tag[tags[i]] = static_cast<int32_t>(i);
    part.topology.renumber(new_tag);
  }
  for (const auto& [name, members] : groups) {
    std::vector<int32_t>& kept = part.groups.emplace_back(name, 0).second;
    for (const int32_t tag : members) {
      const auto found = std::lower_bound(tags.begin(), tags.end(), tag);
      if (found != tags.end() && *found == tag) kept.push_back(static_cast<int32_t>(found - tags.begin()));
    }
  }
  return part;
}

}  // namespace mote
