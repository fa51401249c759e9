#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

/// Writes one row at each sample, and averages its columns.
class SeriesObservable : public Observable {
 public:
  Rows observe(const SampleContext& sampling) final {
    const Named<double> row = measure(sampling);
    names_.resize(row.size());
    averages_.resize(row.size());
    for (size_t column = 0; column < row.size(); ++column) {
      names_[column] = row[column].first;
      if (!std::isnan(row[column].second)) averages_[column].add(row[column].second);
    }
    return {row};
  }

  Named<Estimate> estimates() const final {
    Named<Estimate> found;
    for (const std::string& name : names_) found.emplace_back(name, Estimate::of(averages_.at(found.size())));
    return found;
  }

  void persist(Archive& archive, const std::string& prefix) override {
    archive.keep(prefix + "columns", names_);
    BlockAverage::persist_all(archive, prefix + "averages", averages_);
  }

 private:
  virtual Named<double> measure(const SampleContext& sampling) = 0;

  std::vector<std::string> names_;
  std::vector<BlockAverage> averages_;
};

}  // namespace mote
