#include "viz/scene/colors.hpp"

#include <algorithm>

#include "sim/base/ticks.hpp"

namespace mote {
namespace {

Vec3d channels_of(Color color) {
  return Vec3<uint32_t>{color.rgb >> 16, color.rgb >> 8 & 255, color.rgb & 255}.as<double>();
}

/// The hue is in turns from red.
Color color_of_hue(double hue, double saturation, double value) {
  Color color;
  for (const double sector : {5, 3, 1}) {
    const double along = std::fmod(sector + 6 * hue, 6);
    const double channel = value * (1 - saturation * std::clamp(std::min(along, 4 - along), 0.0, 1.0));
    color.rgb = color.rgb << 8 | static_cast<uint32_t>(std::lround(255 * channel));
  }
  return color;
}

}  // namespace

Color map_color(ColorMap map, double place) {
  // Nine even steps along each of van der Walt and Smith's maps, which are in the public domain; then
  // starlight.
  constexpr std::array<std::array<uint32_t, 9>, 5> maps = {{
      {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725},
      {0x0d0887, 0x4c02a1, 0x7e03a8, 0xaa2395, 0xcc4778, 0xe66c5c, 0xf89540, 0xfdc527, 0xf0f921},
      {0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4},
      {0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf},
      {0xffa862, 0xffc48e, 0xffdfbd, 0xfff4ea, 0xe6edff, 0xc3d5ff, 0xa6c0ff, 0x8fb0ff, 0x7da2ff},
  }};
  const auto& stops = maps.at(static_cast<size_t>(map));
  const double along = std::clamp(place, 0.0, 1.0) * 8;
  const int stop = std::min(static_cast<int>(along), 7);
  const Vec3d mixed =
      channels_of({stops.at(stop)}) * (stop + 1 - along) + channels_of({stops.at(stop + 1)}) * (along - stop);
  const Vec3<uint32_t> bytes = (mixed + Vec3d{0.5, 0.5, 0.5}).as<uint32_t>();
  return {bytes.x << 16 | bytes.y << 8 | bytes.z};
}

Color type_color(size_t type, Look look) {
  constexpr std::array<uint32_t, 10> paints = {0x58a6f0, 0xf59140, 0x52c48f, 0xe85d6a, 0xb08ae8,
                                               0xf2d25c, 0x4fd0d8, 0xe890c4, 0xc4c9d0, 0xa5c753};
  constexpr std::array<uint32_t, 6> lights = {0xffd2a0, 0x88b4ff, 0xff8f86, 0x96f0c8, 0xcfa2ff, 0xfff08c};
  return {look == Look::glow ? lights.at(type % lights.size()) : paints.at(type % paints.size())};
}

Color distinct_color(size_t index) {
  constexpr size_t palette_size = 10;
  constexpr double golden_turn = 0.381966;
  if (index < palette_size) return type_color(index, Look::spheres);
  const bool is_pale = index % 2 == 0;
  return color_of_hue(golden_turn * static_cast<double>(index), is_pale ? 0.3 : 0.8, is_pale ? 0.97 : 0.66);
}

Color rainbow_color(double place) { return color_of_hue(0.64 * (1 - place), 0.7, 0.93); }

Color ink_on(Color background) {
  return {dot(linear_light(background), Vec3d{0.2126, 0.7152, 0.0722}) > 0.18 ? 0x20242aU : 0xe4e8eeU};
}

Vec3d linear_light(Color color) {
  Vec3d light = channels_of(color) * (1.0 / 255);
  for (int channel = 0; channel < 3; ++channel) {
    const double coded = light[channel];
    light[channel] = coded <= 0.04045 ? coded / 12.92 : std::pow((coded + 0.055) / 1.055, 2.4);
  }
  return light;
}

void ColorRange::follow(std::span<const float> values, double offset,
                        std::optional<bool> wanted_logarithmic) {
  std::vector<double> sample;
  for (size_t i = 0; i < values.size(); i += values.size() / 16384 + 1) {
    const double value = values[i] + offset;
    if (std::isfinite(value) && (value > 0 || wanted_logarithmic != true)) sample.push_back(value);
  }
  if (sample.empty()) sample = {1};
  std::ranges::sort(sample);
  const double least = sample[sample.size() / 100];
  const double most = sample[sample.size() - 1 - sample.size() / 100];
  const bool has_range =
      high > low && logarithmic == wanted_logarithmic.value_or(logarithmic) && (least > 0 || !logarithmic);
  if (has_range && place_of(least) > -0.1 && place_of(most) < 1.1 && place_of(most) - place_of(least) > 0.4)
    return;

  logarithmic = wanted_logarithmic.value_or(least > 0 && most > 100 * least);
  const double size = std::max(std::abs(least), std::abs(most));
  // Floats cannot tell values apart that are closer than this.
  const double spread = most - least > 1e-5 * (size - std::abs(offset)) && most > least ? most - least
                        : size > 0                                                      ? size
                                                                                        : 1;
  const double step = round_step(spread / 5);
  low = logarithmic ? round_step(least) : std::floor(least / step) * step;
  high = logarithmic ? std::max(round_step(2.5 * most), 2 * low)
                     : std::max(std::ceil(most / step) * step, low + step);
}

double ColorRange::place_of(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

}  // namespace mote
