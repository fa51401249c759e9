#pragma once

#include <span>
#include <utility>
#include <vector>

#include "kernels/core/device.hpp"

namespace mote {

/// A buffer owns an array on a device, and must not outlive that device.
template <class T>
class Buffer {
 public:
  explicit Buffer(Device& device, size_t size = 0, Memory memory = Memory::device)
      : device_(&device), memory_(memory) {
    reserve(size);
  }
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) { upload(values); }
  Buffer(Buffer&& other) noexcept
      : device_(other.device_), memory_(other.memory_), items_(std::exchange(other.items_, {})) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(memory_, other.memory_);
    std::swap(items_, other.items_);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  /// Makes room for at least `size` items. Growing discards the contents, so old and new never coexist.
  void reserve(size_t size) {
    if (size <= items_.size()) return;
    release();
    items_ = {static_cast<T*>(device_->allocate(size * sizeof(T), memory_)), size};
  }

  /// Reserves a sixteenth more than `size`, so that a size that creeps up seldom reallocates.
  std::span<T> make_room(size_t size) {
    if (size > items_.size()) reserve(size + size / 16);
    return first(size);
  }

  T* data() const { return items_.data(); }
  size_t size() const { return items_.size(); }
  std::span<T> span() const { return items_; }
  std::span<T> first(size_t count) const { return items_.first(count); }

  void zero() { device_->zero(data(), items_.size_bytes()); }
  void upload(std::span<const T> values) { device_->upload(data(), values.data(), values.size_bytes()); }

  std::vector<T> download() const {
    std::vector<T> values(size());
    device_->download(values.data(), data(), items_.size_bytes());
    return values;
  }

  T download(size_t index) const {
    T value;
    device_->download(&value, data() + index, sizeof(T));
    return value;
  }

 private:
  void release() noexcept {
    if (!items_.empty()) device_->release(data(), items_.size_bytes(), memory_);
    items_ = {};
  }

  Device* device_;
  Memory memory_;
  std::span<T> items_;
};

}  // namespace mote
