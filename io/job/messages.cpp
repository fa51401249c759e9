#include "io/job/messages.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/core/errors.hpp"

namespace mote {

ExitStatus report_error(const std::exception& error, const std::string& context) noexcept {
  std::string_view rest =
      dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of host memory" : error.what();
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    static_cast<void>(
        std::fprintf(stderr, "error: %s%.*s\n", context.c_str(), static_cast<int>(line.size()), line.data()));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return dynamic_cast<const InputError*>(&error) != nullptr ? ExitStatus::bad_input : ExitStatus::failed;
}

void print_warnings(std::span<const std::string> warnings, const std::string& context) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}{}\n", context, warning);
}

std::string describe_box(const Box& box) {
  std::string text = fmt::format("{:.6g} x {:.6g} x {:.6g}", box.size.x, box.size.y, box.size.z);
  if (box.tilted()) text += fmt::format(", tilts {:.6g} {:.6g} {:.6g}", box.xy, box.xz, box.yz);
  return text;
}

std::string describe_bytes(double bytes) {
  constexpr std::array units = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string describe_duration(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  if (seconds < 3600) return fmt::format("{:.1f} min", seconds / 60);
  return seconds < 2 * 86400 ? fmt::format("{:.1f} h", seconds / 3600)
                             : fmt::format("{:.3g} days", seconds / 86400);
}

}  // namespace mote
