#pragma once

#include "kernels/observe/chains.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Molecules laid out in slots, so that each particle comes after one that it is bonded to.
struct ChainLayout {
  std::vector<ChainSpan> chains;
  std::vector<int32_t> tags, parents;
};

/// Every molecule of two or more particles that has one of these members. One whose bonds make a tree has
/// ends: those of its longest path.
ChainLayout lay_out_chains(const System& system, std::span<const int32_t> members);

}  // namespace mote
