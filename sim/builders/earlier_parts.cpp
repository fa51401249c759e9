#include "sim/builders/earlier_parts.hpp"

#include "kernels/core/errors.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/periodic_links.hpp"
#include "sim/builders/parts/placement.hpp"
#include "sim/builders/parts/room.hpp"

namespace mote {
namespace {

/// As assembling the system will leave them.
std::vector<Vec3d> final_positions(Structure part, const PartConfig& recipe, const TypeTable& types,
                                   const std::optional<Box>& box) {
  if (part.box && box && part.box->size == box->size) {
    apply_images(part, *box);
  } else if (part.box) {
    make_molecules_whole(part);
  }
  if (!recipe.rotate.empty()) {
    std::vector<std::optional<double>> declared;
    declared.reserve(part.labels.size());
    for (const TypeLabel& label : part.labels) declared.push_back(types.declared(label).mass);
    std::vector<double> masses(part.size());
    for (size_t i = 0; i < part.size(); ++i) masses[i] = part.mass_of(i, declared[part.label[i]]).value_or(1);
    part.velocity.resize(part.size());
    rotate_part(part, masses, recipe.rotate);
  }
  return std::move(part.position);
}

}  // namespace

EarlierParts::EarlierParts(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
                           const Box& room)
    : radius_(config.system[earlier.size()].random.value().min_distance / 2) {
  const PartConfig& recipe = config.system[earlier.size()];
  // An orbit sets the parts' distance itself.
  if (earlier.empty() || radius_ == 0 || recipe.orbit) return;
  const Vec3d copies = recipe.replicate.as<double>();
  Box own{recipe.position, {room.size.x * copies.x, room.size.y * copies.y, room.size.z * copies.z}};
  own.boundary = boundaries_of(config.box);
  std::vector<Structure> boxes;
  for (const Structure& part : earlier)
    boxes.push_back({.box = part.box, .knows_boundaries = part.knows_boundaries});
  boxes.push_back({.box = own});
  Box box = box_of_parts(config.box, boxes).value();

  // What lies along an open axis must not be folded back into the box.
  const Vec3d reach = Vec3d{1, 1, 1} * (2 * radius_ + (recipe.rotate.empty() ? 0 : norm(own.size)));
  const Vec3d low = own.origin - reach;
  const Vec3d high = own.origin + own.size + reach;
  std::vector<Vec3d> near;
  for (size_t index = 0; index < earlier.size(); ++index) {
    if (config.system[index].orbit) continue;
    for (const Vec3d at : final_positions(earlier[index], config.system[index], types, box)) {
      bool is_near = true;
      for (int axis = 0; axis < 3; ++axis)
        is_near &= box.periodic(axis) || (at[axis] > low[axis] && at[axis] < high[axis]);
      if (is_near) near.push_back(at);
    }
  }
  if (near.empty()) return;
  if (!recipe.rotate.empty())
    throw InputError("min_distance cannot be kept from the earlier parts if this one is rotated among them");
  for (int axis = 0; axis < 3; ++axis) {
    if (box.periodic(axis)) continue;
    box.origin[axis] = low[axis];
    box.size[axis] = high[axis] - low[axis];
    box.boundary[axis] = Boundary::periodic;
  }
  atoms_.emplace(box, 2 * radius_, static_cast<double>(near.size()));
  for (const Vec3d at : near) atoms_->add(at, radius_);
  check_particle_count(copies.x * copies.y * copies.z);
  for (int64_t copy = 0; copy < recipe.replicate.x * recipe.replicate.y * recipe.replicate.z; ++copy) {
    const Vec3<int64_t> place{copy % recipe.replicate.x, copy / recipe.replicate.x % recipe.replicate.y,
                              copy / recipe.replicate.x / recipe.replicate.y};
    offsets_.push_back(recipe.position + room.along_edges(place.as<double>()));
  }
}

bool EarlierParts::leave_room_at(Vec3d point) const {
  return std::ranges::all_of(offsets_,
                             [&](Vec3d offset) { return atoms_->overlap(point + offset, radius_) == 0; });
}

}  // namespace mote
