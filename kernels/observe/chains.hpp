// Molecules are made whole along their bonds, so that their sizes do not depend on the particles' images.
#pragma once

#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// A span gives one molecule's slots.
struct ChainSpan {
  int32_t first = 0, end = 0;
  int32_t head = -1, tail = -1;  ///< Negative if it has no ends.
};

struct ChainBead {
  Vec3d position;
  double mass = 0;
};

struct GatherBeads {
  ParticleView particles;
  Members members;
  std::span<ChainBead> beads;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t slot = members.slot(particles.tag[i]);
    if (slot >= 0) beads[slot] = {unwrapped_position(particles, i), particles.mass[i]};
  }
};

struct JoinChains {
  Box box;
  std::span<const ChainSpan> chains;
  std::span<const int32_t> parents;  ///< An earlier slot that each is bonded to, or else negative.
  std::span<ChainBead> beads;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    for (int32_t slot = chains[index].first; slot < chains[index].end; ++slot) {
      if (parents[slot] < 0) continue;
      Vec3d copies = box.in_edges(beads[slot].position - beads[parents[slot]].position);
      for (int axis = 0; axis < 3; ++axis) copies[axis] = box.periodic(axis) ? std::rint(copies[axis]) : 0;
      beads[slot].position -= box.along_edges(copies);
    }
  }
};

/// Sums the squared radius of gyration and end-to-end distance, and counts the chains that have ends.
struct SumChainSizes {
  using Rule = Summed;
  std::span<const ChainSpan> chains;
  std::span<const ChainBead> beads;

  MOTE_HOST_DEVICE Totals operator()(int32_t index) const {
    const ChainSpan chain = chains[index];
    double mass = 0;
    double spread = 0;
    Vec3d moment;
    for (int32_t slot = chain.first; slot < chain.end; ++slot) {
      const Vec3d offset = beads[slot].position - beads[chain.first].position;
      mass += beads[slot].mass;
      moment += offset * beads[slot].mass;
      spread += norm2(offset) * beads[slot].mass;
    }
    const double gyration2 = spread / mass - norm2(moment) / square(mass);
    if (chain.head < 0) return {gyration2};
    return {gyration2, norm2(beads[chain.head].position - beads[chain.tail].position), 1};
  }
};

}  // namespace mote
