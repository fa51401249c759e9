#pragma once

#include "sim/model/system.hpp"
#include "sim/state/field_arrays.hpp"

namespace mote {

/// A raw copy of the moving state. Taking one is all that output costs the step; sorting it by tag is left
/// to the thread that writes it.
class Frame {
 public:
  Frame(Device& device, int32_t particles, bool with_accelerations = false,
        Memory memory = Memory::pinned_host);

  /// Reuses the state's memory.
  void unpack(State& state, int32_t replica = 0) const;

  int64_t step = 0;
  double time = 0;
  std::vector<double> energy;  ///< By tag.

 private:
  friend class Particles;
  FieldArrays fields_;
  size_t count_;
  std::vector<Box> boxes_;
};

}  // namespace mote
