#include "sim/molecules/group_atoms.hpp"
#include "sim/molecules/whole_molecules.hpp"

namespace mote {

/// Returns the mean of fractional coordinates taken as angles, which does not depend on the atoms' images.
static Vec3d circular_mean(const System& system, std::span<const int32_t> tags) {
  const std::vector<double> sums = system.id_range.allreduce_exact_sums(6, [&](const auto& add) {
    for (const int32_t tag : tags) {
      const Vec3d edges = system.state.box.fractional(system.state.position[tag]);
      for (size_t axis = 0; axis < 3; ++axis) {
        const Vec3d point = on_unit_circle(2 * edges[static_cast<int>(axis)]);
        add(axis, point.x);
        add(3 + axis, point.y);
      }
    }
  });
  Vec3d mean;
  for (int axis = 0; axis < 3; ++axis) mean[axis] = std::atan2(sums[3 + axis], sums[axis]) / (2 * half_turn);
  return mean;
}

/// Returns the whole edges that bring each of these atoms to the rest.
static std::vector<Vec3i> gathering_shifts(const System& system, std::span<const int32_t> tags) {
  const Box& box = system.state.box;
  const WholeMolecules molecules(system.topology, system.size());
  std::vector<Vec3d> whole = system.state.position;
  molecules.join(whole, box);
  const Vec3d middle = box.origin + box.along_edges(circular_mean(system, tags));
  std::vector<bool> is_member(system.size());
  for (const int32_t tag : tags) is_member[tag] = true;
  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    Vec3d sum;
    double count = 0;
    for (const int32_t tag : molecules[molecule]) {
      if (is_member[tag]) sum += whole[tag];
      count += is_member[tag] ? 1 : 0;
    }
    if (count == 0) continue;
    const Vec3d shift = box.shift(box.nearest_image(sum * (1 / count) - middle));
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
