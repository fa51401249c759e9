#pragma once

#include <tuple>

#include "kernels/gravity/collisions.hpp"

namespace mote {

/// What mergers, escapers and stellar winds have taken out of a system.
struct Losses {
  double energy = 0;
  Vec3d momentum, spin;

  MOTE_HOST_DEVICE void operator+=(const Losses& other) {
    energy += other.energy;
    momentum += other.momentum;
    spin += other.spin;
  }
};

struct BodyEvent {
  /// A condition of `until` is met by a pair, or by an escaper that is its own other. It is not logged.
  enum class Kind : int32_t { encounter, merger, escape, condition };

  Kind kind = Kind::encounter;
  int64_t body = 0, other = 0;  ///< In a merger, `body` absorbs `other`. An escape has no other.
  int64_t step = 0;
  double time = 0;
  Vec3d position, velocity;        ///< Of the escaper, or of the pair's centre of mass.
  double distance = 0, speed = 0;  ///< Of the pair, at its closest or as it touches.
  double mass = 0, radius = 0;     ///< Of the escaper, or of the merged body.
  Losses lost;

  /// Events are reported in this order, however they were found.
  auto order() const { return std::tuple(step, time, kind, body, other); }
};

struct Sphere {
  Vec3d at, velocity;
  double mass = 0, radius = 0;
};

/// Joins two bodies at their centre of mass, and keeps their mass, momentum and volume. A massless one
/// changes nothing. `constant` is G, or zero if softening leaves the pair's energy unknown.
MOTE_HOST_DEVICE BodyEvent merger_of(const Sphere& kept, const Sphere& absorbed, double constant) {
  const double mass = kept.mass + absorbed.mass;
  const double share = absorbed.mass / mass;
  const double reduced = kept.mass * share;
  const Vec3d apart = absorbed.at - kept.at;
  const Vec3d closing = absorbed.velocity - kept.velocity;
  const double contact = kept.radius + absorbed.radius;
  const double gm = constant * mass;
  const double energy = norm2(closing) / 2 - (gm > 0 ? gm / norm(apart) : 0);
  const auto cube = [](double x) { return x * x * x; };
  return {.kind = BodyEvent::Kind::merger,
          .position = kept.at + apart * share,
          .velocity = kept.velocity + closing * share,
          .distance = contact,
          .speed = std::sqrt(std::fmax(2 * (energy + gm / contact), 0.0)),
          .mass = mass,
          .radius = share > 0 ? std::cbrt(cube(kept.radius) + cube(absorbed.radius)) : kept.radius,
          .lost = {.energy = reduced * energy, .spin = cross(apart, closing) * reduced}};
}

/// Describes the closest point of a relative path that turns from closing to parting. `own` is the first
/// body's path, and `share` the second's part of their mass. The time counts from the paths' start.
MOTE_HOST_DEVICE BodyEvent encounter_on(const Path& own, const Path& relative, double share) {
  double early = 0;
  double late = 1;
  MOTE_ROLLED
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (early + late) / 2;
    (dot(relative.position(middle), relative.velocity(middle)) < 0 ? early : late) = middle;
  }
  return {.time = late * own.dt,
          .position = own.position(late) + relative.position(late) * share,
          .velocity = own.velocity(late) + relative.velocity(late) * share,
          .distance = norm(relative.position(late)),
          .speed = norm(relative.velocity(late))};
}

/// Events are stored in any order. The count goes on beyond the room, so the host can make more.
struct EventList {
  std::span<BodyEvent> events;
  int32_t* count = nullptr;

  /// Returns whether there was room.
  MOTE_HOST_DEVICE bool add(const BodyEvent& event) const {
    const auto place = static_cast<size_t>(atomic_fetch_add(*count, 1));
    if (place < events.size()) events[place] = event;
    return place < events.size();
  }
};

/// Lists each pair that has been at its closest, within `distance`, since the trail was remembered.
struct FindEncounters {
  ParticleView particles;
  Trail trail;
  double dt = 0, distance = 0;
  std::span<const int32_t> sources;
  EventList found;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Path own = trail.path_of(particles, i, dt);
    for (const int32_t j : sources) {
      if (particles.mass[i] > 0 && j <= i) continue;
      const Path relative = trail.path_of(particles, j, dt) - own;
      if (!relative.passes_within(distance)) continue;
      BodyEvent event =
          encounter_on(own, relative, particles.mass[j] / (particles.mass[i] + particles.mass[j]));
      event.body = i < j ? i : j;
      event.other = i < j ? j : i;
      if (event.distance <= distance) found.add(event);
    }
  }
};

}  // namespace mote
