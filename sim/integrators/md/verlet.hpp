#pragma once

#include "kernels/integrate/verlet.hpp"
#include "sim/integrators/common/step_queue.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// One replica's Langevin thermostat.
struct Langevin {
  RandomStream stream;
  Ramp temperature;
  double damping = 0;  ///< With zero, no velocity outlasts a step.
};

/// Returns a bath over one step, which lasts for this many times its damping.
Bath bath_for(const Engine& engine, RandomStream stream, double temperature, double dampings);

/// Velocity Verlet (kick-drift-kick leapfrog), and with a thermostat BAOAB (Leimkuhler & Matthews 2013).
class Verlet : public StepQueue {
 public:
  /// Takes one thermostat per replica, or none. The engine's accelerations must be current.
  Verlet(Engine& engine, double dt, std::span<const Langevin> thermostats = {}, RampSpan ramps = {},
         Cycle cycle = {});

  /// Takes any sums that the first step opens with.
  virtual void take_first_sums(int64_t /*step*/) {}

 protected:
  void plan(int64_t first_step, int32_t queued_steps) override { baths_.plan(first_step, queued_steps); }
  void queue_step(const QueuedStep& queued_step) override;

  /// Queues the forces with this step, or with its close alone if the queued step opens none.
  void queue_with(const QueuedStep& queued_step, const AnyOpenStep& next) const;

  ForceRequest forces_of(const QueuedStep& queued_step) const;

  template <class Real>
  OpenStep<Real> open_step(const QueuedStep& queued_step) const {
    return {.abort_flag = queued_step.move,
            .particles = engine().particles().view(),
            .dt = dt(),
            .max_travel2 = std::min(square(engine().list_cutoff()), std::numeric_limits<double>::max()),
            .step_offset = queued_step.forces.queued_step,
            .closes_previous = queued_step.closes,
            .baths = baths_.row(queued_step.forces.queued_step),
            .lists = displacement_test_after<Real>(queued_step)};
  }

 private:
  StepTable<Bath> baths_;
};

}  // namespace mote
