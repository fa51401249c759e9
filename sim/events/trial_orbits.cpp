#include "sim/events/trial_orbits.hpp"

#include <numeric>

#include "sim/forces/external/external_term.hpp"
#include "sim/forces/external/friction_term.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

constexpr int32_t few_bodies = 8;

struct TrialBody {
  int32_t tag = 0;
  double gm = 0, reach = 0;
  double mutual_depth = 0;  ///< Of all the other bodies, at the start.
  Vec3d position, velocity;
  Vec3d pull, drag;  ///< From the potentials.
  Vec3d mutual_pull;
  double first_pull2 = 0, missed_work = 0, depth = 0, worst = 0;
};

double depth_from_other_bodies(const System& system, const State& state, int32_t body) {
  double sum = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (tag != body && system.mass[tag] > 0)
      sum += system.mass[tag] / norm(state.position[tag] - state.position[body]);
  }
  return sum;
}

/// This keeps a moon with its planet, and draws a body off the centre of a cusp.
void pull_each_other(std::span<TrialBody> bodies, bool is_spline) {
  for (TrialBody& body : bodies) {
    body.mutual_pull = {};
    for (const TrialBody& other : bodies) {
      const Vec3d apart = other.position - body.position;
      if (other.gm == 0 || apart == Vec3d{}) continue;
      const Softening<double> softening = softening_of(std::max(body.reach, other.reach), is_spline);
      body.mutual_pull += apart * (other.gm * softening.field(norm2(apart) + softening.floor()).pull);
    }
  }
}

/// Drifts a body up to this time, and adds the work that the trapezoid rule misses on the way.
void drift(TrialBody& body, std::span<const ExternalPotential> potentials, double time, double dt) {
  const Vec3d before = body.position;
  body.position += body.velocity * dt;
  body.pull = {};
  body.depth = body.mutual_depth;
  for (const ExternalPotential& potential : potentials) {
    // Both ends are taken at one time and from the centre, which leaves out the work of its motion.
    const Vec3d from = before + potential.place_at(time).center - potential.place_at(time - dt).center;
    const GravityAtBody start = potential.at(from, {}, time);
    const GravityAtBody end = potential.at(body.position, {}, time);
    body.missed_work += end.potential - start.potential +
                        dot(start.acceleration + end.acceleration, body.position - from) / 2;
    body.pull += end.acceleration;
    // The logarithmic potential has no zero to count from.
    body.depth += potential.kind == ExternalKind::logarithmic ? potential.strength : -end.potential;
  }
}

/// A leapfrog step changes the kinetic energy by the trapezoid rule's work, and by dt^2 / 8 times the change
/// in the squared acceleration.
void take_trial_steps(std::span<TrialBody> bodies, const Friction& friction, bool is_spline,
                      TrialSteps steps) {
  const double half = steps.dt / 2;
  const double lag = std::max(half, 0.0);
  pull_each_other(bodies, is_spline);
  for (TrialBody& body : bodies) {
    body.pull = external_field(friction.potentials, body.position, {}, steps.time).acceleration;
    body.first_pull2 = norm2(body.pull);
    body.drag = friction.at(body.tag, body.position, body.velocity + (body.pull + body.mutual_pull) * half,
                            steps.time, lag);
  }
  for (int64_t step = 1; step <= steps.count; ++step) {
    const double time = steps.time + static_cast<double>(step) * steps.dt;
    for (TrialBody& body : bodies) {
      body.velocity += (body.pull + body.mutual_pull + body.drag) * half;
      drift(body, friction.potentials, time, steps.dt);
    }
    pull_each_other(bodies, is_spline);
    for (TrialBody& body : bodies) {
      body.velocity += (body.pull + body.mutual_pull) * half;
      body.drag = friction.at(body.tag, body.position, body.velocity, time, lag);
      body.velocity += body.drag * half;
      const double error =
          (body.missed_work + square(half) / 2 * (norm2(body.pull) - body.first_pull2)) / (body.depth / 4);
      body.worst = std::isfinite(error) ? std::max(body.worst, std::abs(error)) : INFINITY;
    }
  }
}

}  // namespace

std::vector<int32_t> bodies_tried_singly(const System& system) {
  const double total = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
  return indices_where(system.size(), [&](int32_t tag) {
    return system.size() <= few_bodies || 20 * system.mass[tag] > total;
  });
}

bool has_light_body_among_few(const System& system) {
  return system.size() <= few_bodies &&
         20 * std::ranges::min(system.mass) < std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
}

TrialError error_of_trial_orbits(const ForcesConfig& forces, const Units& units, const System& system,
                                 const State& state, TrialSteps steps) {
  std::vector<int32_t> tags = bodies_tried_singly(system);
  const auto singles = std::ssize(tags);
  for (int64_t k = 0; k < few_bodies; ++k) {
    const auto tag = static_cast<int32_t>(k * system.size() / few_bodies);
    if (std::ranges::count(tags, tag) == 0) tags.push_back(tag);
  }
  const double constant = forces.gravity ? forces.gravity->constant.value() : 0;
  const Softenings softenings(forces.gravity, system);
  std::vector<TrialBody> bodies = mapped(tags, [&](int32_t tag) {
    return TrialBody{
        .tag = tag,
        .gm = constant * system.mass[tag],
        .reach = softenings.reach(system.type[tag]),
        .mutual_depth = constant > 0 ? constant * depth_from_other_bodies(system, state, tag) : 0,
        .position = state.position[tag],
        .velocity = state.velocity[tag]};
  });
  const std::vector<ExternalPotential> potentials = external_potentials(forces, units);
  const FrictionTables tables(forces, system, units);
  take_trial_steps(bodies, {potentials, tables.gm, tables.rules}, softenings.is_spline, steps);

  // Of the sample, only the median is kept, since a few of many bodies always pass close to a centre.
  if (const std::span sample = std::span(bodies).subspan(singles); !sample.empty()) {
    std::ranges::sort(sample, {}, &TrialBody::worst);
    sample.front() = sample[sample.size() / 2];
    bodies.resize(singles + 1);
  }
  const TrialBody& worst = *std::ranges::max_element(bodies, {}, &TrialBody::worst);
  return {worst.tag, worst.worst};
}

}  // namespace mote
