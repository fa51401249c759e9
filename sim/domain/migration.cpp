#include "sim/domain/migration.hpp"

#include "kernels/comm/halo.hpp"
#include "sim/state/particles.hpp"

namespace mote {

std::vector<uint32_t> Migration::count_below(std::span<const uint64_t> keys,
                                             std::span<const uint64_t> bounds) {
  bounds_.reserve(bounds.size());
  counts_.reserve(bounds.size());
  bounds_.upload(bounds);
  device_.for_each({}, static_cast<int32_t>(bounds.size()),
                   CountKeysBelow{keys, bounds_.data(), counts_.data()});
  return download_array(device_, counts_.data(), bounds.size());
}

TransferCounts Migration::transfer_by(std::span<const uint64_t> keys, std::span<const uint64_t> cuts) {
  std::vector<uint32_t> ends = count_below(keys, cuts);
  ends.push_back(keys.size());
  TransferCounts transfer{std::vector<int32_t>(ends.size())};
  std::adjacent_difference(ends.begin(), ends.end(), transfer.leaving.begin());
  transfer.arriving = ranks_.alltoall(transfer.leaving);
  return transfer;
}

std::span<const uint64_t> Migration::send(std::span<const uint64_t> keys, const int32_t* particles,
                                          std::span<const uint64_t> cuts, const FieldList& field_list,
                                          int key_bits, Traffic::Flow& flow) {
  const TransferCounts transfer = transfer_by(keys, cuts);
  exchange_.dispatch(transfer, field_list, particles, flow);
  sent_ = field_list;
  records_ = exchange_.collect();
  owned_ = transfer.arrivals();
  const int32_t rank = ranks_.rank();
  const int32_t first_staying = transfer.leaving_below(rank);
  device_.for_each({}, owned_,
                   ListSources{keys.subspan(first_staying, transfer.leaving[rank]), particles + first_staying,
                               records_, field_list.words, transfer.arriving_from_below(rank),
                               keys_.make_room(owned_).data(), sources_.make_room(owned_).data()});
  device_.sort({keys_.first(owned_), sources_.first(owned_), sorted_keys_.make_room(owned_),
                sorted_sources_.make_room(owned_), key_bits});
  return sorted_keys_.first(owned_);
}

void Migration::unpack(const FieldList& target) const {
  device_.for_each({}, owned_, CopyFromSources{sent_, target, records_, sorted_sources_.data()});
}

}  // namespace mote
