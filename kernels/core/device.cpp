#include "kernels/core/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "kernels/core/errors.hpp"

namespace mote {

void* Device::allocate(size_t bytes, Memory memory) {
  void* data = memory == Memory::host ? std::malloc(bytes) : try_allocate(bytes, memory);
  if (data == nullptr) {
    constexpr size_t mebibyte = 1 << 20;
    throw RunError(fmt::format("out of {} memory: {} MiB more are needed, with {} MiB already held on {}",
                               memory == Memory::device && info().is_gpu ? "GPU" : "host",
                               divide_up(bytes, mebibyte), held_bytes_ / mebibyte, info().name));
  }
  if (memory == Memory::device) {
    held_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
    ++allocation_epoch_;
  }
  return data;
}

void Device::release(void* data, size_t bytes, Memory memory) noexcept {
  if (memory == Memory::host) return std::free(data);
  deallocate(data, memory);
  if (memory == Memory::device) {
    held_bytes_ -= bytes;
    ++allocation_epoch_;
  }
}

}  // namespace mote
