#pragma once

#include <functional>

#include "kernels/core/buffer.hpp"

namespace mote {

/// The most steps that the host queues before it waits.
constexpr int32_t max_batch_phases = 64;

/// Values that may differ from step to step. The host works out a row for each phase before it queues a
/// batch, so a ramp needs no host work between steps, and no kernel of its own.
template <class T>
class PhaseTable {
 public:
  using RowAt = std::function<std::vector<T>(int64_t step)>;

  PhaseTable(Device& device, bool changes, RowAt row_at)
      : row_at_(std::move(row_at)),
        changes_(changes),
        first_(row_at_(0)),
        rows_(device, first_.size() * (changes ? max_batch_phases : 1)) {
    rows_.upload(first_);
  }

  void plan(int64_t first_step, int32_t phases) {
    if (!changes_) return;
    std::vector<T> rows;
    for (int32_t phase = 0; phase < phases; ++phase) {
      const std::vector<T> row = row_at_(first_step + phase);
      rows.insert(rows.end(), row.begin(), row.end());
    }
    rows_.upload(rows);
  }

  bool changes() const { return changes_; }
  std::span<const T> row(int32_t phase) const {
    return rows_.span().subspan(changes_ ? phase * first_.size() : 0, first_.size());
  }
  /// On the host, for a table that does not change.
  const T& front() const { return first_.front(); }

 private:
  RowAt row_at_;
  bool changes_;
  std::vector<T> first_;
  Buffer<T> rows_;
};

}  // namespace mote
