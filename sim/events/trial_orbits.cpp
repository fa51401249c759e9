#include "sim/events/trial_orbits.hpp"

#include <numeric>

#include "kernels/gravity/friction.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/external/friction_term.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {
namespace {

double depth_from_other_bodies(const System& system, const State& state, int32_t body) {
  double sum = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (tag != body && system.mass[tag] > 0)
      sum += system.mass[tag] / norm(state.position[tag] - state.position[body]);
  }
  return sum;
}

/// A leapfrog step changes the kinetic energy by the trapezoid rule's work, and by dt^2 / 8 times the change
/// in the squared acceleration.
double error_of_trial(const Friction& friction, const State& state, int32_t body, double mutual_depth,
                      TrialSteps steps) {
  Vec3d position = state.position[body];
  Vec3d velocity = state.velocity[body];
  Vec3d pull = external_field(friction.potentials, position, {}, steps.time).acceleration;
  const double half = steps.dt / 2;
  const double lag = std::max(half, 0.0);
  Vec3d drag = friction.at(body, position, velocity + pull * half, steps.time, lag);
  const double first_pull2 = norm2(pull);
  double missed_work = 0;
  double worst = 0;
  for (int64_t step = 1; step <= steps.count; ++step) {
    const double time = steps.time + static_cast<double>(step) * steps.dt;
    const Vec3d before = position;
    velocity += (pull + drag) * half;
    position += velocity * steps.dt;
    pull = {};
    double depth = mutual_depth;
    for (const ExternalPotential& potential : friction.potentials) {
      // Both ends are taken at one time and from the centre, which leaves out the work of its motion.
      const Vec3d from =
          before + potential.place_at(time).center - potential.place_at(time - steps.dt).center;
      const GravityAtBody start = potential.at(from, {}, time);
      const GravityAtBody end = potential.at(position, {}, time);
      missed_work +=
          end.potential - start.potential + dot(start.acceleration + end.acceleration, position - from) / 2;
      pull += end.acceleration;
      // The logarithmic potential has no zero to count from.
      depth += potential.kind == ExternalKind::logarithmic ? potential.strength : -end.potential;
    }
    velocity += pull * half;
    drag = friction.at(body, position, velocity, time, lag);
    velocity += drag * half;
    const double error = (missed_work + square(half) / 2 * (norm2(pull) - first_pull2)) / (depth / 4);
    if (!std::isfinite(error)) return INFINITY;
    worst = std::max(worst, std::abs(error));
  }
  return worst;
}

}  // namespace

TrialError error_of_trial_orbits(const ForcesConfig& forces, const Units& units, const System& system,
                                 const State& state, TrialSteps steps) {
  const std::vector<ExternalPotential> potentials = external_potentials(forces, units);
  const FrictionTables tables(forces, system, units);
  const Friction friction{potentials, tables.strength, tables.dispersion};
  const auto trial = [&](int32_t body) {
    const double mutual_depth =
        forces.gravity ? forces.gravity->constant.value() * depth_from_other_bodies(system, state, body) : 0;
    return TrialError{body, error_of_trial(friction, state, body, mutual_depth, steps)};
  };
  const int64_t tried = std::min(system.size(), most_trial_orbits);
  std::vector<TrialError> errors;
  for (int64_t k = 0; k < tried; ++k)
    errors.push_back(trial(static_cast<int32_t>(k * system.size() / tried)));
  std::ranges::sort(errors, {}, &TrialError::value);
  if (tried == system.size()) return errors.back();
  const TrialError median = errors[errors.size() / 2];
  const int32_t heaviest = heaviest_body(system);
  if (20 * system.mass[heaviest] <= std::accumulate(system.mass.begin(), system.mass.end(), 0.0))
    return median;
  return std::ranges::max(median, trial(heaviest), {}, &TrialError::value);
}

}  // namespace mote
