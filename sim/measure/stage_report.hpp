#pragma once

#include "kernels/gravity/body_event.hpp"
#include "sim/measure/sample.hpp"
#include "sim/measure/stage_accuracy.hpp"
#include "sim/measure/statistics.hpp"

namespace mote {

/// One replica's part in parallel tempering.
struct Exchanges {
  int64_t walker = 0;           ///< The replica in which its particles began the stage.
  int64_t tried = 0, made = 0;  ///< With the next hotter one.
};

struct StageReport {
  std::string name;
  int64_t steps = 0;    ///< Taken so far.
  double end_time = 0;  ///< Of the run, after those steps.
  double seconds = 0;   ///< Replicas that step together share the time equally.
  int64_t list_rebuilds = 0;
  bool conserves_energy = false;
  std::string ended_by;  ///< The `until` condition that was met, if one was.
  Named<BlockAverage> averages;
  Trend energy_trend;  ///< This and the last energy count what was lost as still there.
  double first_energy = 0;
  double last_energy = 0;
  Losses lost;
  std::optional<Exchanges> exchanges;
  StageAccuracy accuracy;

  /// These columns sum up the whole stage already, so their last value stands in place of a mean.
  static bool holds_last_value(std::string_view column) {
    return column == "megno" || column == "log_growth";
  }

  void add(const Sample& sample);
  void forget_averages();
  void persist(Archive& archive, const std::string& prefix);
};

}  // namespace mote
