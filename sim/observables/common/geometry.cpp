#include "sim/observables/common/geometry.hpp"

namespace mote {
namespace {

double to_two_digits(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

}  // namespace

double observed_volume(const ObservableConfig& settings, const Box& box) {
  for (int axis = 0; axis < 3 && settings.area; ++axis) {
    if (box.periodic(axis)) return *settings.area * norm(box.edge(axis));
  }
  return settings.volume.value_or(box.volume());
}

double mean_spacing(const ObservableConfig& settings, const System& system) {
  return system.spacing_in(observed_volume(settings, system.state.box));
}

double rdf_range(const ObservableConfig& settings, const System& system) {
  return settings.max.value_or(to_two_digits(4 * mean_spacing(settings, system)));
}

double largest_wave_number(const ObservableConfig& settings, const System& system) {
  return settings.k_max.value_or(to_two_digits(16 / mean_spacing(settings, system)));
}

std::array<double, 2> profile_range(const ObservableConfig& settings, const Box& box) {
  const auto axis = static_cast<int>(settings.axis.value());
  return {settings.min.value_or(box.origin[axis]), settings.max.value_or(box.origin[axis] + box.size[axis])};
}

}  // namespace mote
