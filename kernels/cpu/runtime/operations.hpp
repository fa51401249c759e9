// Compiles the operations of a launches.inc for the CPU.
#pragma once

#include "kernels/cpu/runtime/reduce.hpp"

#define MOTE_FOR_EACH(work, ...)                                          \
  template <>                                                             \
  void cpu::for_each(int threads, int32_t count, const __VA_ARGS__& op) { \
    for_each_index(threads, count, work_per_element::work.cpu_task, op);  \
  }

#define MOTE_REDUCE(...)                                                                  \
  template <>                                                                             \
  Totals cpu::reduce(int threads, int32_t first, int32_t length, const __VA_ARGS__& op) { \
    return reduce_segment(threads, op, first, length);                                    \
  }
