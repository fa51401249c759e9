#include <fmt/format.h>

#include <numeric>

#include "kernels/ops/registry.hpp"
#include "kernels/ops/step_registry.hpp"
#include "sim/constraints/cluster_tables.hpp"
#include "sim/integrators/methods.hpp"
#include "sim/integrators/phase_loop.hpp"
#include "sim/integrators/stage_rules.hpp"
#include "sim/integrators/stress_sums.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

FireRules fire_rules(const StageConfig& stage, const System& system, const Units& units) {
  FireRules rules{stage.minimize->force, 10 * stage.dt.value(), stage.max_move.value(), units.mv2_to_energy};
  if (const std::optional<PressureConfig>& box = stage.minimize->box) {
    // With this mass, the box rings at about the rate of an atom in its cage.
    const double spacing = std::cbrt(system.state.box.volume() / system.size());
    rules.free = free_strains(*box, {}, system.state.box);
    rules.pressure = pressure_at(*box, 0, units);
    rules.box_mass = std::accumulate(system.mass.begin(), system.mass.end(), 0.0) * square(spacing);
    rules.box_lever = system.size() * spacing;
  }
  return rules;
}

class Minimizer final : public Integrator, PhaseLoop {
 public:
  explicit Minimizer(const StageContext& context)
      : PhaseLoop(context.engine, 0),
        clock_(context.clock),
        rules_(fire_rules(context.stage, engine().system(), engine().units())),
        held_(device_, Drivers(context.stage, engine().system()).by_tag),
        velocities_(device_, engine().particles().count()),
        state_(device_, std::vector{FireState{context.stage.dt.value()}}) {
    velocities_.zero();
    if (rules_.box_mass > 0)
      stress_.emplace(engine(), rules_.free.mask, rules_.free.together && rules_.free.mask.trace() == 3, true,
                      held_.span());
  }

  Moment advance(Moment from, Moment goal, bool /*tallies*/, const Reached& reached) override {
    has_converged_ = PhaseLoop::advance(from.step, goal.step - from.step, false, [&](int64_t step) {
      from = clock_.moment_at(step);
      return reached(from);
    });
    if (stress_) engine().read_boxes();
    return from;
  }

  std::string reason_to_end() const override {
    return has_converged_ ? fmt::format("convergence: no force is above {:g}", rules_.tolerance) : "";
  }

  void persist(Archive& archive) override {
    keep_doubles(archive, device_, "fire/velocities", velocities_);
    keep_doubles(archive, device_, "fire/state", state_);
  }

 private:
  void queue_phase(const Phase& phase) override {
    const Gate gate = phase.forces.gate;
    const Descent descent{engine().particles().view(), velocities_.data(), held_.span()};
    const int32_t count = descent.particles.count();
    if (!stress_) engine().queue_forces(phase.forces);
    const StressSums stress = stress_ ? stress_->queue(phase.forces, 0, true) : StressSums{};
    const ClusterTables* tables = engine().clusters();
    if (tables != nullptr) tables->project(gate, descent.particles.acceleration);
    device_.reduce(gate, count, SumDescent{descent}, sums_.first(1));
    device_.reduce(gate, count, FindLargestForce{descent}, sums_.span().last(1));
    device_.apply_step(gate, 1,
                       SteerFire{gate, rules_, engine().tail_virial() / 3, sums_.data(), stress, phase.opens,
                                 state_.data(), changing_boxes(engine(), box_step_.span())});
    if (!phase.opens) return;
    with_real(engine().precision(), [&]<class Real>(Real) {
      const MoveFire<Real> move{phase.move,       descent,         state_.data(),
                                box_step_.data(), rules_.max_move, watch_after<Real>(phase)};
      if (tables == nullptr) return device_.apply_step(phase.move, count, move);
      tables->apply(phase.move, [&]<class Shape>(const Clusters<Shape>& clusters) {
        return ConstrainedFire<Shape, Real>{clusters, move};
      });
    });
  }

  Device& device_ = engine().device();
  StageClock clock_;
  FireRules rules_;
  Buffer<std::uint8_t> held_;
  Buffer<Vec3d> velocities_;
  Buffer<FireState> state_;
  Buffer<Totals> sums_{device_, 2};
  Buffer<BoxStep> box_step_{device_, std::vector<BoxStep>(1)};
  std::optional<StressGatherer> stress_;
  bool has_converged_ = false;
};

}  // namespace

std::unique_ptr<Integrator> make_minimizer(const StageContext& context) {
  return std::make_unique<Minimizer>(context);
}

}  // namespace mote
