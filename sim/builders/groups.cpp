#include "sim/builders/groups.hpp"

#include <fmt/format.h>

#include <set>

#include "kernels/core/errors.hpp"
#include "sim/base/vectors.hpp"
#include "sim/builders/atom_selection.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/placement.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

void check_all_present(std::span<const int64_t> ids, const char* noun, const IdRange& id_range,
                       const std::function<bool(int64_t)>& is_here) {
  const auto holders = id_range.allreduce_sums(mapped(ids, [&](int64_t id) { return is_here(id) ? 1 : 0; }));
  if (const auto missing = std::ranges::find(holders, 0); missing != holders.end())
    throw InputError(fmt::format("no {} has the id {}", noun, ids[missing - holders.begin()]));
}

/// `values` gives each tag's id, or its molecule's.
void keep_range(std::vector<int32_t>& tags, std::span<const int64_t> values, int64_t low, int64_t high) {
  std::erase_if(tags, [&](int32_t tag) { return values[tag] < low || values[tag] > high; });
}

void keep_ids(std::vector<int32_t>& tags, const IdSelection& ids, const System& system) {
  if (ids.range) return keep_range(tags, system.id, ids.range->front(), ids.range->back());
  std::vector<bool> listed(system.size());
  check_all_present(ids.listed, "particle", system.id_range, [&](int64_t id) {
    const auto found = std::ranges::lower_bound(system.id, id);
    if (found == system.id.end() || *found != id) return false;
    listed[found - system.id.begin()] = true;
    return true;
  });
  std::erase_if(tags, [&](int32_t tag) { return !listed[tag]; });
}

void keep_molecules(std::vector<int32_t>& tags, const IdSelection& molecules, const System& system) {
  if (!system.id_range.allreduce_or(!system.molecule.empty()))
    throw InputError("the system has no molecules");
  if (const auto& range = molecules.range)
    return keep_range(tags, system.molecule, range->front(), range->back());
  const std::set<int64_t> listed(molecules.listed.begin(), molecules.listed.end());
  std::set<int64_t> missing = listed;
  for (const int64_t molecule : system.molecule) missing.erase(molecule);
  check_all_present(molecules.listed, "molecule", system.id_range,
                    [&](int64_t id) { return !missing.contains(id); });
  std::erase_if(tags, [&](int32_t tag) { return !listed.contains(system.molecule[tag]); });
}

void keep_region(std::vector<int32_t>& tags, const RegionConfig& region, const System& system) {
  const Box& box = system.state.box;
  const Vec3d middle = system.has_box ? box.origin + box.along_edges({0.5, 0.5, 0.5}) : Vec3d{};
  std::erase_if(tags, [&](int32_t tag) {
    const Vec3d position = system.state.position[tag];
    return !region_contains(region, middle, position - box.shift(box.image_of(position)));
  });
}

}  // namespace

Named<std::vector<int32_t>> select_groups(const Config& config, const System& system,
                                          std::span<const int32_t> part_of) {
  Named<std::vector<int32_t>> groups;
  for (const auto& entry : config.groups) {
    const std::string key = "groups." + entry.first;
    const GroupConfig& group = entry.second;
    std::vector<int32_t> tags = indices_below(system.size());
    if (group.part) {
      const auto part = static_cast<int32_t>(
          with_key(key + ".part", [&] { return find_part(config.system, *group.part, "part"); }));
      std::erase_if(tags, [&](int32_t tag) { return part_of[tag] != part; });
    }
    if (group.type) {
      const int32_t type = with_key(key + ".type", [&] { return find_type(system, *group.type); });
      std::erase_if(tags, [&](int32_t tag) { return system.type[tag] != type; });
    }
    if (group.ids) with_key(key + ".ids", [&] { keep_ids(tags, *group.ids, system); });
    if (group.molecules)
      with_key(key + ".molecules", [&] { keep_molecules(tags, *group.molecules, system); });
    if (group.select) {
      const std::vector<bool> is_selected =
          with_key(key + ".select", [&] { return select_atoms(system, *group.select); });
      std::erase_if(tags, [&](int32_t tag) { return !is_selected[tag]; });
    }
    keep_region(tags, group.region, system);
    if (!system.id_range.allreduce_or(!tags.empty()))
      throw KeyError(key, "no particle meets all of this group's conditions");
    tags.shrink_to_fit();
    groups.emplace_back(entry.first, std::move(tags));
  }
  return groups;
}

}  // namespace mote
