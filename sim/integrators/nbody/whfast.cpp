// The Wisdom-Holman map for one system, stepped on the host.
#include "kernels/cpu/runtime/parallel.hpp"
#include "sim/integrators/nbody/host_megno.hpp"

namespace mote {
namespace {

class WisdomHolmanStage final : public Integrator {
 public:
  explicit WisdomHolmanStage(const StageContext& context)
      : context_(context),
        constant_(context.config.gravitational_constant().value()),
        rules_(resolution_rules(context.config, context.stage, context.engine.system())),
        order_(jacobi_order(context.engine.system().mass, context.engine.state(), constant_)) {
    make_stepper();
  }

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    if (stepper_->owed_drift == 0) {
      forces_->read_engine(stepper_->position, stepper_->velocity);
      stepper_->start();
    }
    const double dt = context_.clock.dt_from(from.step);
    unresolved_ = {};
    for (bool goes_on = true; goes_on && from.step < goal.step;) {
      const int64_t end = std::min(goal.step, from.step + forces_->steps_between_reports(1));
      bool is_finite = true;
      cpu::vectorized([&] {
        while (from.step < end && is_finite && !unresolved_.is_made()) is_finite = take_step(++from.step, dt);
      });
      if (!is_finite) forces_->fail(from.step, stepper_->inertial, forces_->zeros());
      from = context_.clock.time_point_at(from.step);
      goes_on = reached(from) && !unresolved_.is_made();
    }
    cpu::vectorized([&] { stepper_->present(position_, velocity_); });
    forces_->write_engine(position_, velocity_);
    return from;
  }

  std::vector<Extras> extras(int64_t /*step*/) const override {
    return megno_ ? megno_->extras() : std::vector<Extras>();
  }

  void note_accuracy(int32_t /*replica*/, StageAccuracy& accuracy) const override {
    if (unresolved_.is_made())
      accuracy.unresolved = describe_unresolved(unresolved_, order_, context_.engine.system(), constant_);
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    keep_jacobi_order(archive, order_);
    if (archive.restoring()) make_stepper();
    archive.keep("whfast/position", stepper_->position);
    archive.keep("whfast/velocity", stepper_->velocity);
    archive.keep("whfast/owed_drift", stepper_->owed_drift);
    keep_crowding(archive, crowding_);
    if (megno_) megno_->persist(archive);
    if (stepper_->position.size() != 3 * order_.size() || stepper_->velocity.size() != 3 * order_.size())
      Archive::fail("whfast/position");
  }

 private:
  void make_stepper() {
    masses_ = jacobi_masses(context_.engine.system(), order_, constant_);
    stepper_.emplace(forces_.emplace(context_, order_), masses_.data());
    if (context_.stage.megno) megno_.emplace(context_, *forces_, order_);
  }

  bool take_step(int64_t step, double dt) {
    if (megno_) {
      megno_->tangent.follow(*stepper_, dt);
      megno_->shown = megno_->tangent.sums;
    }
    forces_->set_time(context_.clock.time_at(step - 1) + dt / 2);
    stepper_->drift_to_kick(dt);
    if (ResolutionTest<HostForces>::is_due(crowding_, step))
      unresolved_ = ResolutionTest<HostForces>(*forces_, *stepper_, rules_, dt).look(step, crowding_);
    return stepper_->kick(dt);
  }

  StageContext context_;
  double constant_;
  ResolutionRules rules_;
  std::vector<int32_t> order_;
  std::vector<JacobiMass> masses_;
  std::optional<HostForces> forces_;
  std::optional<WisdomHolman<HostForces>> stepper_;
  std::optional<HostMegno> megno_;
  Crowding crowding_ = Crowding::unknown;
  StopEvent unresolved_;
  Coordinates position_, velocity_;
};

}  // namespace

void add_whfast(IntegratorKinds& kinds) {
  kinds.push_back({.name = "whfast",
                   .keys = std::vector<std::string>{"allow_unresolved", "megno", "relativity", "oblateness",
                                                    "migration", "friction"},
                   .is_adaptive = false,
                   .is_high_accuracy = true,
                   .needs_central_mass = true,
                   .energy_checks = few_body_energy_checks,
                   .cure = "a shorter dt, or integrator: hybrid or ias15",
                   .make = make_method<WisdomHolmanStage>,
                   .make_ensemble = make_orbit_ensemble,
                   .fewest_for_gpu = 2000});
}

}  // namespace mote
