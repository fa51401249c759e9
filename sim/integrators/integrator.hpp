#pragma once

#include <functional>
#include <memory>

#include "sim/engine.hpp"
#include "sim/schedule.hpp"

namespace mote {

/// Told of a moment now and then. If it returns false, the integrator stops at the next chance.
using Reached = std::function<bool(Moment)>;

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
  virtual Extras extras(int64_t /*step*/) const { return {}; }
  /// Why the last advance ended the stage, if it did.
  virtual std::string reason_to_end() const { return ""; }

  /// Goes on to the goal's step or its time, whichever is first, and leaves that moment's particles in the
  /// engine, with velocities level with positions. A time between two steps is reached on a copy.
  /// `tallies` says that the energy will be wanted there.
  virtual Moment advance(Moment from, Moment goal, bool tallies, const Reached& reached) = 0;
  /// Whether the engine then has that moment's forces, with any tallies that were asked for.
  virtual bool leaves_forces() const { return false; }
  /// For a method whose state is more than the engine's. A new one starts from the engine's.
  virtual void persist(Archive& /*archive*/) {}
};

/// The engine's accelerations must be current before the first advance.
std::unique_ptr<Integrator> make_integrator(Engine& engine, const Config& config, const StageConfig& stage,
                                            const StageClock& clock);

/// Needs no device. Throws KeyError if a stage's method does not suit the system.
void check_integrators(const Config& config, const System& system);

}  // namespace mote
