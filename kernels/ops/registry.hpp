// The general operations of a device. Listing one here compiles it for both the CPU and the GPU.
#pragma once

#include <variant>

#include "kernels/ops/binning.hpp"
#include "kernels/ops/block_steps.hpp"
#include "kernels/ops/columns.hpp"
#include "kernels/ops/contacts.hpp"
#include "kernels/ops/exchange.hpp"
#include "kernels/ops/gravity_ops.hpp"
#include "kernels/ops/half_step.hpp"
#include "kernels/ops/halo.hpp"
#include "kernels/ops/hermite.hpp"
#include "kernels/ops/integrate.hpp"
#include "kernels/ops/reductions.hpp"
#include "kernels/ops/special_pairs.hpp"
#include "kernels/ops/step_sums.hpp"
#include "kernels/ops/tiling.hpp"

namespace mote {

struct ElementOp
    : std::variant<ResetControl, OpenStep<float>, OpenStep<double>, CloseStep, WrapAndKey, Permute,
                   RefreshSites<float>, RefreshSites<double>, MarkTileStarts, NumberTiles, FindHaloCells,
                   SizeTileLists, CheckTileCapacity, KeyBodies, GatherBodies, BoundChunks, BoundGroups,
                   ScatterGravity, PoseGravityQuery, StoreGravityQuery, ApplyExternal, DriftAll, BlockKick,
                   StartHermite, PlanHermiteStep, PredictHermite, CorrectHermite, PresentHermite,
                   RememberTrail, FindContacts, ReadColumn, AddShares<float>, AddShares<double>,
                   AddCorrections, RecountImages, FindTags, SeparateSpecialPairs, SwapReplicas, SumFewBodies,
                   KeepShare, PackRecords, UnpackRecords, ListSources, CopyFromSources, CountUp, KeyByTag,
                   CountKeysBelow, FindReaders, FindMissingPartners> {
  using variant::variant;
};

struct ReduceOp : std::variant<SumMotion, SumCorrections, SumTallies<float>, SumTallies<double>, FindBounds,
                               SumMassMoment, FindFarthest, SumPlanes<float>, SumPlanes<double>, SumDescent,
                               FindLargestForce> {
  using variant::variant;
};

}  // namespace mote
