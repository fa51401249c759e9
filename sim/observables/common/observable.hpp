// One observable during one stage. docs/observables.md defines each column.
#pragma once

#include "sim/config/schedule.hpp"
#include "sim/engine/replica.hpp"
#include "sim/measure/statistics.hpp"
#include "sim/observables/common/observable_check.hpp"

namespace mote {

using Rows = std::vector<Named<double>>;

/// When an observable is taken: at a stage's start, on its schedule, or at the stage's end.
struct SampleContext {
  size_t stage = 0;
  StageClock clock;
  Schedule schedule;
  TimePoint now;
  bool ends_stage = false;
  double energy_lost_in_mergers = 0;
};

/// A constructor may use the engine's system and device but not its state, which may yet be restored.
class Observable {
 public:
  virtual ~Observable() = default;

  /// The forces must have been evaluated with energies and virials. Returns the rows that are ready to be
  /// written.
  virtual Rows observe(const SampleContext& sampling) = 0;
  /// The results so far, for the summary.
  virtual Named<Estimate> estimates() const = 0;
  virtual void persist(Archive& archive, const std::string& prefix) = 0;
};

/// An ObservableKind's `make`, for a class that is made from the settings, the replica and these arguments.
template <class Class, auto... Arguments>
std::unique_ptr<Observable> make_observable(const ObservableConfig& settings, const Config& /*config*/,
                                            const Replica& replica) {
  return std::make_unique<Class>(settings, replica, Arguments...);
}

/// Adds the columns NAME and NAME_error.
inline void add_with_error(Named<double>& row, const std::string& name, const Estimate& estimate) {
  row.emplace_back(name, estimate.mean);
  row.emplace_back(name + "_error", estimate.error);
}

}  // namespace mote
