// Statistics of a series that is seen once and not kept.
#pragma once

#include <cstdint>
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

 private:
  struct Level {
    std::int64_t count = 0;
    double mean = 0;
    double squares = 0;
    double unpaired = 0;
  };
  std::vector<Level> levels_;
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
