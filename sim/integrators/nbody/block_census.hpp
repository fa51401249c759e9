#pragma once

#include "kernels/integrate/block_steps.hpp"
#include "sim/engine/engine.hpp"
#include "sim/measure/stage_accuracy.hpp"

namespace mote {

/// Waits for a block step's kick, notes any bodies that are stuck, and returns the deepest level in use.
inline int32_t end_substep(Engine& engine, int64_t step, const Buffer<BlockCensus>& result,
                           StageAccuracy& accuracy) {
  if (const Control control = engine.end_batch(); control.halted_for(Halt::blow_up))
    engine.fail(control.culprit, step);
  const BlockCensus census = result.download(0);
  if (census.stuck > 0)
    accuracy.pool({.stuck_bodies = census.stuck, .levels_wanted = census.deepest_wanted + 1});
  return census.deepest;
}

}  // namespace mote
