#include "sim/observables/dynamics/correlation_table.hpp"

#include <numbers>

namespace mote {
namespace {

/// Einstein's relation over the second half of the lag, which leaves out the ballistic start.
Estimate einstein_diffusion(const OriginHistory& origin, int dimensions) {
  const double lag = origin.lags.back();
  if (lag <= 0) return {};
  const size_t half =
      std::upper_bound(origin.lags.begin(), origin.lags.end(), lag * (0.5 + 1e-9)) - origin.lags.begin() - 1;
  const double span = 2 * dimensions * (lag - origin.lags[half]);
  // A random walk's later growth is uncorrelated with its earlier, so their variances add.
  return {(origin.values.back() - origin.values[half]) / span,
          std::sqrt(std::abs(square(origin.scatters.back()) - square(origin.scatters[half]))) / span};
}

Estimate green_kubo_diffusion(const OriginHistory& origin, int dimensions) {
  double integral = 0;
  for (size_t k = 1; k < origin.lags.size(); ++k)
    integral += (origin.lags[k] - origin.lags[k - 1]) * (origin.values[k] + origin.values[k - 1]) / 2;
  return {integral / dimensions};
}

}  // namespace

void CorrelationTable::add(OriginHistory& origin, double lag, const Totals& means, int32_t particles) {
  const size_t first = origin.lags.size() * quantities;
  averages_.resize(std::max(averages_.size(), first + quantities));
  origin.lags.push_back(lag);
  origin.values.push_back(means[0]);
  origin.scatters.push_back(particles > 1 ? std::sqrt(std::abs(means[1] - square(means[0])) / (particles - 1))
                                          : Estimate{}.error);
  const Estimate constant = kind_ == Correlation::displacement ? einstein_diffusion(origin, dimensions_)
                            : kind_ == Correlation::velocity   ? green_kubo_diffusion(origin, dimensions_)
                                                               : Estimate{};
  const std::array<double, quantities> found = {
      lag,           means[0], means[1], means[2], means[3], means[4], constant.mean, origin.scatters.back(),
      constant.error};
  for (size_t quantity = 0; quantity < quantities; ++quantity) {
    if (!std::isnan(found.at(quantity))) averages_[first + quantity].add(found.at(quantity));
  }
}

Estimate CorrelationTable::with_error(size_t index, Quantity quantity, Quantity scatter) const {
  Estimate estimate = average(index, quantity);
  if (estimate.samples == 1) estimate.error = average(index, scatter).mean;
  return estimate;
}

Named<double> CorrelationTable::row(size_t index) const {
  const Estimate correlation = with_error(index, value, value_scatter);
  Named<double> columns = {{"lag", average(index, time).mean}};
  add_with_error(columns, std::array{"msd", "scattering", "vacf"}.at(static_cast<size_t>(kind_)),
                 correlation);
  if (kind_ == Correlation::displacement) {
    const double msd2 = square(correlation.mean);
    const double gaussian_ratio = dimensions_ / (dimensions_ + 2.0);
    columns.insert(
        columns.end(),
        {{"msd_x", average(index, x).mean},
         {"msd_y", average(index, y).mean},
         {"msd_z", average(index, z).mean},
         {"non_gaussian", msd2 > 0 ? gaussian_ratio * average(index, squared).mean / msd2 - 1 : 0}});
  }
  if (kind_ != Correlation::scattering)
    add_with_error(columns, "diffusion", with_error(index, diffusion, diffusion_scatter));
  columns.emplace_back("origins", static_cast<double>(correlation.samples));
  return columns;
}

// Short lags are biased and long ones are noisy. Among lags a factor of two apart, this finds the shortest
// that agrees with all longer ones, and takes the next.
Named<Estimate> CorrelationTable::diffusion_constant() const {
  constexpr double standard_errors = 2.5;
  const int64_t origins = average(0, value).samples;
  const int64_t fewest_origins = origins >= 32 ? 4 : 1;
  std::vector<size_t> rows;  // Longest first.
  for (size_t index = size() - 1; index > 0; --index) {
    if (average(index, diffusion).samples < fewest_origins) continue;
    if (rows.empty() || average(index, time).mean <= 0.501 * average(rows.back(), time).mean)
      rows.push_back(index);
  }
  if (rows.empty()) return {};
  const auto at = [&](size_t place) { return with_error(rows[place], diffusion, diffusion_scatter); };
  const auto agrees_with_longer = [&](size_t place) {
    bool agrees = true;
    for (size_t longer = 0; longer < place; ++longer) {
      agrees = agrees && std::abs(at(place).mean - at(longer).mean) <=
                             standard_errors * std::hypot(at(place).error, at(longer).error);
    }
    return agrees;
  };
  size_t level = 1;
  while (level < rows.size() && agrees_with_longer(level)) ++level;
  const size_t chosen = level > 1 ? level - 2 : 0;
  return {{"diffusion", at(chosen)},
          {"diffusion_lag", {average(rows[chosen], time).mean}},
          {"plateau_ratio", {average(rows.front(), time).mean / average(rows[level - 1], time).mean}}};
}

double CorrelationTable::relaxation_time() const {
  constexpr double level = 1 / std::numbers::e;
  for (size_t index = 1; index < size(); ++index) {
    const double before = average(index - 1, value).mean;
    const double after = average(index, value).mean;
    if (after <= level)
      return std::lerp(average(index - 1, time).mean, average(index, time).mean,
                       (before - level) / (before - after));
  }
  return Estimate{}.mean;
}

Named<Estimate> CorrelationTable::estimates() const {
  if (size() == 0) return {};
  if (kind_ == Correlation::scattering) return {{"relaxation_time", {relaxation_time()}}};
  return diffusion_constant();
}

void CorrelationTable::persist(Archive& archive, const std::string& prefix) {
  BlockAverage::persist_all(archive, prefix + "averages", averages_);
}

}  // namespace mote
