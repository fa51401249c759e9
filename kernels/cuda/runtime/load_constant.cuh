#pragma once

#include <array>

#include "kernels/math/portable.hpp"

namespace mote::gpu {

/// Reads a record that no thread of this launch writes, in as few loads as its size allows.
template <class Record>
__device__ __forceinline__ Record load_constant(const Record* record) {
  using Chunk = std::conditional_t<sizeof(Record) % 16 == 0, int4,
                                   std::conditional_t<sizeof(Record) == 8, int2, int32_t>>;
  std::array<Chunk, sizeof(Record) / sizeof(Chunk)> chunks;
  MOTE_UNROLL
  for (size_t k = 0; k < chunks.size(); ++k) chunks[k] = __ldg(reinterpret_cast<const Chunk*>(record) + k);
  return std::bit_cast<Record>(chunks);
}

}  // namespace mote::gpu
