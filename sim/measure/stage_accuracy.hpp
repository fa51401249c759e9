// How well a stage under gravity has kept within its method's range.
#pragma once

#include <array>
#include <optional>

#include "sim/comm/archive.hpp"

namespace mote {

constexpr double energy_error_to_warn_of = 1e-3;
constexpr double default_max_energy_error = 0.05;

/// Begins the error of a run that was stopped for leaving that range.
constexpr std::string_view out_of_range_prefix = "out of range";

struct StageAccuracy {
  /// What WHFast's step could not follow.
  struct Unresolved {
    std::array<int64_t, 2> ids{};
    std::string description;
  };

  std::optional<double> energy_error;  ///< At the last check. Only a stage that conserves energy has any.
  double worst_energy_error = 0;       ///< In size, over the checks.
  int64_t stuck_bodies = 0;            ///< The most at one time that wanted a shorter block step than any,
  int64_t levels_wanted = 0;           ///< and how many levels would have served them.
  std::optional<Unresolved> unresolved;

  /// Takes the worse of each figure.
  void pool(const StageAccuracy& other);
  void persist(Archive& archive, const std::string& prefix);
};

}  // namespace mote
