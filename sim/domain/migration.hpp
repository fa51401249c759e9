#pragma once

#include "sim/domain/halo_exchange.hpp"

namespace mote {

/// Sends particles on a device to the ranks that own their keys, and puts those that arrive in order.
class Migration {
 public:
  Migration(Device& device, Communicator& ranks) : device_(device), ranks_(ranks) {}

  /// Counts the keys below each bound. The keys must be sorted.
  std::vector<uint32_t> count_below(std::span<const uint64_t> keys, std::span<const uint64_t> bounds);
  /// The keys must be sorted. `cuts` has the first key of each rank but the first.
  TransferCounts transfer_by(std::span<const uint64_t> keys, std::span<const uint64_t> cuts);

  /// `particles` have these sorted keys, and the field list begins with each particle's key. Returns the keys
  /// that this rank then owns, in order.
  std::span<const uint64_t> send(std::span<const uint64_t> keys, const int32_t* particles,
                                 std::span<const uint64_t> cuts, const FieldList& field_list, int key_bits,
                                 Traffic::Flow& flow);
  /// Stores those particles in other arrays. The ones that stayed are read from the field list that was sent.
  void unpack(const FieldList& target) const;

 private:
  Device& device_;
  Communicator& ranks_;
  HaloExchange exchange_{device_, ranks_};
  FieldList sent_;
  const uint32_t* records_ = nullptr;
  int32_t owned_ = 0;
  Buffer<uint64_t> bounds_{device_}, keys_{device_}, sorted_keys_{device_};
  Buffer<uint32_t> counts_{device_};
  Buffer<int32_t> sources_{device_}, sorted_sources_{device_};
};

}  // namespace mote
