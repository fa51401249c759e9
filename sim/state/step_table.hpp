#pragma once

#include <functional>

#include "kernels/core/buffer.hpp"

namespace mote {

/// The most steps that the host queues before it waits.
constexpr int32_t max_queued_steps = 64;

/// Values that may differ from step to step. The host works out a row for each step before it queues a
/// batch, so a ramp needs no host work between steps, and no kernel of its own.
template <class T>
class StepTable {
 public:
  using RowAt = std::function<std::vector<T>(int64_t step)>;

  StepTable(Device& device, bool changes, RowAt row_at)
      : row_at_(std::move(row_at)),
        changes_(changes),
        first_(row_at_(0)),
        rows_(device, first_.size() * (changes ? max_queued_steps : 1)) {
    rows_.upload(first_);
  }

  void plan(int64_t first_step, int32_t queued_steps) {
    if (!changes_) return;
    std::vector<T> rows;
    for (int32_t queued_step = 0; queued_step < queued_steps; ++queued_step) {
      const std::vector<T> row = row_at_(first_step + queued_step);
      rows.insert(rows.end(), row.begin(), row.end());
    }
    rows_.upload(rows);
  }

  bool changes() const { return changes_; }
  std::span<const T> row(int32_t queued_step) const {
    return rows_.span().subspan(changes_ ? queued_step * first_.size() : 0, first_.size());
  }
  /// Returns the host's copy of the first value, for a table that does not change.
  const T& front() const { return first_.front(); }

 private:
  RowAt row_at_;
  bool changes_;
  std::vector<T> first_;
  Buffer<T> rows_;
};

}  // namespace mote
