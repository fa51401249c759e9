#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/region.hpp"

namespace mote {
namespace {

void drop_cut_links(Structure& part, const std::vector<bool>& stays, const std::string& key) {
  std::vector<int32_t> new_index(stays.size());
  int32_t kept = 0;
  for (size_t i = 0; i < stays.size(); ++i) new_index[i] = stays[i] ? kept++ : -1;
  std::vector<std::string> losses;
  for (size_t kind = 0; kind < link_kind_names.size(); ++kind) {
    const Links& links = *part.topology.kinds()[kind];
    int64_t cut = 0;
    for (size_t link = 0; link < links.size(); ++link) {
      const std::span<const int32_t> members = links[link];
      const auto left = std::count_if(members.begin(), members.end(), [&](int32_t i) { return stays[i]; });
      cut += left > 0 && left < links.arity ? 1 : 0;
    }
    cut = part.slice.sum(cut);
    if (cut > 0) losses.push_back(fmt::format("{} {}{}", cut, link_kind_names[kind], cut == 1 ? "" : "s"));
  }
  part.topology.renumber(new_index);
  if (losses.empty()) return;
  part.warnings.push_back(
      fmt::format("{}: the region cuts through molecules, which lose {}", key, fmt::join(losses, ", ")));
}

}  // namespace

void carve(Structure& part, std::span<const RegionConfig> regions, Carving carving, const std::string& key) {
  if (regions.empty()) return;
  const Box box = part.box.value_or(Box{});
  const Vec3d middle = part.box ? box.origin + box.along_edges({0.5, 0.5, 0.5}) : Vec3d{};
  std::vector<bool> stays(part.size());
  for (size_t i = 0; i < part.size(); ++i) {
    const Vec3d point = part.position[i] - box.shift(box.image_of(part.position[i]));
    const bool is_inside = std::any_of(regions.begin(), regions.end(), [&](const RegionConfig& region) {
      return region_contains(region, middle, point);
    });
    stays[i] = is_inside == (carving == Carving::keep);
  }
  const int64_t left = part.slice.sum(std::count(stays.begin(), stays.end(), true));
  if (left == 0)
    throw KeyError(key, fmt::format("this leaves none of the part's {} particles", part.total()));
  if (left == part.total() && carving == Carving::remove) {
    part.warnings.push_back(key + ": no particle lies in the region");
  }
  if (part.slice.any(!part.topology.empty())) drop_cut_links(part, stays, key);
  part.for_each_array([&](auto& values) {
    size_t kept = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (stays[i]) values[kept++] = values[i];
    }
    values.resize(kept);
    values.shrink_to_fit();
  });
  part.slice = Slice::of(part.slice.ranks, part.size());
}

}  // namespace mote
