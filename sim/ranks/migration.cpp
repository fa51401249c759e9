#include "sim/ranks/migration.hpp"

#include "kernels/ops/registry.hpp"

namespace mote {

Migration::Migration(Device& device, Ranks& ranks)
    : device_(device),
      ranks_(ranks),
      courier_(device, ranks),
      bounds_(device),
      keys_(device),
      sorted_keys_(device),
      counts_(device),
      indices_(device),
      order_(device) {}

std::vector<uint32_t> Migration::count_below(std::span<const uint64_t> keys,
                                             std::span<const uint64_t> bounds) {
  bounds_.reserve(bounds.size());
  counts_.reserve(bounds.size());
  bounds_.upload(bounds);
  device_.for_each({}, static_cast<int32_t>(bounds.size()),
                   CountKeysBelow{keys, bounds_.data(), counts_.data()});
  std::vector<uint32_t> counts(bounds.size());
  device_.download(counts.data(), counts_.data(), std::span(counts).size_bytes());
  return counts;
}

Route Migration::route_by(std::span<const uint64_t> keys, std::span<const uint64_t> cuts) {
  std::vector<uint32_t> ends = count_below(keys, cuts);
  ends.push_back(keys.size());
  Route route{std::vector<int32_t>(ends.size())};
  std::adjacent_difference(ends.begin(), ends.end(), route.leaving.begin());
  route.arriving = ranks_.trade(route.leaving);
  return route;
}

std::span<const uint64_t> Migration::send(const Route& route, const int32_t* particles, const Cargo& cargo,
                                          int key_bits, Traffic::Flow& flow) {
  courier_.dispatch(route, cargo, particles, flow);
  records_ = courier_.collect();
  const int32_t count = arrivals_ = route.arrivals();
  device_.for_each(
      {}, count,
      UnpackRecords{Cargo().add(keys_.make_room(count).data()), records_, cargo.words, nullptr, 0});
  device_.for_each({}, count, CountUp{indices_.make_room(count).data()});
  device_.sort({keys_.first(count), indices_.first(count), sorted_keys_.make_room(count),
                order_.make_room(count), key_bits});
  return sorted_keys_.first(count);
}

void Migration::unpack(const Cargo& cargo) const {
  device_.for_each({}, arrivals_, UnpackRecords{cargo, records_, cargo.words, order_.data(), 0});
}

}  // namespace mote
