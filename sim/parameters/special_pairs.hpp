#pragma once

#include <functional>

#include "kernels/neighbors/special_pairs.hpp"
#include "sim/model/system.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

/// The tags that each is bonded to.
std::vector<std::vector<int32_t>> bonded_neighbors(const System& system);

/// Calls visit(tag, other, bonds apart) for the particles up to `deepest` bonds from each, in the order of
/// the tags.
void for_each_bonded_neighbor(const System& system, int deepest,
                              const std::function<void(int32_t, int32_t, int)>& visit);

/// The pairs one, two and three bonds apart whose factor is not 1. The shortest path counts.
struct SpecialPairs {
  SpecialPairs() = default;
  SpecialPairs(const System& system, Vec3d factors_by_bonds_apart);

  ByTagTable<SpecialPartner>::Entries partners;
  std::vector<double> factors;  ///< Of each scaled list.
  int32_t longest_scaled_list = 0;
};

}  // namespace mote
