#pragma once

namespace mote::gpu {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

constexpr int max_tile_threads = 384;
/// Shared memory that each thread of the list build needs beside the staged halo.
constexpr int build_bytes_per_thread = 80;
constexpr int build_fixed_bytes = 16;
/// The build gives up threads, until they need only this, to make room for a large halo.
constexpr int build_bytes_beside_halo = 128 * build_bytes_per_thread;

}  // namespace mote::gpu
