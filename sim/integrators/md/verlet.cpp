#include "sim/integrators/md/verlet.hpp"

#include <algorithm>

#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"

namespace mote {

Bath bath_for(const Engine& engine, RandomStream stream, double temperature, double dampings) {
  const double thermal_mv2 = engine.units().boltzmann * temperature / engine.units().mv2_to_energy;
  return {stream, std::exp(-dampings), -std::expm1(-2 * dampings) * thermal_mv2,
          engine.system().dimensions == 2};
}

Verlet::Verlet(Engine& engine, double dt, std::span<const Langevin> thermostats, RampSpan ramps, Cycle cycle)
    : StepQueue(engine, dt, cycle),
      baths_(engine.device(),
             std::ranges::any_of(thermostats, [](const Langevin& one) { return one.temperature.changes(); }),
             [given = std::vector(thermostats.begin(), thermostats.end()), &engine, dt, ramps](int64_t step) {
               return mapped(given, [&](const Langevin& one) {
                 return bath_for(engine, one.stream, one.temperature.at(ramps.share(step, 0.5)),
                                 dt / one.damping);
               });
             }) {}

ForceRequest Verlet::forces_of(const QueuedStep& queued_step) const {
  ForceRequest request = queued_step.forces;
  request.dt = dt();
  return request;
}

void Verlet::queue_step(const QueuedStep& queued_step) {
  with_real(engine().precision(),
            [&]<class Real>(Real) { queue_with(queued_step, open_step<Real>(queued_step)); });
}

void Verlet::queue_with(const QueuedStep& queued_step, const AnyOpenStep& next) const {
  if (!queued_step.closes) return engine().queue_open_step(next);
  ForceRequest request = forces_of(queued_step);
  if (queued_step.opens) request.next_step = &next;
  engine().queue_forces(request);
  if (queued_step.opens) return;
  const ParticleView particles = engine().particles().view();
  const double* const factors = std::visit([](const auto& step) { return step.rescaling.factors; }, next);
  engine().device().for_each(queued_step.move, particles.count(),
                             CloseStep{queued_step.move, particles, dt(), factors});
}

}  // namespace mote
