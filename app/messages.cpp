#include "app/messages.hpp"

#include <fmt/core.h>

#include <array>

namespace mote {

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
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
