// One observable during one stage. docs/observables.md defines each column.
#pragma once

#include "sim/observables/statistics.hpp"
#include "sim/replica.hpp"
#include "sim/schedule.hpp"

namespace mote {

using Rows = std::vector<Named<double>>;

/// When an observable is taken: at a stage's start, on its schedule, or at the stage's end.
struct Occasion {
  size_t stage = 0;
  StageClock clock;
  Schedule schedule;
  Moment now;
  bool ends_stage = false;
  double energy_lost_in_mergers = 0;
};

/// A constructor may use the engine's system and device but not its state, which may yet be restored.
class Probe {
 public:
  virtual ~Probe() = default;

  /// The forces must have been evaluated with tallies. Returns the rows that are ready to be written.
  virtual Rows observe(const Occasion& occasion) = 0;
  /// The results so far, for the summary.
  virtual Named<Estimate> estimates() const = 0;
  virtual void persist(Archive& archive, const std::string& prefix) = 0;
};

/// Adds the columns NAME and NAME_error.
inline void add_with_error(Named<double>& row, const std::string& name, const Estimate& estimate) {
  row.emplace_back(name, estimate.mean);
  row.emplace_back(name + "_error", estimate.error);
}

}  // namespace mote
