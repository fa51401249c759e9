// One frame's particles, on their way to the renderer.
#pragma once

#include "sim/view/column_reader.hpp"

namespace mote {

/// The basic columns and the one that is coloured by.
constexpr size_t render_input_columns = basic_columns.size() + 1;

/// A render input points into memory that its maker keeps.
struct RenderInput {
  /// The view frame gives the step, time and box, and the coloured column in whole or as a sample.
  const ViewFrame* view_frame = nullptr;
  std::vector<std::string> fields;  ///< All that could be coloured by.
  std::string field;
  std::array<std::span<const float>, render_input_columns> columns;
  bool on_gpu = false;  ///< Then the columns lie one after another in CUDA's memory.
};

/// A field that the view frame lacks gives the types.
RenderInput render_input_of(const ViewFrame& view_frame, std::string_view field);

/// Takes render inputs of an engine into a buffer on its device, where the next one replaces them.
class ReplicaRenderInputs {
 public:
  explicit ReplicaRenderInputs(Replica replica)
      : replica_(replica), reader_(replica), columns_(replica.device()) {}

  /// Later inputs are on the host and in the order of the tags, as a styled system needs them. Paths need the
  /// ids and velocities too.
  void keep_on_host(bool with_motion) {
    host_columns_.assign(basic_columns.begin(), basic_columns.end());
    if (with_motion) host_columns_.insert(host_columns_.end(), {"id", "vx", "vy", "vz"});
  }
  /// Returns once the columns are written, so that another thread may read them.
  RenderInput take(int64_t step, double time, std::string_view field);

 private:
  Replica replica_;
  ColumnReader reader_;
  Buffer<float> columns_;
  ViewFrame sample_;
  std::vector<std::string> host_columns_;
};

}  // namespace mote
