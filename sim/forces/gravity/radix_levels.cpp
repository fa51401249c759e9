#include "sim/forces/gravity/radix_levels.hpp"

#include "kernels/fmm/passes.hpp"

namespace mote {

RadixLevels::RadixLevels(Device& device, int32_t count, int64_t served, int least_levels)
    : device_(device), count_(count), levels_(least_levels), keys_(device, count) {
  while (served << fmm::level_bits * (levels_ - 1) < count) ++levels_;
}

void RadixLevels::sort(int key_bits) {
  device_.sort({keys_.span(), indices_.span(), sorted_keys_.span(), order_.span(), key_bits});
}

std::span<const int32_t> RadixLevels::keep_order() {
  std::swap(indices_, order_);
  return indices_.span();
}

RadixLevels::Marks RadixLevels::mark(const fmm::Kinds& kinds, bool with_fine_keys, int parting_bits) {
  std::array<uint32_t, 2> outcome{};
  device_.zero(leaves_before_.data() + count_, sizeof(outcome));
  device_.run_fmm({}, count_,
                  fmm::MarkCells{sorted_keys_.span(), keys_.first(with_fine_keys ? count_ : 0), kinds,
                                 levels_, ranks_.span(), leaves_before_.span(), parting_bits});
  device_.exclusive_scan(leaves_before_.first(count_ + 1));
  device_.download(outcome.data(), leaves_before_.data() + count_, sizeof(outcome));
  return {static_cast<int32_t>(outcome[0]), outcome[1] != 0};
}

fmm::Numbering RadixLevels::number(int32_t leaves) {
  const fmm::Numbering numbering{levels_, leaves, first_bodies_.make_room(leaves + 1),
                                 upper_.make_room(static_cast<size_t>(levels_ - 1) * leaves + 1)};
  device_.run_fmm({}, count_ + 1, fmm::ListLeaves{ranks_.span(), leaves_before_.span(), numbering});
  device_.exclusive_scan(numbering.upper);
  device_.run_fmm({}, levels_ + 1, fmm::FindLevelStarts{numbering, starts_.span()});
  level_starts_ = starts_.download();
  return numbering;
}

}  // namespace mote
