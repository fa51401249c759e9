#pragma once

#include "sim/engine/replica.hpp"
#include "sim/view/view_frame.hpp"

namespace mote {

/// Reads columns from an engine, changing nothing in it. Velocities must be level with positions, and the
/// energy and stress need forces that were evaluated with energies and virials.
class ColumnReader {
 public:
  explicit ColumnReader(Replica replica);

  static std::vector<std::string> names();
  /// Returns the columns worth copying. Gravity has no use for the stress and the crystal structure.
  std::vector<std::string> useful_names() const;

  /// Queues a column of every particle into the device's memory.
  void queue(const std::string& name, std::span<float> values) {
    queue(name, 1, replica_.system().topology.bonds.size() > 0, values);
  }
  /// Downloads these columns, for at most this many particles, in the order of their tags.
  ViewFrame view_frame(int64_t step, double time, std::span<const std::string> columns,
                       int32_t most_particles);

 private:
  void queue(const std::string& name, int32_t stride, bool by_tag, std::span<float> values);
  /// Fills given_.
  void prepare(const std::string& name);

  Replica replica_;
  Vec3d origin_;
  Buffer<float> given_{replica_.device()};
  Buffer<float> column_{replica_.device()};
};

}  // namespace mote
