// The Wisdom-Holman map for one system, stepped on the host.
#include "kernels/cpu/parallel.hpp"
#include "sim/integrators/host_forces.hpp"
#include "sim/integrators/orbit_constants.hpp"

namespace mote {
namespace {

class WisdomHolmanStage final : public Integrator {
 public:
  explicit WisdomHolmanStage(const StageContext& context)
      : forces_(context),
        clock_(context.clock),
        masses_(jacobi_masses(context.engine.system(), context.config.gravitational_constant().value())),
        stepper_(forces_, masses_.data()) {}

  Moment advance(Moment from, Moment goal, bool /*tallies*/, const Reached& reached) override {
    if (stepper_.owed_drift == 0) {
      forces_.read_engine(stepper_.position, stepper_.velocity);
      stepper_.start();
    }
    const double dt = clock_.dt_from(from.step);
    for (bool goes_on = true; goes_on && from.step < goal.step;) {
      const int64_t end = std::min(goal.step, from.step + forces_.steps_between_reports(1));
      cpu::vectorized([&] {
        while (from.step < end && stepper_.take_step(dt)) ++from.step;
      });
      if (from.step < end) forces_.fail(from.step + 1, stepper_.inertial, forces_.zeros());
      from = clock_.moment_at(end);
      goes_on = reached(from);
    }
    cpu::vectorized([&] { stepper_.present(position_, velocity_); });
    forces_.write_engine(position_, velocity_);
    return from;
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    archive.keep("whfast/position", stepper_.position);
    archive.keep("whfast/velocity", stepper_.velocity);
    archive.keep("whfast/owed_drift", stepper_.owed_drift);
    if (stepper_.position.size() != 3 * forces_.size() || stepper_.velocity.size() != 3 * forces_.size())
      Archive::fail("whfast/position");
  }

 private:
  HostForces forces_;
  StageClock clock_;
  std::vector<JacobiMass> masses_;
  WisdomHolman<HostForces> stepper_;
  Coordinates position_, velocity_;
};

}  // namespace

std::unique_ptr<Integrator> make_whfast(const StageContext& context) {
  return std::make_unique<WisdomHolmanStage>(context);
}

}  // namespace mote
