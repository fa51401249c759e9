#pragma once

#include <filesystem>
#include <memory>
#include "sim/model/system.hpp"

namespace mote {

/// A whole frame in angstrom and ps, as the formats of biomolecular programs hold it.
struct MolecularFrame {
  int64_t step = 0;
  double time = 0;
  std::optional<Box> box;
  std::vector<Vec3d> position, velocity;

  /// On ranks, the leader calls this within with_pieces().
  static MolecularFrame of(const System& system, const State& state, UnitSystem units);
};

/// These formats need lengths in angstrom. Throws InputError.
void check_units_are_atomic(const System& system, std::optional<UnitSystem> units);

/// A binary trajectory that grows by a frame at a time. Its functions throw RunError.
class FrameAppender {
 public:
  struct Layout {
    int32_t atoms;
    bool has_box, has_velocities;
    bool goes_on;  ///< The file is there, with whole frames.
  };

  virtual ~FrameAppender() = default;
  /// The file is whole after each frame.
  virtual void append(const MolecularFrame& frame) = 0;
  /// Only this many of the file's first bytes are ever written again.
  virtual int64_t changing_bytes() const = 0;
};

using OpenAppender = std::unique_ptr<FrameAppender> (*)(const std::filesystem::path&, FrameAppender::Layout);

template <class Appender>
std::unique_ptr<FrameAppender> make_appender(const std::filesystem::path& path,
                                             FrameAppender::Layout layout) {
  return std::make_unique<Appender>(path, layout);
}

}  // namespace mote
