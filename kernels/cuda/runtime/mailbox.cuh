// Every queue of steps ends in a small read, for which the card stands idle. A kernel that writes straight to
// the host's memory, where the host is watching, takes half as long as a copy and a wait.
#pragma once

#include <cstring>

#include "kernels/cuda/runtime/each_element.cuh"

namespace mote::gpu {

class Mailbox {
 public:
  explicit Mailbox(Device& device) : slots_(device, 0, Memory::pinned_host) {}

  void open() {
    slots_.reserve(most_words);
    std::memset(slots_.data(), 0, most_words * sizeof(uint64_t));
  }

  static bool takes(const void* source, size_t bytes) {
    return bytes > 0 && bytes <= most_words * sizeof(uint32_t) &&
           (reinterpret_cast<uintptr_t>(source) | bytes) % sizeof(uint32_t) == 0;
  }

  /// If the words are long in coming, `wait` is called, since a launch that has failed would never post them.
  template <class Wait>
  void download(const Queue& queue, void* target, const void* source, size_t bytes, const Wait& wait) {
    const auto words = static_cast<int32_t>(bytes / sizeof(uint32_t));
    launch_each<256>(queue, {}, words, Post{static_cast<const uint32_t*>(source), slots_.data()});
    for (int32_t word = 0; word < words; ++word) {
      const std::atomic_ref slot(slots_.data()[word]);
      for (int32_t looks = 1; slot.load(std::memory_order_acquire) == 0; ++looks) {
        if (looks % (1 << 20) == 0) wait();
      }
      const auto value = static_cast<uint32_t>(slot.load(std::memory_order_relaxed));
      slot.store(0, std::memory_order_relaxed);
      std::memcpy(static_cast<std::byte*>(target) + word * sizeof(value), &value, sizeof(value));
    }
  }

  /// Each word carries its own sign that it has come, so the order of arrival does not matter.
  struct Post {
    const uint32_t* source;
    volatile uint64_t* slots;

    __device__ void operator()(int32_t word) const { slots[word] = uint64_t{1} << 32 | source[word]; }
  };

 private:
  static constexpr size_t most_words = 256;

  Buffer<uint64_t> slots_;
};

}  // namespace mote::gpu
