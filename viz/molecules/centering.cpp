#include "viz/molecules/centering.hpp"

#include <numbers>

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
  const Vec3d first = shift_into_box(offset, box);
  Vec3d best = first;
  for (int cell = 0; cell < 27 && box.tilted() && box.fully_periodic(); ++cell) {
    const Vec3d shift = first + box.shift({cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1});
    if (norm2(offset - shift) < norm2(offset - best)) best = shift;
  }
  return best;
}

}  // namespace

Centering::Centering(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone,
                     std::vector<bool> is_member)
    : molecules_(links_between(atoms, backbone), atoms.size()), is_member_(std::move(is_member)) {
  size_t member_molecules = 0;
  for (size_t molecule = 0; molecule < molecules_.size(); ++molecule)
    member_molecules +=
        std::ranges::any_of(molecules_[molecule], [&](int32_t atom) { return is_member_[atom]; }) ? 1 : 0;
  if (member_molecules == 1) return;
  // Molecules that are spread evenly along an edge have no middle there, and following one would shake the
  // picture.
  constexpr double least_order = 0.2;
  const State& state = atoms.system.state;
  const auto means = circular_means(state.position, state.box);
  for (int axis = 0; axis < 3; ++axis)
    holds_axis_.at(axis) = !state.box.periodic(axis) || std::abs(means.at(axis)) > least_order;
}

std::array<std::complex<double>, 3> Centering::circular_means(std::span<const Vec3d> positions,
                                                              const Box& box) const {
  std::array<std::complex<double>, 3> means;
  const auto members = static_cast<double>(std::count(is_member_.begin(), is_member_.end(), true));
  for (size_t atom = 0; atom < positions.size(); ++atom) {
    if (!is_member_[atom]) continue;
    const Vec3d edges = box.fractional(positions[atom]);
    for (int axis = 0; axis < 3; ++axis)
      means.at(axis) += std::polar(1 / members, 2 * std::numbers::pi * edges[axis]);
  }
  return means;
}

/// Brings the members' molecules to their images nearest the group, and returns the members' mean position.
Vec3d Centering::gather_members(std::span<Vec3d> positions, const Box& box) const {
  const auto means = circular_means(positions, box);
  const Vec3d middle =
      box.origin + box.along_edges(Vec3d{std::arg(means[0]), std::arg(means[1]), std::arg(means[2])} *
                                   (0.5 / std::numbers::pi));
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
