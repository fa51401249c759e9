#pragma once

#include "sim/engine.hpp"
#include "sim/view/glimpse.hpp"

namespace mote {

/// Reads columns from an engine, changing nothing in it. Velocities must be level with positions, and the
/// energy needs forces that were evaluated with tallies.
class ColumnReader {
 public:
  explicit ColumnReader(const Engine& engine);

  static std::vector<std::string> names();

  /// Queues a column of every particle into the device's memory.
  void queue(const std::string& name, std::span<float> values) { queue(name, 1, values); }
  /// These columns on the host, for at most this many particles.
  Glimpse glimpse(int64_t step, double time, std::span<const std::string> columns, int32_t most_particles);

 private:
  void queue(const std::string& name, int32_t stride, std::span<float> values);

  const Engine& engine_;
  Vec3d origin_;
  Buffer<float> given_;
  Buffer<float> column_;
};

}  // namespace mote
