#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

/// Averages a few quantities in each bin over the stage, and writes a row for each bin at its end.
class BinnedObservable : public Observable {
 public:
  BinnedObservable(int64_t bins, size_t quantities)
      : bins_(static_cast<int32_t>(bins)), quantities_(quantities), averages_(bins * quantities) {}

  Rows observe(const SampleContext& sampling) final {
    sample();
    Rows rows;
    for (int32_t bin = 0; bin < bins_ && sampling.ends_stage; ++bin) {
      if (average(bin, 0).samples > 0) rows.push_back(row_of(bin));
    }
    return rows;
  }

  void persist(Archive& archive, const std::string& prefix) final {
    BlockAverage::persist_all(archive, prefix + "averages", averages_);
    if (averages_.size() != bins_ * quantities_) Archive::fail(prefix + "averages");
  }

 protected:
  int32_t bins() const { return bins_; }
  void add(int32_t bin, size_t quantity, double value) { averages_[bin * quantities_ + quantity].add(value); }
  Estimate average(int32_t bin, size_t quantity) const {
    return Estimate::of(averages_[bin * quantities_ + quantity]);
  }

  /// The bin in which this quantity is largest.
  int32_t peak_of(size_t quantity) const {
    int32_t peak = 0;
    for (int32_t bin = 1; bin < bins_; ++bin) {
      if (average(peak, quantity).samples == 0 || average(bin, quantity).mean > average(peak, quantity).mean)
        peak = bin;
    }
    return peak;
  }

 private:
  /// A bin whose first quantity never gets a value has no row.
  virtual void sample() = 0;
  virtual Named<double> row_of(int32_t bin) const = 0;

  int32_t bins_;
  size_t quantities_;
  std::vector<BlockAverage> averages_;
};

}  // namespace mote
