#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/molecules/connected_sets.hpp"

namespace mote {
namespace {

/// For each particle, the lowest index among those that bonded interactions join it to.
std::vector<int64_t> connected_sets(const Structure& part) {
  ConnectedSets sets(part.size());
  for (const BondedList* interactions : part.topology.kinds()) {
    for (size_t k = 0; k < interactions->members.size(); ++k)
      sets.join(interactions->members[k], interactions->members[k - k % interactions->arity]);
  }
  return mapped(indices_below(part.size()), [&](int32_t i) { return int64_t{sets.lowest(i)}; });
}

std::vector<int64_t> distinct_in_order(std::vector<int64_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// Settles the molecules that have particles on both sides. Bonded interactions say what a molecule is, and
/// where there are none, molecule ids do.
void resolve_split_molecules(const Structure& part, std::optional<SplitMolecules> wanted,
                             const std::string& key, std::vector<bool>& stays) {
  const bool has_bonded = part.id_range.allreduce_or(!part.topology.empty());
  if (wanted == SplitMolecules::cut || !(has_bonded || part.collective_has(part.molecule))) return;
  const std::vector<int64_t> molecule = has_bonded ? connected_sets(part) : part.molecule;
  std::array<std::vector<int64_t>, 2> sides;
  for (size_t i = 0; i < part.size(); ++i) {
    if (has_bonded || molecule[i] != 0) sides.at(stays[i] ? 1 : 0).push_back(molecule[i]);
  }
  // No bonded interaction leaves an id range, but an id may.
  for (std::vector<int64_t>& side : sides) {
    side = distinct_in_order(std::move(side));
    if (!has_bonded) side = distinct_in_order(part.id_range.allgatherv(std::move(side)));
  }
  // A file may well give all its atoms one id.
  if (!has_bonded && sides[0].size() == 1 && sides[0] == sides[1]) return;
  std::vector<int64_t> split;
  std::ranges::set_intersection(sides[0], sides[1], std::back_inserter(split));
  const int64_t count = has_bonded ? part.id_range.allreduce_sum(split.size()) : std::ssize(split);
  if (count > 0 && !wanted) {
    throw KeyError(
        key, fmt::format("the region's surface runs through {} molecule{}. Give the part split_molecules: "
                         "keep or remove for the whole of each, or cut to drop the atoms on one side",
                         count, count == 1 ? "" : "s"));
  }
  for (size_t i = 0; i < part.size(); ++i) {
    if (std::ranges::binary_search(split, molecule[i])) stays[i] = wanted == SplitMolecules::keep;
  }
}

void warn_of_removed_charge(Structure& part, const std::vector<bool>& stays, const std::string& key) {
  if (!part.collective_has(part.charge)) return;
  const double removed =
      part.id_range.allreduce_exact_sum(part.size(), [&](size_t i) { return stays[i] ? 0 : part.charge[i]; });
  if (std::abs(removed) > 0.01)
    part.warnings.push_back(
        fmt::format("{}: this takes a net charge of {:.6g} out of the part", key, removed));
}

}  // namespace

bool region_contains(const RegionConfig& region, Vec3d middle, Vec3d point) {
  if (const auto& sphere = region.sphere) {
    if (norm2(point - sphere->center.value_or(middle)) > square(sphere->radius)) return false;
  }
  if (const auto& slab = region.slab) {
    const double along = point[static_cast<int>(slab->axis)];
    if (along < slab->min.value_or(along) || along > slab->max.value_or(along)) return false;
  }
  if (const auto& cylinder = region.cylinder) {
    Vec3d across = point - cylinder->center.value_or(middle);
    across[static_cast<int>(cylinder->axis)] = 0;
    if (norm2(across) > square(cylinder->radius)) return false;
  }
  return !region.block ||
         (upper(point, region.block->min) == point && lower(point, region.block->max) == point);
}

void carve(Structure& part, const PartConfig& recipe, Carving carving, const std::string& key) {
  const std::span<const RegionConfig> regions = carving == Carving::keep ? recipe.keep : recipe.remove;
  if (regions.empty()) return;
  const Box box = part.box.value_or(Box{});
  const Vec3d middle = part.box ? box.origin + box.along_edges({0.5, 0.5, 0.5}) : Vec3d{};
  std::vector<bool> stays(part.size());
  for (size_t i = 0; i < part.size(); ++i) {
    const Vec3d point = part.position[i] - box.shift(box.image_of(part.position[i]));
    const bool is_inside = std::ranges::any_of(
        regions, [&](const RegionConfig& region) { return region_contains(region, middle, point); });
    stays[i] = is_inside == (carving == Carving::keep);
  }
  resolve_split_molecules(part, recipe.split_molecules, key, stays);
  const int64_t left = part.id_range.allreduce_sum(std::count(stays.begin(), stays.end(), true));
  if (left == 0)
    throw KeyError(key, fmt::format("this leaves none of the part's {} particles", part.total()));
  if (left == part.total() && carving == Carving::remove)
    part.warnings.push_back(key + ": this removes no particle");
  warn_of_removed_charge(part, stays, key);
  if (!part.topology.empty()) {
    std::vector<int32_t> new_index(stays.size());
    int32_t kept = 0;
    for (size_t i = 0; i < stays.size(); ++i) new_index[i] = stays[i] ? kept++ : -1;
    part.topology.renumber(new_index);
  }
  part.for_each_array([&](auto& values) {
    size_t kept = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      if (stays[i]) values[kept++] = values[i];
    }
    values.resize(kept);
    values.shrink_to_fit();
  });
  part.id_range = IdRange::of(part.id_range.ranks, part.size());
}

}  // namespace mote
