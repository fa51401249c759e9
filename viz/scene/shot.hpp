// One moment's particles, on their way to the renderer.
#pragma once

#include "sim/view/column_reader.hpp"

namespace mote {

/// The basic columns and the one that is coloured by.
constexpr size_t shot_columns = basic_columns.size() + 1;

/// It points into memory that its maker keeps.
struct Shot {
  /// The moment and box; and the coloured column, in whole or as a sample.
  const Glimpse* glimpse = nullptr;
  std::vector<std::string> fields;  ///< All that could be coloured by.
  std::string field;
  std::array<std::span<const float>, shot_columns> columns;
  bool on_gpu = false;  ///< Then the columns lie one after another in CUDA's memory.
};

/// A field that the glimpse lacks gives the types.
Shot shot_of(const Glimpse& glimpse, std::string_view field);

/// Takes shots of an engine into a buffer on its device, where the next one replaces them.
class ReplicaShots {
 public:
  explicit ReplicaShots(Replica replica) : replica_(replica), reader_(replica), columns_(replica.device()) {}

  /// Returns once the columns are written, so that another thread may read them.
  Shot take(int64_t step, double time, std::string_view field);

 private:
  Replica replica_;
  ColumnReader reader_;
  Buffer<float> columns_;
  Glimpse sample_;
};

}  // namespace mote
