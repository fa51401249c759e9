#include "io/formats/common/file_format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {

namespace fs = std::filesystem;

int64_t frame_index(const std::string& file, int64_t wanted, int64_t frames) {
  if (wanted >= frames || wanted < -frames)
    throw InputError(fmt::format("{} has {} frames, so there is no frame {}", file, frames, wanted));
  return wanted < 0 ? frames + wanted : wanted;
}

std::string extension_of(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".gz" ? extension_of(path.stem()) : extension;
}

bool is_named_as_deck(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

const FileFormat* format_of(const fs::path& path) {
  if (is_named_as_deck(path)) return nullptr;
  const std::string name = lowercase(path.filename().string());
  for (const std::string& pattern : {extension_of(path), name.substr(0, name.find('.')) + ".*"}) {
    for (const FileFormat& format : file_formats()) {
      if (std::ranges::count(format.extensions.value, pattern) > 0 ||
          std::ranges::count(format.read_only_extensions, pattern) > 0)
        return &format;
    }
  }
  return nullptr;
}

static bool is_writable(const FileFormat& format) {
  return format.is_text() || format.write_binary != nullptr || format.open_appender != nullptr;
}

const FileFormat& writable_format(const fs::path& path) {
  const FileFormat* format = format_of(path);
  if (format == nullptr || !is_writable(*format) || same_name(path.extension().string(), ".gz") ||
      std::ranges::count(format->read_only_extensions, extension_of(path)) > 0)
    throw InputError(
        fmt::format("cannot write {}: end the name in {}", shown(path.string()), writable_extensions()));
  return *format;
}

std::string writable_extensions() {
  std::vector<std::string> usual;
  for (const FileFormat& format : file_formats()) {
    if (is_writable(format)) usual.push_back(format.extensions.value.front());
  }
  return fmt::format("{} or {}", fmt::join(usual.begin(), usual.end() - 1, ", "), usual.back());
}

}  // namespace mote
