#include "sim/molecules/group_atoms.hpp"
#include "sim/molecules/periodic_middle.hpp"
#include "sim/molecules/whole_molecules.hpp"

namespace mote {

/// Whole molecules count, since a bilayer's head groups alone may be nearer to each other across the water.
static Vec3d middle_of_molecules(const System& system, const WholeMolecules& molecules,
                                 const std::vector<bool>& is_member) {
  const Box& box = system.state.box;
  std::vector<Vec3d> points;
  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    if (std::ranges::none_of(molecules[molecule], [&](int32_t tag) { return is_member[tag]; })) continue;
    for (const int32_t tag : molecules[molecule])
      points.push_back(box.fractional(system.state.position[tag]));
  }
  const auto [x, y, z] = periodic_middles(points, system.id_range);
  // A gap in the vapour about a droplet says less than the droplet does.
  const auto place = [](const PeriodicMiddle& own) { return own.order > 0.5 ? own.mean : own.place; };
  return box.origin + box.along_edges({place(x), place(y), place(z)});
}

/// Returns the whole edges that bring each of these atoms to the rest.
static std::vector<Vec3i> gathering_shifts(const System& system, std::span<const int32_t> tags) {
  const Box& box = system.state.box;
  const WholeMolecules molecules(system.topology, system.size());
  std::vector<Vec3d> whole = system.state.position;
  molecules.join(whole, box);
  std::vector<bool> is_member(system.size());
  for (const int32_t tag : tags) is_member[tag] = true;
  const Vec3d middle = middle_of_molecules(system, molecules, is_member);
  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    Vec3d sum;
    for (const int32_t tag : molecules[molecule]) sum += whole[tag];
    const Vec3d center = sum * (1 / static_cast<double>(molecules[molecule].size()));
    const Vec3d shift = box.shift(box.nearest_image(center - middle));
    for (const int32_t tag : molecules[molecule]) whole[tag] -= shift;
  }
  return mapped(tags,
                [&](int32_t tag) { return box.nearest_image(whole[tag] - system.state.position[tag]); });
}

GroupAtoms::GroupAtoms(const System& system, std::vector<int32_t> tags)
    : id_range_(system.id_range), tags_(std::move(tags)), shifts_(gathering_shifts(system, tags_)) {
  for (size_t k = 0; k < tags_.size(); ++k)
    members_.push_back({static_cast<int32_t>(id_range_.first) + tags_[k], shifts_[k], system.mass[tags_[k]]});
  members_ = id_range_.allgatherv(std::move(members_));
  double mass = 0;
  for (const GroupMember& member : members_) mass += member.weight;
  for (GroupMember& member : members_)
    member.weight = mass > 0 ? member.weight / mass : 1 / static_cast<double>(members_.size());
}

std::vector<Vec3d> GroupAtoms::collective_positions(const State& state) const {
  std::vector<Vec3d> positions(tags_.size());
  for (size_t k = 0; k < tags_.size(); ++k)
    positions[k] = state.position[tags_[k]] + state.box.shift(shifts_[k]);
  return id_range_.allgatherv(std::move(positions));
}

Vec3d GroupAtoms::collective_center(const State& state) const {
  const std::vector<Vec3d> positions = collective_positions(state);
  Vec3d center;
  for (size_t k = 0; k < positions.size(); ++k) center += positions[k] * members_[k].weight;
  return center;
}

}  // namespace mote
