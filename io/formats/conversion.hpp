// Writing one file's frames in another format. It throws InputError, or RunError if writing fails.
#pragma once

#include "io/formats/frame_source.hpp"

namespace mote {

struct Conversion {
  int64_t first_frame = 0;  ///< Negative numbers count from the end.
  int64_t frames = 1;
  /// For a file that does not say; one whose units are no system of ours is converted to them.
  std::optional<UnitSystem> units;
  std::function<void(Structure&)> label;  ///< If given, it adds to each frame what the file does not hold.
};

/// The target is whole or absent. Returns warnings.
std::vector<std::string> convert_frames(const FrameSource& source, const std::filesystem::path& target,
                                        const Conversion& conversion);

}  // namespace mote
