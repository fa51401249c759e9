#include "sim/measure/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "sim/comm/archive.hpp"

namespace mote {

void BlockAverage::add(double value) {
  for (size_t depth = 0;; ++depth) {
    if (depth == levels_.size()) levels_.emplace_back();
    Level& level = levels_[depth];
    const double deviation = value - level.mean;
    level.mean += deviation / static_cast<double>(++level.count);
    level.squares += deviation * (value - level.mean);
    if (level.count % 2 == 1) {
      level.unpaired = value;
      return;
    }
    value = (value + level.unpaired) / 2;
  }
}

std::optional<double> BlockAverage::error() const {
  constexpr std::int64_t fewest_blocks = 16;
  if (count() < 2) return std::nullopt;
  double largest = 0;
  for (const Level& level : levels_) {
    if (level.count < std::min(fewest_blocks, count())) break;
    const auto blocks = static_cast<double>(level.count);
    largest = std::max(largest, std::sqrt(level.squares / (blocks * (blocks - 1))));
  }
  return largest;
}

void BlockAverage::persist(Archive& archive, const std::string& name) {
  std::vector<double> flat;
  for (const Level& level : levels_) {
    flat.insert(flat.end(), {static_cast<double>(level.count), level.mean, level.squares, level.unpaired});
  }
  archive.keep(name, flat);
  if (flat.size() % 4 != 0) Archive::fail(name);
  levels_.clear();
  for (size_t i = 0; i + 3 < flat.size(); i += 4) {
    levels_.push_back({std::llround(flat[i]), flat[i + 1], flat[i + 2], flat[i + 3]});
  }
}

void BlockAverage::persist_all(Archive& archive, const std::string& name,
                               std::vector<BlockAverage>& averages) {
  std::vector<int32_t> depths;
  std::vector<double> flat;
  for (const BlockAverage& average : averages) {
    depths.push_back(static_cast<int32_t>(average.levels_.size()));
    for (const Level& level : average.levels_)
      flat.insert(flat.end(), {static_cast<double>(level.count), level.mean, level.squares, level.unpaired});
  }
  archive.keep(name + "/depths", depths);
  archive.keep(name + "/levels", flat);
  averages.assign(depths.size(), {});
  size_t i = 0;
  for (size_t index = 0; index < depths.size(); ++index) {
    for (int32_t depth = 0; depth < depths[index]; ++depth, i += 4) {
      if (i + 3 >= flat.size()) Archive::fail(name + "/levels");
      averages[index].levels_.push_back({std::llround(flat[i]), flat[i + 1], flat[i + 2], flat[i + 3]});
    }
  }
}

Estimate Estimate::of(const BlockAverage& average) {
  if (average.count() == 0) return {};
  return {average.mean(), average.error().value_or(Estimate{}.error), average.count()};
}

void Trend::persist(Archive& archive, const std::string& name) {
  archive.keep(name + "/count", count_);
  archive.keep(name + "/mean_x", mean_x_);
  archive.keep(name + "/mean_y", mean_y_);
  archive.keep(name + "/xx", xx_);
  archive.keep(name + "/xy", xy_);
}

void Spread::add(double value) {
  if (std::isnan(value)) return;
  const double apart = value - mean_;
  mean_ += apart / static_cast<double>(++count_);
  squares_ += apart * (value - mean_);
}

Estimate Spread::estimate() const {
  Estimate estimate{.samples = count_};
  if (count_ > 0) estimate.mean = mean_;
  if (count_ > 1) estimate.error = std::sqrt(squares_ / static_cast<double>(count_ * (count_ - 1)));
  return estimate;
}

void Trend::add(double x, double y) {
  count_ += 1;
  const double dx = x - mean_x_;
  mean_x_ += dx / count_;
  mean_y_ += (y - mean_y_) / count_;
  xx_ += dx * (x - mean_x_);
  xy_ += dx * (y - mean_y_);
}

std::optional<double> Trend::slope() const { return xx_ > 0 ? std::optional(xy_ / xx_) : std::nullopt; }

}  // namespace mote
