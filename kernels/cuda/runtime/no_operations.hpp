// Lets a build with no CUDA link the operations of a launches.inc. It has no GPU, so none of
// these is called.
#pragma once

#include <cstdlib>

#include "kernels/core/launch.hpp"

#define MOTE_FOR_EACH(work, ...)                                             \
  template <>                                                                \
  void gpu::for_each(const Queue&, AbortFlag, int32_t, const __VA_ARGS__&) { \
    std::abort();                                                            \
  }

#define MOTE_REDUCE(...)                                                                      \
  template <>                                                                                 \
  void gpu::reduce(const Queue&, AbortFlag, int32_t, const __VA_ARGS__&, std::span<Totals>) { \
    std::abort();                                                                             \
  }
#define MOTE_SWEEP(...)                                          \
  template <>                                                    \
  void gpu::sweep(const Queue&, AbortFlag, const __VA_ARGS__&) { \
    std::abort();                                                \
  }
