#pragma once

#include <functional>
#include <memory>

#include "sim/config/schedule.hpp"
#include "sim/engine/engine.hpp"
#include "sim/measure/stage_accuracy.hpp"

namespace mote {

class RangeGuard;

/// Told of a moment now and then. If it returns false, the integrator stops at the next chance.
using Reached = std::function<bool(TimePoint)>;

/// A stage as one replica has it. io/deck/sections/batching.hpp says in what these may differ.
struct ReplicaStage {
  const StageConfig* stage;
  StageClock clock;
};

struct StageContext {
  Engine& engine;
  /// These three are the first replica's, whose steps a method with one step for all counts in.
  const Config& config;
  const StageConfig& stage;
  StageClock clock;
  std::vector<ReplicaStage> replicas;
};

/// One replica's part in an advance in which each goes its own way.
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
  };

  /// At the stage's start, but not on resuming.
  virtual void begin() {}
  /// One for each replica, or none.
  virtual std::vector<Extras> extras(int64_t /*step*/) const { return {}; }
  /// Why an advance has ended the stage, if one has.
  virtual std::string reason_to_end(int32_t /*replica*/) const { return ""; }
  /// Adds what the method itself has seen of its range.
  virtual void note_accuracy(int32_t /*replica*/, StageAccuracy& /*accuracy*/) const {}
  /// After replicas have traded their particles.
  virtual void note_swaps() {}

  /// Goes on to the goal's step or its time, whichever is first, and leaves that moment's particles in the
  /// engine, with velocities level with positions. A time between two steps is reached on a copy.
  /// `energy_virials` says that the energy will be wanted there.
  virtual TimePoint advance(TimePoint from, TimePoint goal, bool energy_virials, const Reached& reached) = 0;
  /// The same for a method whose replicas each take steps of their own, and test their own `until`.
  virtual void advance_apart(std::span<AdvanceRequest> /*requests*/, const Reached& /*reached*/) {}
  /// Whether the engine then has that moment's forces, with any energies and virials that were asked for.
  virtual bool leaves_forces() const { return false; }
  /// For a method whose state is more than the engine's. A new one starts from the engine's.
  virtual void persist(const ReplicaArchives& /*archives*/) {}
};

/// The engine's accelerations must be current before the first advance.
std::unique_ptr<Integrator> make_integrator(const StageContext& context);
/// Whether that one is to be driven by advance_apart().
inline bool goes_apart(const StageConfig& stage, size_t replicas) {
  return replicas > 1 && stage.is_high_accuracy();
}

/// Needs no device. Throws KeyError if a stage's method does not suit the system.
void check_integrators(const Config& config, const System& system);
/// The same for a stage that names none where no default is safe. Only a deck that is to be run needs this.
void check_integrators_are_named(const Config& config, const System& system);

}  // namespace mote
