#pragma once

#include "kernels/ops/special_pairs.hpp"
#include "sim/by_tag_table.hpp"
#include "sim/system.hpp"

namespace mote {

/// The pairs one, two and three bonds apart whose factor is not 1. The shortest path counts.
struct SpecialPairs {
  SpecialPairs() = default;
  SpecialPairs(const System& system, Vec3d factors_by_bonds_apart);

  ByTagTable<SpecialPartner>::Entries partners;
  std::vector<double> factors;  ///< Of each scaled list.
  int32_t longest_scaled_list = 0;
};

}  // namespace mote
