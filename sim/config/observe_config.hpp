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

struct ObservableKind;

/// A place in observable_kinds().
enum class ObservableIndex {};

struct ObservableConfig {
  ObservableIndex kind{};
  std::optional<std::string> name, group, fit;
  std::optional<Schedule> every;
  std::optional<std::vector<double>> fractions;
  std::optional<int64_t> bins, around;
  std::optional<double> min, max;
  std::optional<std::vector<std::string>> stages, groups;
  std::optional<std::array<std::string, 2>> between;
  std::optional<Axis> axis;
  std::optional<std::vector<Axis>> axes;
  std::optional<double> k, k_max, area, volume, max_lag;
  std::optional<int64_t> vectors;
  std::optional<bool> molecules;
  std::optional<double> linking_length;
  std::optional<int64_t> least_members;

  bool watches(const std::string& stage) const { return !stages || std::ranges::count(*stages, stage) > 0; }
  const ObservableKind& info() const;
  /// Whether its kind has a use for this one of the optional keys.
  bool takes(std::string_view key) const;
  bool is_for_gravity() const;
  /// A series writes rows at each sample. Other observables write theirs as a stage ends.
  bool is_series() const;
  bool is_time_correlation() const;
};

}  // namespace mote
