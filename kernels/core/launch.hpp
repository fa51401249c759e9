// An operation is a functor over an index, which a device can run without knowing it. Naming it in a folder's
// launches.inc compiles it for both back ends, and one that is not named there fails to link. A sweeps.inc
// does the same for passes over the neighbour lists.
#pragma once

#include <array>
#include <span>

#include "kernels/core/control.hpp"

namespace mote {

/// A reduction gives up to eight quantities in one sweep.
using Totals = std::array<double, 8>;

/// How many elements go in one block of GPU threads, and in one task for a CPU thread.
struct LaunchSize {
  int gpu_block;
  int32_t cpu_task;
};

/// An operation's launch size is chosen by the work that one element takes.
namespace work_per_element {
constexpr LaunchSize least{256, 2048};
constexpr LaunchSize light{128, 2048};
constexpr LaunchSize heavy{128, 256};
constexpr LaunchSize most{64, 128};
/// This is for an operation whose threads work in a Team.
constexpr LaunchSize in_teams{256, 2};
}  // namespace work_per_element

namespace cpu {
template <class Op>
void for_each(int threads, int32_t count, const Op& op);
template <class Op>
Totals reduce(int threads, int32_t first, int32_t length, const Op& op);
template <class Pass>
void sweep(int threads, const Pass& pass);
}  // namespace cpu

namespace gpu {
struct Queue;
template <class Op>
void for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const Op& op);
template <class Op>
void reduce(const Queue& queue, AbortFlag abort_flag, int32_t length, const Op& op,
            std::span<Totals> results);
template <class Pass>
void sweep(const Queue& queue, AbortFlag abort_flag, const Pass& pass);
}  // namespace gpu

}  // namespace mote

// Each back end defines MOTE_FOR_EACH(work, Op), MOTE_REDUCE(Op) and MOTE_SWEEP(Pass). These name a template
// over Real in both precisions. NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot be in
// parentheses.
#define MOTE_FOR_EACH_REAL(work, Op) \
  MOTE_FOR_EACH(work, Op<float>)     \
  MOTE_FOR_EACH(work, Op<double>)
#define MOTE_REDUCE_REAL(Op) MOTE_REDUCE(Op<float>) MOTE_REDUCE(Op<double>)
#define MOTE_SWEEP_REAL(Pass) MOTE_SWEEP(Pass<float>) MOTE_SWEEP(Pass<double>)
// NOLINTEND(bugprone-macro-parentheses)
