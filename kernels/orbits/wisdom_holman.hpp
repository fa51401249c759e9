// The Wisdom-Holman map in Jacobi coordinates, as in WHFast (Rein & Tamayo 2015): exact Kepler drifts about
// all the bodies before each in the thread group, and kicks from the rest of the force. The half drifts of
// two steps are taken as one, so the state is always just after a kick, and output finishes the step on a
// copy.
#pragma once

#include "kernels/gravity/kepler.hpp"
#include "kernels/orbits/thread_group.hpp"

namespace mote {

struct JacobiMass {
  double interior;  ///< G times the mass of this body and those before it.
  double share;     ///< This body's fraction of that mass.
};

template <class ThreadGroup>
class WisdomHolman {
 public:
  using Coordinates = typename ThreadGroup::Coordinates;

  MOTE_HOST_DEVICE WisdomHolman(ThreadGroup& group, const JacobiMass* masses)
      : position(group.zeros()),
        velocity(position),
        inertial(position),
        group_(group),
        masses_(masses),
        pull_(position) {}

  /// Converts the inertial positions and velocities to Jacobi coordinates.
  MOTE_HOST_DEVICE void start() {
    to_jacobi(position);
    to_jacobi(velocity);
  }

  /// A step is this drift, and then kick().
  MOTE_HOST_DEVICE void drift_to_kick(double dt) {
    drift(owed_drift + dt / 2, position, velocity);
    owed_drift = dt / 2;
    inertial = position;
    from_jacobi(inertial);
  }

  /// Returns whether every velocity is still finite.
  MOTE_HOST_DEVICE bool kick(double dt) {
    group_.evaluate(inertial, pull_);
    to_jacobi(pull_);
    for (size_t local = 0; local < group_.owned(); ++local) {
      const size_t body = group_.body_at(local);
      const Vec3d at = vector_in(position, local);
      const double kepler = body > 0 ? masses_[body].interior / (norm2(at) * norm(at)) : 0;
      set_vector(pull_, local, scale_add(kepler, at, vector_in(pull_, local)));
    }
    if constexpr (TakesAddedForces<ThreadGroup>) {
      if (group_.has_added_forces()) add_forces(dt);
    }
    add_multiple(velocity, dt, pull_);
    double speeds2 = 0;
    for (size_t local = 0; local < group_.owned(); ++local) speeds2 += norm2(vector_in(velocity, local));
    return !group_.any(!std::isfinite(speeds2));
  }

  /// Gives the inertial state at the last step's end.
  MOTE_HOST_DEVICE void present(Coordinates& at, Coordinates& moving) const {
    at = position;
    moving = velocity;
    drift(owed_drift, at, moving);
    from_jacobi(at);
    from_jacobi(moving);
  }

  MOTE_HOST_DEVICE void from_jacobi(Coordinates& values) const {
    const auto value_of = group_.share(values);
    Vec3d center = value_of(0);
    for (size_t body = group_.size() - 1; body > 0; --body) {
      const Vec3d relative = value_of(body);
      center = scale_add(-masses_[body].share, relative, center);
      group_.set(values, body, center + relative);
    }
    group_.set(values, 0, center);
  }

  MOTE_HOST_DEVICE const JacobiMass* masses() const { return masses_; }

  Coordinates position, velocity;
  double owed_drift = 0;  ///< Zero until the first step.
  Coordinates inertial;   ///< The inertial positions at the last kick.

  /// Makes each body relative to the centre of mass of those before it. The first gets that of all bodies.
  MOTE_HOST_DEVICE void to_jacobi(Coordinates& values) const {
    const auto value_of = group_.share(values);
    Vec3d center = value_of(0);
    for (size_t body = 1; body < group_.size(); ++body) {
      const Vec3d relative = value_of(body) - center;
      group_.set(values, body, relative);
      center = scale_add(masses_[body].share, relative, center);
    }
    group_.set(values, 0, center);
  }

 private:
  /// Forces that depend on the velocities take those at the middle of the kick, which keeps it symmetric.
  void add_forces(double dt) {
    Coordinates added = group_.zeros();
    Coordinates middle;
    for (int turn = 0; turn < 2; ++turn) {
      middle = velocity;
      add_multiple(middle, dt / 2, pull_);
      add_multiple(middle, dt / 2, added);
      from_jacobi(middle);
      for (double& value : added) value = 0;
      group_.add_forces(inertial, middle, added);
      to_jacobi(added);
    }
    add_multiple(pull_, 1, added);
  }

  MOTE_HOST_DEVICE void drift(double duration, Coordinates& positions, Coordinates& velocities) const {
    for (size_t local = 0; local < group_.owned(); ++local) {
      const size_t body = group_.body_at(local);
      Vec3d at = vector_in(positions, local);
      Vec3d moving = vector_in(velocities, local);
      if (body == 0) {
        at = scale_add(duration, moving, at);
      } else {
        kepler_drift(masses_[body].interior, duration, at, moving);
      }
      set_vector(positions, local, at);
      set_vector(velocities, local, moving);
    }
  }

  ThreadGroup& group_;
  const JacobiMass* masses_;
  Coordinates pull_;
};

}  // namespace mote
