#include "viz/molecules/guessed_bonds.hpp"

#include "viz/molecules/element_styles.hpp"

namespace mote {

std::vector<int32_t> guessed_bonds(const System& system, std::span<const int32_t> residue_starts) {
  constexpr double tolerance = 0.35;
  // Pairs are tried one by one, so a residue as large as a whole solid must be cut short.
  constexpr int32_t most_partners = 1000;
  const std::vector<int64_t>& elements = system.names.element;
  const std::vector<double> radii =
      mapped(elements, [](int64_t symbol) { return element_style(symbol).covalent_radius; });
  const auto size_of = [&](size_t residue) { return residue_starts[residue + 1] - residue_starts[residue]; };
  std::vector<int32_t> bonds;
  for (size_t residue = 0; residue + 1 < residue_starts.size(); ++residue) {
    if (size_of(residue) == 1) continue;
    const int32_t next = residue_starts[residue + 1];
    const int32_t end =
        residue + 2 < residue_starts.size() && size_of(residue + 1) > 1 ? residue_starts[residue + 2] : next;
    for (int32_t atom = residue_starts[residue]; atom < next; ++atom) {
      for (int32_t other = atom + 1; other < std::min(end, atom + most_partners); ++other) {
        const bool has_hydrogen = elements[atom] == packed_name("H") || elements[other] == packed_name("H");
        if (elements[atom] == 0 || elements[other] == 0 || (has_hydrogen && other >= next)) continue;
        const Vec3d apart =
            system.state.box.shortest(system.state.position[other] - system.state.position[atom]);
        if (norm2(apart) < square(radii[atom] + radii[other] + tolerance))
          bonds.insert(bonds.end(), {atom, other});
      }
    }
  }
  return bonds;
}

}  // namespace mote
