#include "sim/base/ticks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mote {
namespace {

/// Writes 2e+06 as 2e6.
std::string tick_label(double value, int digits) {
  std::string text = fmt::format("{:.{}g}", value == 0 ? 0 : value, digits);
  const size_t mark = text.find('e');
  return mark == std::string::npos
             ? text
             : fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
}

}  // namespace

double round_step(double most) {
  const double decade = std::pow(10, std::floor(std::log10(most)));
  return decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
}

std::vector<Tick> ticks_between(double low, double high, int wanted, bool logarithmic) {
  const bool by_decades = logarithmic && high > 20 * low;
  if (by_decades) {
    low = std::log10(low);
    high = std::log10(high);
  }
  const double step = std::max(by_decades ? 1.0 : 0.0, round_step(1.6 * (high - low) / wanted));
  std::vector<Tick> ticks;
  if (!std::isnormal(step)) return ticks;
  const double needed = std::log10(std::max(std::abs(low), std::abs(high)) / step) + 2;
  const int digits = std::clamp(static_cast<int>(needed), 5, 17);
  const double first = std::ceil(low / step - 1e-6);
  for (int index = 0; index < 4 * wanted && (first + index) * step <= high + 1e-6 * step; ++index) {
    const double value = by_decades ? std::pow(10, (first + index) * step) : (first + index) * step;
    ticks.push_back({value, tick_label(value, digits)});
  }
  return ticks;
}

}  // namespace mote
