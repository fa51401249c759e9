// The deck's `observe`, as typed values.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/part_config.hpp"
#include "sim/config/schedule_config.hpp"

namespace mote {

enum class ObservableKind {
  conservation,
  virial,
  density_center,
  lagrangian_radii,
  bound_mass,
  radial_profile,
  orbital_elements,
  pressure_tensor,
  stress_strain,
  structure_counts,
  chain_size,
  density,
  rdf,
  structure_factor,
  profile,
  msd,
  self_scattering,
  velocity_autocorrelation
};

inline constexpr std::array observable_names = {"conservation",
                                                "virial",
                                                "density_center",
                                                "lagrangian_radii",
                                                "bound_mass",
                                                "radial_profile",
                                                "orbital_elements",
                                                "pressure_tensor",
                                                "stress_strain",
                                                "structure_counts",
                                                "chain_size",
                                                "density",
                                                "rdf",
                                                "structure_factor",
                                                "profile",
                                                "msd",
                                                "self_scattering",
                                                "velocity_autocorrelation"};

struct ObservableConfig {
  ObservableKind kind = ObservableKind::conservation;
  std::optional<std::string> name, group;
  std::optional<Schedule> every;
  std::optional<std::vector<double>> fractions;
  std::optional<int64_t> bins, around;
  std::optional<double> min, max;
  std::optional<std::vector<std::string>> stages;
  std::optional<std::array<std::string, 2>> between;
  std::optional<Axis> axis;
  std::optional<double> k, k_max, area, volume;
  std::optional<int64_t> vectors;
  std::optional<bool> molecules;

  bool watches(const std::string& stage) const { return !stages || std::ranges::count(*stages, stage) > 0; }
  /// These kinds are worked out on the host, and go on across stages.
  bool is_for_gravity() const { return kind <= ObservableKind::orbital_elements; }
  bool uses_volume() const {
    return kind == ObservableKind::pressure_tensor || kind == ObservableKind::stress_strain ||
           kind == ObservableKind::density || kind == ObservableKind::rdf || kind == ObservableKind::profile;
  }
  /// The others write their rows as a stage ends.
  bool is_series() const { return kind < ObservableKind::rdf; }
  bool is_time_correlation() const { return kind >= ObservableKind::msd; }
};

}  // namespace mote
