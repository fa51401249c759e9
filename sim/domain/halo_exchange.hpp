#pragma once

#include <numeric>

#include "kernels/comm/halo.hpp"
#include "kernels/core/buffer.hpp"
#include "sim/comm/communicator.hpp"

namespace mote {

/// How many records go to each rank, and how many come from each.
struct TransferCounts {
  std::vector<int32_t> leaving, arriving;
  bool keeps_own = true;  ///< The records for the rank itself stay where they are, and are not sent.

  int32_t arrivals() const { return std::accumulate(arriving.begin(), arriving.end(), 0); }
  int32_t leaving_below(int32_t rank) const {
    return std::accumulate(leaving.begin(), leaving.begin() + rank, 0);
  }
  int32_t arriving_from_below(int32_t rank) const {
    return std::accumulate(arriving.begin(), arriving.begin() + rank, 0);
  }
};

/// Sends a device's data to other ranks: by the GPUs' links, which never make the host wait; or else by MPI,
/// which may need it in pinned memory.
class HaloExchange {
 public:
  HaloExchange(Device& device, Communicator& ranks);

  /// Packs these particles, which are in the order of their ranks, and sends them. It skips those that stay.
  /// If `particles` is null they are the first of the arrays.
  void dispatch(const TransferCounts& transfer, const FieldList& field_list, const int32_t* particles,
                Traffic::Flow& flow);
  /// Waits for the records, in the order of their ranks. They last until the next dispatch.
  const uint32_t* collect();
  /// Waits for the records, and unpacks them from this particle on.
  void deliver(int32_t first_particle);

  /// Sums integers over the ranks. Any other type serves where all ranks but one have zero.
  template <class T>
  void allreduce_words(std::span<T> values) {
    allreduce_words(std::as_writable_bytes(values),
                    std::is_same_v<T, uint32_t> ? sizeof(uint32_t) : sizeof(uint64_t));
  }

 private:
  void allreduce_words(std::span<std::byte> words, size_t word_bytes);
  /// Runs the work on an idle device, and counts its time. With links it only queues the work.
  template <class Work>
  void timed(Traffic::Flow& flow, const Work& work);

  Device& device_;
  Communicator& ranks_;
  bool is_staged_;
  Buffer<uint32_t> outgoing_{device_}, incoming_{device_};
  Buffer<uint32_t> staged_out_{device_, 0, Memory::pinned_host}, staged_in_{device_, 0, Memory::pinned_host};

  // These describe the dispatch under way.
  FieldList field_list_;
  Traffic::Flow* flow_ = nullptr;
  int32_t arrivals_ = 0;
};

}  // namespace mote
