// Velocity Verlet and BAOAB Langevin dynamics are composed of kicks (B), drifts (A) and thermalisation (O).
#pragma once

#include "kernels/core/control.hpp"
#include "kernels/math/random.hpp"
#include "kernels/neighbors/packed_position.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote {

MOTE_HOST_DEVICE Vec3d kick(Vec3d velocity, Vec3d acceleration, double duration) {
  return scale_add(duration, acceleration, velocity);
}

MOTE_HOST_DEVICE Vec3d drift(Vec3d position, Vec3d velocity, double duration) {
  return scale_add(duration, velocity, position);
}

/// A bath is one replica's Langevin thermostat over one step.
struct Bath {
  RandomStream stream;
  double retained = 1;          ///< exp(-dt / damping)
  double variance_by_mass = 0;  ///< (1 - retained^2) kT, in mass times velocity squared
  bool is_flat = false;         ///< In two dimensions there is no noise along z.

  template <class Real>
  MOTE_HOST_DEVICE Vec3d thermalize(Vec3d velocity, double mass, int64_t step, int32_t tag) const {
    Vec3d noise = normal_vector<Real>(
        random_words(stream.seed, RandomPurpose::langevin, step + stream.steps_ahead, tag));
    if (is_flat) noise.z = 0;
    return scale_add(std::sqrt(variance_by_mass / mass), noise, velocity * retained);
  }
};

/// The particle stays where it was, marked by a NaN velocity, so that the host can find its partner.
MOTE_HOST_DEVICE void report_blow_up(AbortFlag abort_flag, const ParticleView& particles, int32_t i,
                                     int32_t replica) {
  const auto mark = not_a_number<double>();
  particles.velocity.store(i, {mark, mark, mark});
  atomic_min(abort_flag.control->culprit, replica * particles.per_replica + particles.tag[i]);
  abort_flag.halt(Halt::blow_up);
}

/// Updates a moved particle's packed position, and sets the abort flag if the particle is too far from its
/// reference point.
template <class Real>
struct DisplacementTest {
  std::span<const CellGrid> grids;  ///< Empty when no term uses lists.
  std::span<const QuantizedPosition> reference;
  /// This is a second buffer, since the test may run inside the pair kernel that reads the first.
  std::span<PackedPosition<Real>> next_packed_positions;
  std::span<uint32_t> stale;

  MOTE_HOST_DEVICE void moved(AbortFlag abort_flag, int32_t i, int32_t replica, Vec3d position) const {
    if (!grids.empty()) publish(abort_flag, i, replica, position, position, grids[replica].max_displacement2);
  }

  /// `as_built` is the position with the box's change since the build undone.
  MOTE_HOST_DEVICE void publish(AbortFlag abort_flag, int32_t i, int32_t replica, Vec3d position,
                                Vec3d as_built, float max_displacement2) const {
    const CellGrid& grid = grids[replica];
    const QuantizedPosition built = reference[i];
    const QuantizedPosition now = QuantizedPosition::make(as_built, 0, grid);
    next_packed_positions[i] = PackedPosition<Real>::make(position, built.type, grid);
    if (norm2(now.separation(built)) > max_displacement2) {
      atomic_or(stale[replica], 1);
      abort_flag.halt(Halt::stale_lists);
    }
  }
};

/// A thermostat that knows its factors before the forces can act in the launch that computes them.
template <class Real>
struct KnownRescaling {
  /// Each replica's factor scales its velocities as a step closes, and again as the next opens. Null for
  /// none.
  const double* factors = nullptr;
  Real* motion = nullptr;  ///< This takes each particle's m v^2 at the half step.
};

/// Does all of a step that comes before its forces: B A, or B A O A with a bath. It can first finish the step
/// before it. The two half kicks stay separate, so stopping between steps for output changes no bit.
template <class Real>
struct OpenStep {
  AbortFlag abort_flag;
  ParticleView particles;
  double dt = 0;
  double max_travel2 = 0;  ///< Moving farther than this in one step is a blow-up.
  int32_t step_offset = 0;
  bool closes_previous = false;
  std::span<const Bath> baths;
  DisplacementTest<Real> lists;
  KnownRescaling<Real> rescaling;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    apply(i, particles.replica_of(i), particles.acceleration.load(i));
  }

  MOTE_HOST_DEVICE Vec3d thermalized(Vec3d velocity, int32_t i, int32_t replica) const {
    return baths[replica].template thermalize<Real>(
        velocity, particles.mass[i], abort_flag.control->first_step + step_offset, particles.tag[i]);
  }

  MOTE_HOST_DEVICE void apply(int32_t i, int32_t replica, Vec3d acceleration) const {
    Vec3d position = particles.position.load(i);
    Vec3d velocity = particles.velocity.load(i);
    const double half = dt / 2;
    const double factor = rescaling.factors != nullptr ? rescaling.factors[replica] : 1;
    if (closes_previous) velocity = kick(velocity, acceleration, half) * factor;
    velocity = kick(velocity * factor, acceleration, half);
    const double speed2 = norm2(velocity);
    if (rescaling.motion != nullptr) rescaling.motion[i] = static_cast<Real>(particles.mass[i] * speed2);
    if (baths.empty()) {
      position = drift(position, velocity, dt);
    } else {
      position = drift(position, velocity, half);
      velocity = thermalized(velocity, i, replica);
      position = drift(position, velocity, half);
    }
    const double limit = max_travel2;
    if (!(speed2 * dt * dt < limit && norm2(velocity) * dt * dt < limit)) {
      report_blow_up(abort_flag, particles, i, replica);
      return;
    }
    particles.position.store(i, position);
    particles.velocity.store(i, velocity);
    lists.moved(abort_flag, i, replica, position);
  }
};

/// The closing half kick synchronises the velocities with the positions.
struct CloseStep {
  AbortFlag abort_flag;
  ParticleView particles;
  double dt = 0;
  const double* factors = nullptr;  ///< As in KnownRescaling.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Vec3d velocity = kick(particles.velocity.load(i), particles.acceleration.load(i), dt / 2);
    if (factors != nullptr) velocity = velocity * factors[particles.replica_of(i)];
    if (std::isfinite(norm2(velocity))) {
      particles.velocity.store(i, velocity);
    } else {
      report_blow_up(abort_flag, particles, i, particles.replica_of(i));
    }
  }
};

/// Clears the abort flag, once at the head of each queue of steps.
struct ResetControl {
  Control* control;
  int64_t first_step;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const { *control = {.first_step = first_step}; }
};

}  // namespace mote
