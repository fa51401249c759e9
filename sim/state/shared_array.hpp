#pragma once

#include <memory>

#include "kernels/core/buffer.hpp"

namespace mote {

/// An array of doubles or 64-bit integers on a device. A script may keep it for as long as the device lives.
struct SharedArray {
  std::shared_ptr<Buffer<std::byte>> bytes;
  size_t rows = 0, columns = 1;
  bool has_integers = false;

  /// Makes room, in new memory if anyone else still holds the old.
  template <class T>
  T* renew(Device& device, size_t count) {
    if (bytes.use_count() != 1) bytes = std::make_shared<Buffer<std::byte>>(device);
    rows = count;
    columns = sizeof(T) / sizeof(double);
    has_integers = std::is_integral_v<T>;
    return reinterpret_cast<T*>(bytes->make_room(std::max<size_t>(count, 1) * sizeof(T)).data());
  }
};

}  // namespace mote
