#include "sim/comm/all_to_all.hpp"

#include <numeric>

namespace mote {

AllToAllPlan::AllToAllPlan(Communicator& ranks, std::span<const int32_t> destinations)
    : ranks_(ranks), leaving_(ranks.size()) {
  for (const int32_t rank : destinations) ++leaving_[rank];
  std::vector<int32_t> next(leaving_.size());
  std::exclusive_scan(leaving_.begin(), leaving_.end(), next.begin(), 0);
  places_.reserve(destinations.size());
  for (const int32_t rank : destinations) places_.push_back(next[rank]++);
  arriving_ = ranks.alltoall(leaving_);
  arrivals_ = std::accumulate(arriving_.begin(), arriving_.end(), size_t{0});
}

void AllToAllPlan::exchange(std::span<std::byte> given, std::span<const int32_t> given_rows,
                            std::span<std::byte> taken, std::span<const int32_t> taken_rows,
                            size_t row_bytes) const {
  const auto messages_of = [&](std::span<std::byte> bytes, std::span<const int32_t> rows) {
    std::vector<Communicator::Message> messages;
    for (int32_t rank = 0; rank < ranks_.size(); ++rank) {
      messages.push_back({rank, bytes.first(rows[rank] * row_bytes)});
      bytes = bytes.subspan(rows[rank] * row_bytes);
    }
    return messages;
  };
  ranks_.post(messages_of(given, given_rows), messages_of(taken, taken_rows));
  ranks_.complete();
}

Cuts Cuts::even(Communicator& ranks, std::vector<int64_t> keys) {
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
  return {
      ranks.even_cuts(IdRange{&ranks}.allreduce_sum(keys.size()), 63, [&](std::span<const uint64_t> bounds) {
        std::vector<uint32_t> counts;
        for (const uint64_t bound : bounds)
          counts.push_back(std::ranges::lower_bound(keys, static_cast<int64_t>(bound)) - keys.begin());
        return counts;
      })};
}

}  // namespace mote
