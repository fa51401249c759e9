// Links carry data between the GPUs of ranks in order with the launches, so the host need not wait for it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

namespace mote {

/// These bytes go to a rank, or come from it.
struct Message {
  std::int32_t rank;
  std::span<std::byte> bytes;
};

/// All memory is the device's. Every rank must make the same calls, in the same order.
class GpuLinks {
 public:
  virtual ~GpuLinks() = default;

  virtual void exchange(std::span<const Message> outgoing, std::span<const Message> incoming) = 0;
  /// Sums unsigned integers of 4 or 8 bytes.
  virtual void allreduce_words(std::span<std::byte> words, size_t word_bytes) = 0;
  virtual void allreduce_min(std::int32_t* value) = 0;
  /// `all` has room for each rank's bytes.
  virtual void allgather(std::span<const std::byte> own, std::byte* all) = 0;
};

/// What a rank tells the others before they link.
struct LinkOffer {
  bool can_link = false;
  bool sees_other_gpus = false;
  std::int32_t processors = 0;
  std::array<char, 16> card{};
  std::array<char, 128> meeting{};  ///< Where the ranks are to meet. Only the first rank has one.
};

struct LinkRequest {
  std::int32_t rank = 0, ranks = 1;
  std::array<char, 128> meeting{};
  /// This is called during every wait, and throws if another rank has failed.
  std::function<void()> heed_failures;
};

}  // namespace mote
