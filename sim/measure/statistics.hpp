// Statistics of a series that is seen once and not kept.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace mote {

class Archive;

/// A mean whose error bar allows for correlation, by repeated pairing (Flyvbjerg & Petersen 1989).
class BlockAverage {
 public:
  void add(double value);

  std::int64_t count() const { return levels_.empty() ? 0 : levels_.front().count; }
  double mean() const { return levels_.front().mean; }
  /// The largest standard error over the block lengths that leave at least 16 blocks. None for one sample.
  std::optional<double> error() const;

  void persist(Archive& archive, const std::string& name);
  /// Saves or restores many averages together. They may be empty.
  static void persist_all(Archive& archive, const std::string& name, std::vector<BlockAverage>& averages);

 private:
  struct Level {
    std::int64_t count = 0;
    double mean = 0;
    double squares = 0;
    double unpaired = 0;
  };
  std::vector<Level> levels_;
};

/// A result for the summary. What is unknown is NaN, and a plain number has no samples.
struct Estimate {
  double mean = std::numeric_limits<double>::quiet_NaN();
  double error = std::numeric_limits<double>::quiet_NaN();
  std::int64_t samples = 0;

  static Estimate of(const BlockAverage& average);
};

/// The mean of independent values, and its standard error. It passes over NaN.
class Spread {
 public:
  void add(double value);
  Estimate estimate() const;

 private:
  std::int64_t count_ = 0;
  double mean_ = 0, squares_ = 0;
};

/// The least-squares slope of y against x.
class Trend {
 public:
  void add(double x, double y);
  std::optional<double> slope() const;

  void persist(Archive& archive, const std::string& name);

 private:
  double count_ = 0, mean_x_ = 0, mean_y_ = 0, xx_ = 0, xy_ = 0;
};

}  // namespace mote
