#include "viz/render/image.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cstring>

#include "kernels/core/errors.hpp"

namespace mote {

void write_png(const std::filesystem::path& path, const Image& image) {
  std::vector<std::uint8_t> colors(image.pixels.size() / 4 * 3);
  for (size_t pixel = 0; 3 * pixel < colors.size(); ++pixel)
    std::copy_n(&image.pixels[4 * pixel], 3, &colors[3 * pixel]);
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.size.width),
                   .height = static_cast<png_uint_32>(image.size.height),
                   .format = PNG_FORMAT_RGB};
  const std::filesystem::path partial = std::filesystem::path(path) += ".mote-partial";
  errno = 0;
  // A negative stride takes the rows from the bottom.
  if (png_image_write_to_file(&header, partial.c_str(), 0, colors.data(), -3 * image.size.width, nullptr) ==
          0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(),
                               errno != 0 ? std::strerror(errno) : header.message));
  }
}

}  // namespace mote
