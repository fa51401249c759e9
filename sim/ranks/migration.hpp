#pragma once

#include "sim/ranks/courier.hpp"

namespace mote {

/// Sends particles on a device to the ranks that own their keys, and puts those that arrive in order.
class Migration {
 public:
  Migration(Device& device, Ranks& ranks);

  /// For sorted keys.
  std::vector<uint32_t> count_below(std::span<const uint64_t> keys, std::span<const uint64_t> bounds);
  /// For sorted keys, and the first key of each rank but the first.
  Route route_by(std::span<const uint64_t> keys, std::span<const uint64_t> cuts);

  /// `particles` are in the order of the route, and the cargo begins with their keys. Returns the keys that
  /// have arrived, in order.
  std::span<const uint64_t> send(const Route& route, const int32_t* particles, const Cargo& cargo,
                                 int key_bits, Traffic::Flow& flow);
  /// Stores what last arrived, in that order.
  void unpack(const Cargo& cargo) const;

 private:
  Device& device_;
  Ranks& ranks_;
  Courier courier_;
  const uint32_t* records_ = nullptr;
  int32_t arrivals_ = 0;
  Buffer<uint64_t> bounds_, keys_, sorted_keys_;
  Buffer<uint32_t> counts_;
  Buffer<int32_t> indices_, order_;
};

}  // namespace mote
