// IAS15 for one system, stepped on the host.
#include "kernels/cpu/runtime/parallel.hpp"
#include "sim/base/vectors.hpp"
#include "sim/integrators/nbody/host_megno.hpp"

namespace mote {
namespace {

class Ias15Stage final : public Integrator {
 public:
  explicit Ias15Stage(const StageContext& context)
      : forces_(context), clock_(context.clock), stepper_(forces_, radau_, ias15_settings(context.stage)) {
    if (context.stage.megno) megno_.emplace(context, forces_, indices_below(forces_.size()));
  }

  std::vector<Extras> extras(int64_t /*step*/) const override {
    return megno_ ? megno_->extras() : std::vector<Extras>();
  }

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    Orbits<Coordinates>& orbits = stepper_.orbits;
    if (orbits.clock.dt == 0) {
      forces_.read_engine(orbits.position, orbits.velocity);
      stepper_.start(from.step, from.time);
    }
    const int64_t between_reports = forces_.steps_between_reports(2 * radau_stages);
    TimePoint now = from;
    while (now.step < goal.step && now.time < goal.time) {
      Ias15Move move = Ias15Move::tried;
      if (megno_) last_ = {orbits.position, orbits.velocity, orbits.clock.time};
      cpu::vectorized([&] {
        while (move == Ias15Move::tried) move = stepper_.move_towards(goal.time, keeper_);
      });
      if (move == Ias15Move::blew_up) forces_.fail(orbits.clock.step, orbits.position, orbits.velocity);
      if (megno_) follow_tangent(*megno_, move == Ias15Move::landed && goal.time != clock_.end_time());
      if (move == Ias15Move::landed) return present_landing(goal.time);
      now = {orbits.clock.step, orbits.clock.time};
      if (now.step % between_reports == 0 && !reached(now)) break;
    }
    forces_.write_engine(orbits.position, orbits.velocity);
    return now;
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    stepper_.orbits.for_each_array([&](int index, Coordinates& values) {
      archive.keep(ias15_array_name(index), values);
      if (values.size() != 3 * forces_.size()) Archive::fail(ias15_array_name(index));
    });
    keep_clock(archive, stepper_.orbits.clock);
    if (megno_) megno_->persist(archive);
  }

 private:
  void follow_tangent(HostMegno& megno, bool is_between_steps) const {
    const double dt = stepper_.orbits.clock.time - last_.time;
    if (!is_between_steps) cpu::vectorized([&] { megno.tangent.follow(last_.position, last_.velocity, dt); });
    megno.shown =
        is_between_steps ? megno.tangent.foresee(last_.position, last_.velocity, dt) : megno.tangent.sums;
  }

  struct Keeper {
    Orbits<Coordinates> kept;

    void keep(const Orbits<Coordinates>& orbits) { kept = orbits; }
    void take_back(Orbits<Coordinates>& orbits) const { orbits = kept; }
  };

  TimePoint present_landing(double time) {
    forces_.write_engine(stepper_.orbits.position, stepper_.orbits.velocity);
    const bool is_between_steps = !clock_.ends_step_at(time);
    if (is_between_steps) keeper_.take_back(stepper_.orbits);
    return {stepper_.orbits.clock.step, time, is_between_steps};
  }

  HostForces forces_;
  StageClock clock_;
  Radau radau_ = make_radau();
  Ias15<HostForces> stepper_;
  Keeper keeper_;
  std::optional<HostMegno> megno_;
  StepStart<Coordinates> last_;
};

}  // namespace

void add_ias15(IntegratorKinds& kinds) {
  kinds.push_back({.name = "ias15",
                   .keys = std::vector<std::string>{"epsilon", "megno", "relativity", "oblateness",
                                                    "migration", "friction"},
                   .is_adaptive = true,
                   .is_high_accuracy = true,
                   .needs_central_mass = false,
                   .energy_checks = few_body_energy_checks,
                   .cure = "a smaller epsilon",
                   .make = make_method<Ias15Stage>,
                   .make_ensemble = make_orbit_ensemble});
}

}  // namespace mote
