#pragma once

#include <functional>
#include <memory>

#include "kernels/gravity/body_event.hpp"
#include "sim/config/schedule.hpp"
#include "sim/engine/engine.hpp"
#include "sim/measure/stage_accuracy.hpp"

namespace mote {

class RangeGuard;

/// An integrator calls this now and then with its time point. If it returns false, the integrator stops soon.
using Reached = std::function<bool(TimePoint)>;

/// A stage as one replica has it. io/deck/sections/batching.hpp says in what these may differ.
struct ReplicaStage {
  const StageConfig* stage;
  StageClock clock;
  bool follows_escape = false;  ///< An earlier stage has ended with an escape.
};

struct StageContext {
  Engine& engine;
  /// These three are the first replica's. A method with one step for all replicas counts in its steps.
  const Config& config;
  const StageConfig& stage;
  StageClock clock;
  TimeFlow flow;
  std::vector<ReplicaStage> replicas;
};

/// One replica's part in an advance in which each replica takes its own steps.
struct AdvanceRequest {
  int32_t replica;
  TimePoint now, goal;
  RangeGuard* guard;                 ///< Whose checks the method is to make on the way.
  std::span<const int64_t> escaped;  ///< The ids that until.escape leaves out.
  bool is_halted = false;            ///< Set if it ends short of its goal, for the guard to look at.
};

/// One stage's method. How a stage is cut into calls changes no bit of it.
class Integrator {
 public:
  virtual ~Integrator() = default;

  /// Energies that the particles' own do not show.
  struct Extras {
    double extended = 0;        ///< Of thermostats and barostats, with what they have given away.
    double driven_kinetic = 0;  ///< Of particles that are moved, which is no heat.
    Named<double> values;       ///< For the columns of StageConfig::value_names().
  };

  /// The loop calls this at the stage's start, but not on resuming.
  virtual void begin() {}
  /// Returns the extras of each replica, or none.
  virtual std::vector<Extras> extras(int64_t /*step*/) const { return {}; }
  /// Why an advance has ended the stage, if one has.
  virtual std::string reason_to_end(int32_t /*replica*/) const { return ""; }
  /// Adds what the method itself has seen of its range.
  virtual void note_accuracy(int32_t /*replica*/, StageAccuracy& /*accuracy*/) const {}

  // A method that finds events keeps its own list of bodies, so the engine's may lag behind.
  /// Returns the events since the last call, in their order.
  virtual std::vector<BodyEvent> take_events(int32_t /*replica*/) { return {}; }
  /// Returns how many bodies are left, if the engine has more.
  virtual std::optional<int64_t> living(int32_t /*replica*/) const { return std::nullopt; }
  /// Returns the system of those bodies. The engine must then take it.
  virtual System survivors(int32_t /*replica*/) { return {}; }

  /// The loop calls this after replicas have swapped their particles.
  virtual void note_swaps() {}

  /// Goes on to the goal's step or its time, whichever is first, and leaves the particles there in the
  /// engine, with velocities level with positions. A time between two steps is reached on a copy.
  /// `energy_virials` says that the energy will be wanted there.
  virtual TimePoint advance(TimePoint from, TimePoint goal, bool energy_virials, const Reached& reached) = 0;
  /// Advances replicas that each take steps of their own, and test their own `until`.
  virtual void advance_apart(std::span<AdvanceRequest> /*requests*/, const Reached& /*reached*/) {}
  /// Whether an advance leaves the forces current, with any energies and virials that were asked for.
  virtual bool leaves_forces() const { return false; }
  /// Saves or restores any state beyond the engine's. A new integrator starts from the engine's state.
  virtual void persist(const ReplicaArchives& /*archives*/) {}
};

/// Serves as the `make` of an IntegratorKind.
template <class Method>
std::unique_ptr<Integrator> make_method(const StageContext& context) {
  return std::make_unique<Method>(context);
}

/// The engine's accelerations must be current before the first advance.
std::unique_ptr<Integrator> make_integrator(const StageContext& context);
/// Whether a stage's integrator is to be driven by advance_apart().
inline bool goes_apart(const StageConfig& stage, size_t replicas) {
  return replicas > 1 && stage.is_high_accuracy();
}

// One IntegratorKind takes these variants from another file.
std::unique_ptr<Integrator> make_minimizer(const StageContext& context);
std::unique_ptr<Integrator> make_block_leapfrog(const StageContext& context);
/// Returns a method that steps backward in time, by that one which steps forward.
std::unique_ptr<Integrator> make_reversed(Engine& engine, std::unique_ptr<Integrator> forward);
/// An ensemble runs ias15 or whfast for many replicas at once.
std::unique_ptr<Integrator> make_orbit_ensemble(const StageContext& context);

/// Throws KeyError if a stage's method does not suit the system. This needs no device.
void check_integrators(const Config& config, const System& system);
/// Throws KeyError if a stage names no method and no default is safe. Only a deck that is to run needs this.
void check_integrators_are_named(const Config& config, const System& system);

}  // namespace mote
