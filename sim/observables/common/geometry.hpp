// The volume and the length scale that observables use.
#pragma once

#include "sim/engine/replica.hpp"

namespace mote {

/// Returns the volume that the key `volume` or `area` gives, or else the box's.
inline double observed_volume(const ObservableConfig& settings, const Box& box) {
  for (int axis = 0; axis < 3 && settings.area; ++axis) {
    if (box.periodic(axis)) return *settings.area * norm(box.edge(axis));
  }
  return settings.volume.value_or(box.volume());
}

/// Returns the mean distance between particles in the starting volume.
inline double mean_spacing(const ObservableConfig& settings, const System& system) {
  return system.spacing_in(observed_volume(settings, system.state.box));
}

/// Default ranges are rounded, so that their bins have round edges.
inline double to_two_digits(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

}  // namespace mote
