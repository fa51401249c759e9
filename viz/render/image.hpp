#pragma once

#include <filesystem>
#include <vector>

#include "viz/scene/camera.hpp"

namespace mote {

struct Image {
  PictureSize size;
  std::vector<std::uint8_t> pixels;  ///< Red, green, blue and a spare byte, in rows from the bottom.
};

/// The file is whole or not there. Throws RunError.
void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace mote
