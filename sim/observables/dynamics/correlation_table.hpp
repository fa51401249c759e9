// A time correlation's averages over its origins, and what follows from them.
#pragma once

#include "kernels/observe/tracks.hpp"
#include "sim/observables/common/observable.hpp"

namespace mote {

/// What one origin has given so far, starting with the lag zero.
struct OriginHistory {
  std::vector<double> lags, values, scatters;
};

class CorrelationTable {
 public:
  CorrelationTable(Correlation kind, int dimensions) : kind_(kind), dimensions_(dimensions) {}

  /// Adds the origin's next lag, which is also the number of its row. `means` are those of CompareTracks.
  void add(OriginHistory& origin, double lag, const Totals& means, int32_t particles);

  size_t size() const { return averages_.size() / quantities; }
  Named<double> row(size_t index) const;
  Named<Estimate> estimates() const;
  void persist(Archive& archive, const std::string& prefix);

 private:
  enum Quantity : size_t {
    time,
    value,
    squared,
    x,
    y,
    z,
    diffusion,
    value_scatter,
    diffusion_scatter,
    quantities
  };

  Estimate average(size_t index, Quantity quantity) const {
    return Estimate::of(averages_[index * quantities + quantity]);
  }
  /// With one origin, the error comes from the scatter among the particles.
  Estimate with_error(size_t index, Quantity quantity, Quantity scatter) const;
  Named<Estimate> diffusion_constant() const;
  double relaxation_time() const;

  Correlation kind_;
  int dimensions_;
  std::vector<BlockAverage> averages_;
};

}  // namespace mote
