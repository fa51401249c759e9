#include "sim/model/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mote {

std::span<const int32_t> Constraints::cluster_of(int32_t tag) const {
  std::span<const int32_t> found;
  for_each([&](const auto& shape) {
    if (std::ranges::count(tags_of(shape), tag) > 0) found = tags_of(shape);
  });
  return found;
}

std::string Constraints::describe() const {
  int64_t bonds = std::ssize(links);
  for (const ShakeCluster& shake_cluster : shake_clusters) bonds += shake_cluster.arms;
  std::string shaken = fmt::format("{} bonds of fixed length{}", bonds,
                                   links.empty() ? "" : fmt::format(", {} of them coupled", links.size()));
  if (waters.empty()) return shaken;
  return fmt::format("{} rigid waters with bonds of {:.6g} at {:.6g} degrees{}", waters.size(),
                     waters.front().oh,
                     std::asin(waters.front().hh / 2 / waters.front().oh) * 360 / half_turn,
                     bonds > 0 ? ", and " + shaken : "");
}

std::string name_particles(std::span<const int32_t> tags, std::span<const int64_t> ids) {
  std::string text = "particles ";
  for (size_t k = 0; k < tags.size(); ++k)
    text += fmt::format("{}{}", k == 0 ? "" : k + 1 == tags.size() ? " and " : ", ", ids[tags[k]]);
  return text;
}

}  // namespace mote
