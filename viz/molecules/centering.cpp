#include "viz/molecules/centering.hpp"

#include "kernels/math/all_images.hpp"
#include "sim/molecules/periodic_middle.hpp"

namespace mote {
namespace {

/// Adds links that hold a residue and a chain together where there are no bonds to do so.
Topology links_between(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone) {
  Topology links;
  std::vector<int32_t>& ends = links.bonds.members = atoms.system.topology.bonds.members;
  std::vector<bool> is_bonded(atoms.size());
  for (const int32_t atom : ends) is_bonded[atom] = true;
  for (size_t residue = 0; residue + 1 < atoms.residue_starts.size(); ++residue) {
    for (int32_t atom = atoms.residue_starts[residue] + 1; atom < atoms.residue_starts[residue + 1]; ++atom) {
      if (!is_bonded[atom]) ends.insert(ends.end(), {atom - 1, atom});
    }
  }
  for (size_t residue = 1; residue < backbone.size(); ++residue) {
    if (backbone[residue - 1].chain == backbone[residue].chain)
      ends.insert(ends.end(), {backbone[residue - 1].guide, backbone[residue].guide});
  }
  links.bonds.type.resize(ends.size() / 2);
  return links;
}

/// Returns the whole edges to subtract from an offset, for its image inside a box that is centred on zero.
Vec3d shift_into_box(Vec3d offset, const Box& box) {
  Vec3d edges = box.in_edges(offset);
  for (int axis = 0; axis < 3; ++axis) edges[axis] = box.periodic(axis) ? std::round(edges[axis]) : 0;
  return box.along_edges(edges);
}

/// Returns the same for the image that is nearest to zero.
Vec3d shift_to_nearest(Vec3d offset, const Box& box) {
  return box.fully_periodic() ? offset - nearest_of_all_images(box, offset) : shift_into_box(offset, box);
}

}  // namespace

Centering::Centering(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone,
                     std::vector<bool> is_member, bool may_be_scattered)
    : molecules_(links_between(atoms, backbone), atoms.size()), is_member_(std::move(is_member)) {
  size_t member_molecules = 0;
  for (size_t molecule = 0; molecule < molecules_.size(); ++molecule)
    member_molecules +=
        std::ranges::any_of(molecules_[molecule], [&](int32_t atom) { return is_member_[atom]; }) ? 1 : 0;
  if (member_molecules == 1) return;
  const State& state = atoms.system.state;
  const std::vector<Vec3d> members = members_in_edges(state.position, state.box);
  const std::array middles = periodic_middles(members);
  // Scattered molecules leave gaps by chance. They count only as a slab, or where chance cannot explain their
  // order.
  constexpr size_t fewest_in_slab = 300;
  const bool is_slab =
      std::ranges::count_if(middles, &PeriodicMiddle::is_clear) == 1 && members.size() >= fewest_in_slab;
  const double by_chance = 2.5 / std::sqrt(member_molecules);
  for (int axis = 0; axis < 3; ++axis) {
    const PeriodicMiddle& middle = middles.at(axis);
    holds_axis_.at(axis) = !state.box.periodic(axis) ||
                           (middle.is_clear() && (!may_be_scattered || is_slab || middle.order > by_chance));
  }
}

std::vector<Vec3d> Centering::members_in_edges(std::span<const Vec3d> positions, const Box& box) const {
  std::vector<Vec3d> members;
  for (size_t atom = 0; atom < positions.size(); ++atom) {
    if (is_member_[atom]) members.push_back(box.fractional(positions[atom]));
  }
  return members;
}

/// Brings the members' molecules to their images nearest the group, and returns the members' mean position.
Vec3d Centering::gather_members(std::span<Vec3d> positions, const Box& box) const {
  const auto [x, y, z] = periodic_middles(members_in_edges(positions, box));
  const Vec3d middle = box.origin + box.along_edges({x.place, y.place, z.place});
  Vec3d total;
  double members = 0;
  for (size_t molecule = 0; molecule < molecules_.size(); ++molecule) {
    Vec3d sum;
    double count = 0;
    for (const int32_t atom : molecules_[molecule]) {
      if (is_member_[atom]) sum += positions[atom];
      count += is_member_[atom] ? 1 : 0;
    }
    if (count == 0) continue;
    const Vec3d offset = sum * (1 / count) - middle;
    const Vec3d shift = holds_every_axis() ? shift_to_nearest(offset, box) : shift_into_box(offset, box);
    for (const int32_t atom : molecules_[molecule]) positions[atom] -= shift;
    total += sum - shift * count;
    members += count;
  }
  return total * (1 / members);
}

std::vector<Vec3d> Centering::centered(std::vector<Vec3d> positions, const Box& box, bool is_compact) const {
  molecules_.join(positions, box);
  Vec3d edges = box.fractional(gather_members(positions, box));
  for (int axis = 0; axis < 3; ++axis) edges[axis] = holds_axis_.at(axis) ? edges[axis] : 0.5;
  const Vec3d middle = box.origin + box.along_edges(edges);
  for (size_t molecule = 0; molecule < molecules_.size(); ++molecule) {
    const std::span<const int32_t> atoms = molecules_[molecule];
    Vec3d sum;
    for (const int32_t atom : atoms) sum += positions[atom];
    const Vec3d offset = sum * (1 / static_cast<double>(atoms.size())) - middle;
    const bool stays =
        holds_every_axis() && std::ranges::any_of(atoms, [&](int32_t atom) { return is_member_[atom]; });
    const Vec3d shift = stays        ? Vec3d{}
                        : is_compact ? shift_to_nearest(offset, box)
                                     : shift_into_box(offset, box);
    for (const int32_t atom : atoms) positions[atom] -= middle + shift;
  }
  return positions;
}

}  // namespace mote
