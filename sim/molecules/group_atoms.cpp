#include "sim/molecules/group_atoms.hpp"
#include "sim/molecules/periodic_middle.hpp"
#include "sim/molecules/whole_molecules.hpp"

namespace mote {

/// Returns the whole edges that bring each of these atoms to the rest.
///
/// Along an axis on which their molecules leave a gap, those are kept on one side of it, since a bilayer's
/// head groups alone may be nearer to each other across the water. Otherwise only the atoms themselves have a
/// middle.
static std::vector<Vec3i> gathering_shifts(const System& system, std::span<const int32_t> tags) {
  const Box& box = system.state.box;
  const WholeMolecules molecules(system.topology, system.size());
  std::vector<Vec3d> whole = system.state.position;
  molecules.join(whole, box);
  std::vector<bool> is_member(system.size());
  for (const int32_t tag : tags) is_member[tag] = true;
  const auto in_group = [&](int32_t tag) { return is_member[tag]; };
  const auto in_edges = [&](int32_t tag) { return box.fractional(whole[tag]); };
  const std::vector<int32_t> touched =
      indices_where(static_cast<int32_t>(molecules.size()),
                    [&](int32_t molecule) { return std::ranges::any_of(molecules[molecule], in_group); });
  std::vector<Vec3d> points;
  for (const int32_t molecule : touched)
    std::ranges::transform(molecules[molecule], std::back_inserter(points), in_edges);
  const std::array of_molecules = periodic_middles(points, system.id_range);
  const std::array of_members = periodic_middles(mapped(tags, in_edges), system.id_range);

  for (int axis = 0; axis < 3; ++axis) {
    const PeriodicMiddle& all = of_molecules.at(axis);
    // A gap in the vapour about a droplet says less than the droplet does.
    const double middle = !all.has_gap ? of_members.at(axis).mean : all.order > 0.5 ? all.mean : all.place;
    for (const int32_t molecule : touched) {
      double sum = 0;
      double count = 0;
      for (const int32_t tag : molecules[molecule]) {
        if (!all.has_gap && !in_group(tag)) continue;
        sum += in_edges(tag)[axis];
        ++count;
      }
      const double images = box.periodic(axis) ? std::round(sum / count - middle) : 0;
      for (const int32_t tag : molecules[molecule]) whole[tag] -= box.edge(axis) * images;
    }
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
