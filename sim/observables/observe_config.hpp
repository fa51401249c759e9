// The deck's `observe`, as typed values.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/schedule_config.hpp"

namespace mote {

enum class ObservableKind {
  conservation,
  virial,
  density_center,
  lagrangian_radii,
  bound_mass,
  radial_profile,
  orbital_elements
};

inline constexpr std::array observable_names = {"conservation",     "virial",     "density_center",
                                                "lagrangian_radii", "bound_mass", "radial_profile",
                                                "orbital_elements"};

struct ObservableConfig {
  ObservableKind kind = ObservableKind::conservation;
  std::optional<std::string> name, group;
  std::optional<Schedule> every;
  std::optional<std::vector<double>> fractions;
  std::optional<int64_t> bins, around;
  std::optional<double> min, max;
};

}  // namespace mote
