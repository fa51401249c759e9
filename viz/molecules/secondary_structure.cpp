#include "viz/molecules/secondary_structure.hpp"

namespace mote {
namespace {

class BackboneHydrogenBonds {
 public:
  BackboneHydrogenBonds(std::span<const BackboneResidue> backbone, std::span<const Vec3d> positions)
      : backbone_(backbone), positions_(positions) {}

  bool are_in_one_chain(int32_t first, int32_t last) const {
    return first >= 0 && last < std::ssize(backbone_) && backbone_[first].chain == backbone_[last].chain;
  }

  /// Whether the first residue's C=O accepts the second's N-H.
  bool bond(int32_t acceptor, int32_t donor) const {
    if (!are_in_one_chain(donor - 1, donor) || backbone_[donor].is_proline) return false;
    const BackboneResidue& before = backbone_[donor - 1];
    if (!backbone_[acceptor].has_peptide_atoms() || !before.has_peptide_atoms() || backbone_[donor].n < 0)
      return false;
    const Vec3d c = positions_[backbone_[acceptor].c];
    const Vec3d o = positions_[backbone_[acceptor].o];
    const Vec3d n = positions_[backbone_[donor].n];
    // The hydrogen is placed opposite the previous C=O, since a file need not have it.
    const Vec3d away = positions_[before.c] - positions_[before.o];
    const Vec3d h = n + away * (1 / norm(away));
    const double kilocalories =
        0.084 * 332 * (1 / norm(o - n) + 1 / norm(c - h) - 1 / norm(o - h) - 1 / norm(c - n));
    return kilocalories < -0.5;
  }

  bool turn(int32_t first, int32_t length) const {
    return are_in_one_chain(first, first + length) && bond(first, first + length);
  }

  bool bridge(int32_t i, int32_t j) const {
    if (std::abs(i - j) < 3 || !are_in_one_chain(i - 1, i + 1) || !are_in_one_chain(j - 1, j + 1))
      return false;
    const bool is_parallel = (bond(i - 1, j) && bond(j, i + 1)) || (bond(j - 1, i) && bond(i, j + 1));
    return is_parallel || (bond(i, j) && bond(j, i)) || (bond(i - 1, j + 1) && bond(j - 1, i + 1));
  }

  std::vector<bool> bridged_residues() const {
    constexpr double reach = 7.5;
    const auto guide = [&](int32_t residue) { return positions_[backbone_[residue].guide]; };
    std::vector<int32_t> order =
        indices_where(backbone_.size(), [&](int32_t residue) { return std::isfinite(guide(residue).x); });
    std::ranges::sort(order, {}, [&](int32_t residue) { return guide(residue).x; });
    std::vector<bool> is_bridged(backbone_.size());
    for (auto i = order.begin(); i != order.end(); ++i) {
      for (auto j = i + 1; j != order.end() && guide(*j).x - guide(*i).x < reach; ++j) {
        if (norm2(guide(*j) - guide(*i)) < square(reach) && bridge(*i, *j))
          is_bridged[*i] = is_bridged[*j] = true;
      }
    }
    return is_bridged;
  }

 private:
  std::span<const BackboneResidue> backbone_;
  std::span<const Vec3d> positions_;
};

}  // namespace

std::vector<SecondaryStructure> assign_secondary_structure(std::span<const BackboneResidue> backbone,
                                                           std::span<const Vec3d> positions) {
  const BackboneHydrogenBonds bonds(backbone, positions);
  const auto count = static_cast<int32_t>(backbone.size());
  std::vector<SecondaryStructure> structure(count);
  const std::vector<bool> is_bridged = bonds.bridged_residues();
  // A strand goes on across a bulge of one residue.
  for (const int32_t step : {1, 2}) {
    for (int32_t first = 0; first < count; ++first) {
      if (bonds.are_in_one_chain(first, first + step) && is_bridged[first] && is_bridged[first + step])
        std::fill_n(structure.begin() + first, step + 1, SecondaryStructure::strand);
    }
  }
  for (const int32_t length : {4, 3}) {
    for (int32_t first = 1; first < count; ++first) {
      if (!bonds.turn(first - 1, length) || !bonds.turn(first, length)) continue;
      const std::span residues = std::span(structure).subspan(first, length);
      if (length == 4 || std::ranges::count(residues, SecondaryStructure::strand) == 0)
        std::ranges::fill(residues, SecondaryStructure::helix);
    }
  }
  return structure;
}

}  // namespace mote
