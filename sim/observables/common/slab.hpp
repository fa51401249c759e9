#pragma once

#include <optional>

#include "kernels/core/buffer.hpp"
#include "kernels/observe/cell_list.hpp"
#include "sim/comm/all_to_all.hpp"

namespace mote {

/// An id range's particles may be anywhere, so for a neighbour search each rank takes a slab of space.
class Slab {
 public:
  /// Every rank gives its own points, on its device.
  Slab(Device& device, Communicator& ranks, const Box& box, std::span<const SearchPoint> points,
       double range);

  /// The view has only positions and consecutive tags. It includes neighbours of the slab, but not as
  /// centres.
  ParticleView particles() const {
    return {.position = {positions_.data(), tags_.size()}, .tag = tags_.span()};
  }
  std::span<const std::uint8_t> roles() const { return roles_.span(); }
  /// Takes a value for each of particles(), and returns the centres' values by their original tags.
  std::vector<double> send_to_output_copy(std::vector<double> values, size_t tags) const;

 private:
  std::optional<AllToAllPlan> all_to_all_;
  std::vector<int32_t> sent_tags_;  ///< Negative for a copy.
  Buffer<double> positions_;
  Buffer<int32_t> tags_;
  Buffer<std::uint8_t> roles_;
};

}  // namespace mote
