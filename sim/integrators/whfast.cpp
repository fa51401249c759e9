// The Wisdom-Holman map in Jacobi coordinates, as in WHFast (Rein & Tamayo 2015): exact Kepler drifts about
// all the bodies of lower id, and kicks from the rest of the force. The half drifts of two steps are taken as
// one, so the state is always just after a kick, and output finishes the step on a copy.
#include "kernels/cpu/parallel.hpp"
#include "kernels/physics/kepler.hpp"
#include "sim/integrators/host_forces.hpp"

namespace mote {
namespace {

class WisdomHolman final : public Integrator {
 public:
  explicit WisdomHolman(const StageContext& context)
      : forces_(context),
        clock_(context.clock),
        position_(3 * forces_.size()),
        velocity_(position_),
        inertial_(position_),
        pull_(position_),
        copy_(position_) {
    double total = 0;
    for (size_t body = 0; body < forces_.size(); ++body) {
      total += forces_.mass(body);
      interior_mass_.push_back(total);
      share_.push_back(forces_.mass(body) / total);
    }
  }

  Moment advance(Moment from, Moment goal, bool /*tallies*/, const Reached& reached) override {
    if (owed_drift_ == 0) {
      forces_.read_engine(position_, velocity_);
      to_jacobi(position_);
      to_jacobi(velocity_);
    }
    const double dt = from.step == clock_.last_whole_step() ? clock_.last_dt : clock_.dt;
    for (bool goes_on = true; goes_on && from.step < goal.step;) {
      const int64_t end = std::min(goal.step, from.step + forces_.steps_between_reports(1));
      cpu::vectorized([&] {
        while (from.step < end && take_step(dt)) ++from.step;
      });
      if (from.step < end) forces_.fail(from.step + 1, inertial_, Coordinates(inertial_.size()));
      from = clock_.moment_at(end);
      goes_on = reached(from);
    }
    inertial_ = position_;
    copy_ = velocity_;
    cpu::vectorized([&] {
      drift(owed_drift_, inertial_, copy_);
      from_jacobi(inertial_);
      from_jacobi(copy_);
    });
    forces_.write_engine(inertial_, copy_);
    return from;
  }

  void persist(Archive& archive) override {
    archive.keep("whfast/position", position_);
    archive.keep("whfast/velocity", velocity_);
    archive.keep("whfast/owed_drift", owed_drift_);
    if (position_.size() != pull_.size() || velocity_.size() != pull_.size())
      Archive::fail("whfast/position");
  }

 private:
  /// Each body relative to the centre of mass of those before it, and in the first place that of all.
  void to_jacobi(Coordinates& values) const {
    Vec3d center = vector_in(values, 0);
    for (size_t body = 1; body < share_.size(); ++body) {
      const Vec3d relative = vector_in(values, body) - center;
      set_vector(values, body, relative);
      center = scale_add(share_[body], relative, center);
    }
    set_vector(values, 0, center);
  }

  void from_jacobi(Coordinates& values) const {
    Vec3d center = vector_in(values, 0);
    for (size_t body = share_.size() - 1; body > 0; --body) {
      const Vec3d relative = vector_in(values, body);
      center = scale_add(-share_[body], relative, center);
      set_vector(values, body, center + relative);
    }
    set_vector(values, 0, center);
  }

  void drift(double duration, Coordinates& position, Coordinates& velocity) const {
    set_vector(position, 0, scale_add(duration, vector_in(velocity, 0), vector_in(position, 0)));
    for (size_t body = 1; body < share_.size(); ++body) {
      Vec3d at = vector_in(position, body);
      Vec3d moving = vector_in(velocity, body);
      kepler_drift(interior_mass_[body], duration, at, moving);
      set_vector(position, body, at);
      set_vector(velocity, body, moving);
    }
  }

  /// Returns whether every velocity is still finite.
  bool take_step(double dt) {
    drift(std::exchange(owed_drift_, dt / 2) + dt / 2, position_, velocity_);
    inertial_ = position_;
    from_jacobi(inertial_);
    forces_.evaluate(inertial_, pull_);
    to_jacobi(pull_);
    double speeds2 = 0;
    for (size_t body = 0; body < share_.size(); ++body) {
      const Vec3d at = vector_in(position_, body);
      const double kepler = body > 0 ? interior_mass_[body] / (norm2(at) * norm(at)) : 0;
      const Vec3d kicked =
          scale_add(dt, scale_add(kepler, at, vector_in(pull_, body)), vector_in(velocity_, body));
      set_vector(velocity_, body, kicked);
      speeds2 += norm2(kicked);
    }
    return std::isfinite(speeds2);
  }

  HostForces forces_;
  StageClock clock_;
  std::vector<double> interior_mass_, share_;
  Coordinates position_, velocity_;
  double owed_drift_ = 0;  ///< Zero until the first step.
  Coordinates inertial_, pull_, copy_;
};

}  // namespace

std::unique_ptr<Integrator> make_whfast(const StageContext& context) {
  return std::make_unique<WisdomHolman>(context);
}

}  // namespace mote
