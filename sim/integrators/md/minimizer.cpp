#include <fmt/format.h>

#include "kernels/constraints/clusters.hpp"
#include "kernels/ensembles/fire.hpp"
#include "kernels/ensembles/step_sums.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/engine/cluster_tables.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/common/step_queue.hpp"
#include "sim/integrators/md/rigid_pieces.hpp"
#include "sim/integrators/md/stress_sums.hpp"

namespace mote {
namespace {

FireRules fire_rules(const StageConfig& stage, const System& system, const Units& units) {
  FireRules rules{stage.minimize->force, 10 * stage.dt.value(), stage.max_move.value(), units.mv2_to_energy};
  if (const std::optional<PressureConfig>& box = stage.minimize->box) {
    // With this mass, the box rings at about the rate of an atom in its cage.
    const double spacing = system.spacing_in(system.state.box.volume());
    rules.free = free_strains(*box, {}, system.state.box);
    rules.pressure = pressure_at(*box, 0, units);
    rules.box_mass = system.id_range.allreduce_exact_sum(system.mass) * square(spacing);
    rules.box_lever = system.total() * spacing;
  }
  return rules;
}

std::vector<FireRules> fire_rules(const StageContext& context) {
  return mapped(indices_below(context.replicas.size()), [&](int32_t k) {
    return fire_rules(*context.replicas[k].stage, context.engine.system(k), context.engine.units());
  });
}

class Minimizer final : public Integrator, StepQueue {
 public:
  explicit Minimizer(const StageContext& context)
      : StepQueue(context.engine, 0),
        clock_(context.clock),
        host_rules_(fire_rules(context)),
        held_(device_, DrivenGroups(context.stage, engine().system()).by_tag),
        pieces_(context),
        velocities_(engine().particles().add_migrating_data(sizeof(Vec3d))),
        states_(device_, std::vector(replicas_, FireState{context.stage.dt.value()})) {
    if (const FireRules& rules = host_rules_.front(); rules.box_mass > 0)
      stress_.emplace(engine(), rules.free.mask, rules.free.together && rules.free.mask.trace() == 3, true,
                      0);
  }

  void begin() override { pieces_.measure(); }

  TimePoint advance(TimePoint from, TimePoint goal, bool /*energy_virials*/,
                    const Reached& reached) override {
    const bool at_goal = StepQueue::advance(from.step, goal.step - from.step, false, [&](int64_t step) {
      from = clock_.time_point_at(step);
      return reached(from);
    });
    if (at_goal) host_converged_ = converged_.download();
    if (stress_) engine().read_boxes();
    return from;
  }

  std::string reason_to_end(int32_t replica) const override {
    if (host_converged_[replica] == 0) return "";
    return fmt::format("convergence: no force is above {:g}", host_rules_[replica].tolerance);
  }

  void persist(const ReplicaArchives& archives) override {
    engine().particles().keep(archives, "fire/motion", *velocities_);
    keep_doubles(archives, device_, "fire/state", states_);
    pieces_.persist(archives);
  }

 private:
  void queue_step(const QueuedStep& queued_step) override {
    const AbortFlag abort_flag = queued_step.forces.abort_flag;
    const Descent descent{engine().particles().view(), velocities_->as<Vec3d>(), held_.span()};
    const int32_t count = descent.particles.count();
    if (!stress_) engine().queue_forces(queued_step.forces);
    const StressSums stress = stress_ ? stress_->queue(queued_step.forces, 0, true) : StressSums{};
    const ClusterTables* tables = engine().clusters();
    if (tables != nullptr) tables->project(abort_flag, descent.particles.acceleration);
    engine().particles().reduce(abort_flag, SumDescent{descent}, descent_sums_.span());
    engine().particles().reduce(abort_flag, FindLargestForce{descent}, largest_forces_.span());
    const FireSums sums{rules_.data(),
                        engine().tail_virial() / 3,
                        descent_sums_.data(),
                        largest_forces_.data(),
                        stress,
                        changing_boxes(engine(), box_steps_.span())};
    device_.for_each(abort_flag, replicas_, TestFireConvergence{abort_flag, sums, converged_.data()});
    if (!queued_step.opens) return;
    device_.for_each(queued_step.move, replicas_, AdaptFire{sums, states_.data()});
    pieces_.queue(queued_step.move, box_steps_.data());
    with_real(engine().precision(), [&]<class Real>(Real) {
      const MoveFire<Real> move{queued_step.move,
                                descent,
                                states_.data(),
                                box_steps_.data(),
                                host_rules_.front().max_move,
                                displacement_test_after<Real>(queued_step)};
      if (tables == nullptr) return device_.for_each(queued_step.move, count, move);
      tables->apply(queued_step.move, [&]<class Shape>(const Clusters<Shape>& clusters) {
        return ConstrainedFire<Shape, Real>{clusters, move};
      });
      engine().place_sites(queued_step.move, move.lists, box_steps_.data());
    });
  }

  Device& device_ = engine().device();
  int32_t replicas_ = engine().particles().replicas();
  StageClock clock_;
  std::vector<FireRules> host_rules_;
  Buffer<FireRules> rules_{device_, host_rules_};
  Buffer<std::uint8_t> held_;
  RigidPieces pieces_;
  std::shared_ptr<const MigratingData> velocities_;
  Buffer<FireState> states_;
  Buffer<Totals> descent_sums_{device_, std::vector<Totals>(replicas_)};
  Buffer<Totals> largest_forces_{device_, std::vector<Totals>(replicas_)};
  Buffer<BoxStep> box_steps_{device_, std::vector<BoxStep>(replicas_)};
  std::vector<int32_t> host_converged_ = std::vector<int32_t>(replicas_);
  Buffer<int32_t> converged_{device_, host_converged_};
  std::optional<StressGatherer> stress_;
};

}  // namespace

std::unique_ptr<Integrator> make_minimizer(const StageContext& context) {
  return std::make_unique<Minimizer>(context);
}

}  // namespace mote
