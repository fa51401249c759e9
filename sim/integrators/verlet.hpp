#pragma once

#include "sim/integrators/phase_loop.hpp"
#include "sim/phase_table.hpp"

namespace mote {

/// One replica's Langevin thermostat.
struct Langevin {
  RandomStream stream;
  Ramp temperature;
  double damping = 0;
};

/// Velocity Verlet (kick-drift-kick leapfrog), and with a thermostat BAOAB (Leimkuhler & Matthews 2013).
class Verlet : public PhaseLoop {
 public:
  /// Takes one thermostat per replica, or none. The engine's accelerations must be current.
  Verlet(Engine& engine, double dt, std::span<const Langevin> thermostats = {}, RampSpan ramps = {});

 protected:
  void plan(int64_t first_step, int32_t phases) override { baths_.plan(first_step, phases); }
  void queue_phase(const Phase& phase) override;

  ForceRequest forces_of(const Phase& phase) const;

  template <class Real>
  OpenStep<Real> open_step(const Phase& phase) const {
    const NeighborLists* lists = engine().lists();
    return {.gate = phase.move,
            .particles = engine().particles().view(),
            .dt = dt(),
            .max_travel2 =
                lists != nullptr ? square(lists->order().range().cutoff) : std::numeric_limits<double>::max(),
            .step_offset = phase.forces.phase,
            .closes_previous = phase.closes,
            .baths = baths_.row(phase.forces.phase),
            .lists = watch_after<Real>(phase)};
  }

 private:
  PhaseTable<Bath> baths_;
};

}  // namespace mote
