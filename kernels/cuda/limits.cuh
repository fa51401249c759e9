#pragma once

namespace mote::gpu {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

constexpr int max_tile_threads = 384;
/// Shared memory that each thread of the list build needs beside the staged halo.
constexpr int build_bytes_per_thread = 80;
constexpr int dense_build_bytes_per_thread = 160;
constexpr int build_fixed_bytes = 16;
/// The build gives up threads, down to these, to make room for a large halo.
constexpr int least_build_threads = 96;

}  // namespace mote::gpu
