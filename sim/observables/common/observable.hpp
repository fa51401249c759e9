// One observable during one stage. docs/observables.md defines each column.
#pragma once

#include "kernels/core/errors.hpp"
#include "kernels/gravity/body_event.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/schedule.hpp"
#include "sim/engine/replica.hpp"
#include "sim/measure/statistics.hpp"

namespace mote {

using Rows = std::vector<Named<double>>;

template <size_t Count>
Named<double> row_under(const std::array<const char*, Count>& columns,
                        const std::array<double, Count>& values) {
  Named<double> row;
  for (const double value : values) row.emplace_back(columns.at(row.size()), value);
  return row;
}

/// One item of `observe` and the system that it is to watch. Every rank must make the same checks.
struct ObservableCheck {
  const ObservableConfig& settings;
  const Config& config;
  const System& system;
  std::string item;  ///< Its place in the deck.
  const Box& box = system.state.box;

  void refuse_if(bool is_wrong, const char* key, const std::string& message) const {
    if (is_wrong) throw KeyError(item + "." + key, message);
  }

  bool is_so_everywhere(bool here) const { return !system.id_range.allreduce_or(!here); }
};

/// When an observable is taken: at a stage's start, on its schedule, or at the stage's end.
struct SampleContext {
  size_t stage = 0;
  StageClock clock;
  Schedule schedule;
  TimePoint now;
  bool ends_stage = false;
  Losses lost;  ///< In all stages so far.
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
  /// This is asked at the end of a stage. It says why a result is missing, or is empty.
  virtual std::string warning() const { return ""; }
  virtual void persist(Archive& archive, const std::string& prefix) = 0;
};

/// An ObservableKind's `make`, for a class that is made from the settings, the config if it needs that, the
/// replica and these arguments.
template <class Class, auto... Arguments>
std::unique_ptr<Observable> make_observable(const ObservableConfig& settings, const Config& config,
                                            const Replica& replica) {
  if constexpr (std::is_constructible_v<Class, ObservableConfig, Config, Replica, decltype(Arguments)...>) {
    return std::make_unique<Class>(settings, config, replica, Arguments...);
  } else {
    return std::make_unique<Class>(settings, replica, Arguments...);
  }
}

/// Adds the columns NAME and NAME_error.
inline void add_with_error(Named<double>& row, const std::string& name, const Estimate& estimate) {
  row.emplace_back(name, estimate.mean);
  row.emplace_back(name + "_error", estimate.error);
}

}  // namespace mote
