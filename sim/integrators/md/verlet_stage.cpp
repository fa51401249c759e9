// A stage of Verlet steps, with any thermostat, barostat, constraints and driven groups.
#include "kernels/constraints/clusters.hpp"
#include "kernels/ensembles/rescale_and_step.hpp"
#include "kernels/ensembles/stage_operations.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/engine/cluster_tables.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/md/couplings.hpp"
#include "sim/integrators/md/nose_hoover_verlet.hpp"
#include "sim/integrators/md/starting_velocities.hpp"
#include "sim/integrators/md/stress_sums.hpp"
#include "sim/integrators/md/substeps.hpp"
#include "sim/integrators/md/verlet.hpp"

namespace mote {
namespace {

std::vector<Langevin> langevin_of(const StageContext& context) {
  std::vector<Langevin> baths;
  for (const ReplicaStage& own : context.replicas) {
    if (!own.stage->has_thermostat(ThermostatKind::langevin)) break;
    baths.push_back({context.engine.stream(static_cast<int32_t>(baths.size())),
                     own.stage->thermostat->temperature,
                     own.stage->is_brownian() ? 0 : own.stage->thermostat->damping});
  }
  return baths;
}

bool has_changing_targets(const ReplicaStage& own) {
  const StageConfig& stage = *own.stage;
  return stage.deform || (stage.thermostat && stage.thermostat->temperature.changes()) ||
         (stage.barostat && stage.barostat->changes());
}

/// Intervals run on from stage to stage, so that stages shorter than one are coupled as a long one would be.
/// The deck's lengths are counted, since replicas may have ended a minimisation or a stage at different
/// steps.
int64_t steps_before(const StageContext& context) {
  int64_t steps = 0;
  for (const StageConfig& earlier : std::span(context.config.run.data(), &context.stage)) {
    if (!earlier.minimize && earlier.dt)
      steps += earlier.steps ? *earlier.steps : std::llround(earlier.time.value() / *earlier.dt);
  }
  return steps;
}

class CoupledVerlet final : public Verlet {
 public:
  CoupledVerlet(Couplings& couplings, double dt)
      : Verlet(couplings.context.engine, dt, langevin_of(couplings.context), couplings.context.clock.ramps(),
               {couplings.context.clock.first_step - steps_before(couplings.context), couplings.interval}),
        couplings_(couplings),
        rules_(engine().device(), couplings.rules_for(dt)),
        targets_(engine().device(), std::ranges::any_of(couplings.context.replicas, has_changing_targets),
                 [&couplings](int64_t step) { return couplings.targets_at(step); }),
        velocities_(
            engine().device(),
            std::ranges::any_of(stage().move, [](const MoveConfig& move) { return changes(move.velocity); }),
            [&couplings](int64_t step) {
              return couplings.driven_groups.velocities_at(couplings.context.clock.ramps().share(step, 0.5));
            }),
        maps_(engine().device(), std::vector<VelocityMaps>(engine().particles().replicas())),
        box_steps_(engine().device(), std::vector<BoxStep>(maps_.size())),
        idle_maps_(engine().device(), std::vector<VelocityMaps>(maps_.size())),
        idle_box_steps_(engine().device(), std::vector<BoxStep>(maps_.size())) {
    if (couplings.group_thermostats) group_baths_.emplace(couplings.group_thermostats->baths_for(dt));
    if (!stage().rescales() && !stage().barostat) return;
    const FreeStrains free = rules_.download(0).free;
    UpperTriangular strains = free.mask;
    for (int k = 0; k < 6 && stage().deform; ++k) strains[k] += stage().deform->rates.at(k) ? 1 : 0;
    const bool is_isotropic =
        !stage().deform && (!stage().barostat || (free.together && strains.trace() == 3));
    stress_.emplace(engine(), strains, is_isotropic, stage().barostat.has_value(),
                    half_step_of(stage(), engine().forces_config()));
  }

  void take_first_sums(int64_t step) override {
    if (!stress_) return;
    plan(step, 1);
    const AbortFlag abort_flag = engine().begin_batch(step);
    const ForceRequest request{.abort_flag = abort_flag, .position_buffer = engine().position_buffer()};
    couple({request, abort_flag, false, false, 0}, stress_->queue(request, 0));
    engine().end_batch();
  }

 private:
  const StageConfig& stage() const { return couplings_.context.stage; }

  void plan(int64_t first_step, int32_t queued_steps) override {
    Verlet::plan(first_step, queued_steps);
    targets_.plan(first_step, queued_steps);
    velocities_.plan(first_step, queued_steps);
    if (group_baths_) group_baths_->plan(first_step, queued_steps);
  }

  Couple couple_for(const QueuedStep& queued_step, StressSums sums) const {
    const int32_t index = queued_step.forces.queued_step;
    return {{},
            targets_.row(index).data(),
            sums,
            queued_step.closes,
            queued_step.opens,
            queued_step.phase == 0,
            queued_step.move.control,
            index,
            couplings_.states.data(),
            couplings_.limits.data(),
            maps_.data(),
            changing_boxes(engine(), box_steps_.first(stage().changes_box() ? box_steps_.size() : 0))};
  }

  void couple(const QueuedStep& queued_step, StressSums sums) {
    const Couple shared = couple_for(queued_step, sums);
    const auto queue = [&](const auto& op) {
      engine().device().for_each(queued_step.forces.abort_flag, engine().particles().replicas(), op);
    };
    if (stage().rescales_cell()) return queue(CoupleReplicas<BoxMotion::rescaled>{shared, rules_.data()});
    if (stage().changes_box()) return queue(CoupleReplicas<BoxMotion::driven>{shared, rules_.data()});
    queue(CoupleReplicas<BoxMotion::none>{shared, rules_.data()});
  }

  template <class Real>
  CoupledStep<Real> step_for(const QueuedStep& queued_step, bool couples) const {
    return {open_step<Real>(queued_step),
            queued_step.opens,
            (couples ? maps_ : idle_maps_).data(),
            (couples ? box_steps_ : idle_box_steps_).data(),
            stage().max_move.value_or(INFINITY) / dt(),
            couplings_.driven_group_of_tag.span(),
            velocities_.row(queued_step.forces.queued_step).data()};
  }

  bool rescales_in_one_launch() const {
    const Particles& particles = engine().particles();
    return engine().device().info().is_gpu && particles.ranks() == nullptr &&
           particles.per_replica() <= RescaleAndStep<float>::most_particles && !stage().changes_box() &&
           engine().clusters() == nullptr && !couplings_.heat_current && !group_baths_;
  }

  void queue_rescaled_step(const QueuedStep& queued_step) const {
    stress_->queue_per_atom(forces_of(queued_step), dt() / 2);
    const Particles& particles = engine().particles();
    Device& device = engine().device();
    // The number of teams changes no bit.
    const int32_t teams = std::clamp(2 * device.info().processors / particles.replicas(), 1,
                                     divide_up(particles.per_replica(), BlockTeam::block));
    with_real(engine().precision(), [&]<class Real>(Real) {
      device.for_each(queued_step.move, BlockTeam::threads_for(teams * particles.replicas(), true),
                      RescaleAndStep<Real>{stress_->planes<Real>(),
                                           {couple_for(queued_step, {}), rules_.data()},
                                           step_for<Real>(queued_step, true),
                                           teams,
                                           readers_.data()});
    });
  }

  void queue_step(const QueuedStep& queued_step) override {
    // The work that a change of the box has done follows from the stress before and after it.
    const bool sums = stress_ && queued_step.phase <= (stage().barostat ? 1 : 0);
    if (sums && queued_step.closes && rescales_in_one_launch()) return queue_rescaled_step(queued_step);
    // Tile lists measure displacements through the box's steps.
    const bool couples = sums || (stage().changes_box() && (stage().deform || engine().lists() != nullptr));
    ForceRequest request = forces_of(queued_step);
    request.energy_virials |= stage().heat_drive.has_value();
    if (queued_step.closes && !sums) engine().queue_forces(request);
    if (couples)
      couple(queued_step, queued_step.closes && sums ? stress_->queue(request, dt() / 2) : StressSums{});
    if (queued_step.closes && couplings_.heat_current)
      couplings_.heat_current->queue_drive(queued_step.move, stage().heat_drive.value(), dt());
    if (queued_step.closes && group_baths_)
      couplings_.group_thermostats->queue(queued_step.move, request.queued_step, dt(), *group_baths_);
    const BoxStep* const box_steps = (couples ? box_steps_ : idle_box_steps_).data();
    if (queued_step.opens && couples) couplings_.pieces.queue(queued_step.move, box_steps);
    with_real(engine().precision(), [&]<class Real>(Real) {
      const CoupledStep<Real> step = step_for<Real>(queued_step, couples);
      const ClusterTables* tables = engine().clusters();
      if (tables == nullptr)
        return engine().device().for_each(queued_step.move, engine().particles().count(), step);
      tables->queue_step(queued_step.move, step, !couples);
      if (queued_step.opens) engine().place_sites(queued_step.move, step.plain.lists, box_steps);
    });
  }

  Couplings& couplings_;
  Buffer<CouplingRules> rules_;
  StepTable<CouplingTargets> targets_;
  StepTable<Vec3d> velocities_;
  Buffer<VelocityMaps> maps_;
  Buffer<BoxStep> box_steps_;
  Buffer<VelocityMaps> idle_maps_;  ///< This and the next change nothing.
  Buffer<BoxStep> idle_box_steps_;
  Buffer<int32_t> readers_{engine().device(), std::vector<int32_t>(maps_.size())};
  std::optional<StressGatherer> stress_;
  std::optional<StepTable<GroupBath>> group_baths_;
};

class VerletStage final : public Integrator {
 public:
  explicit VerletStage(const StageContext& context) : context_(context) {
    if (context.stage.is_coupled() || context.engine.clusters() != nullptr) couplings_.emplace(context);
    if (context.stage.substeps) substeps_.emplace(context.engine, context.stage.substeps->max_distance);
  }

  bool leaves_forces() const override { return true; }

  void begin() override {
    const auto removes = mapped(context_.replicas, [](const ReplicaStage& own) {
      return own.stage->remove_momentum.value_or(false);
    });
    if (std::ranges::count(removes, true) > 0) remove_momentum(context_.engine, removes);
    if (context_.stage.recoil) recoil(context_.engine, *context_.stage.recoil);
    if (!couplings_) return;
    Engine& engine = context_.engine;
    const int64_t step = context_.clock.first_step;
    couplings_->pieces.measure();
    if (couplings_->driven_groups.particles > 0) {
      const Buffer<Vec3d> velocities(engine.device(),
                                     couplings_->driven_groups.velocities_at(fraction_before(step)));
      engine.device().for_each(
          {}, engine.particles().held(),
          SetDrivenVelocities{engine.particles().view(), couplings_->driven_group_of_tag.span(),
                              velocities.data()});
    }
    if (context_.stage.rescales() && context_.clock.steps() > 0) {
      const auto kt_of = [&](const ReplicaStage& own) { return couplings_->kt_at(*own.stage, step + 1); };
      thermalize_if_at_rest(engine, mapped(context_.replicas, kt_of), couplings_->degrees,
                            driven_kinetic(step), step);
    }
    // A minimisation turns the clusters, but not their velocities.
    if (engine.clusters() != nullptr) engine.clusters()->project({}, engine.particles().view().velocity);
  }

  TimePoint advance(TimePoint from, TimePoint goal, bool energy_virials, const Reached& reached) override {
    const StageClock& clock = context_.clock;
    bool goes_on = true;
    const auto arrive = [&](int64_t step) {
      from = clock.time_point_at(step);
      return goes_on = reached(from);
    };
    while (goes_on && from.step < goal.step) {
      const int64_t last = substeps_ ? std::min(substeps_->choose(from.step, clock), goal.step) : goal.step;
      const int32_t count = substeps_ ? substeps_->count() : 1;
      Verlet& verlet = verlet_for(context_.stage.verlet_step(clock.dt_from(from.step)) / count, from.step);
      if (count > 1) {
        verlet.advance_in_substeps(from.step, count);
        arrive(last);
      } else {
        verlet.advance(from.step, last - from.step, energy_virials || substeps_, arrive);
      }
      // A replica that has blown up must be dropped before the others go on.
      goes_on &= context_.engine.failures().empty();
    }
    if (context_.stage.changes_box()) context_.engine.read_boxes();
    return from;
  }

  void note_swaps() override {
    if (!couplings_) return;
    couplings_->has_sums = false;
    couplings_->pieces.measure();
  }

  std::vector<Extras> extras(int64_t step) const override {
    std::vector<Extras> all(context_.replicas.size());
    if (substeps_) all.front().values.emplace_back("dt", context_.clock.dt / substeps_->count());
    if (!couplings_) return all;
    const std::vector<CouplingRules> rules = couplings_->rules_for(0);
    const std::vector<CouplingState> states = couplings_->states.download();
    for (size_t replica = 0; replica < all.size(); ++replica) {
      all[replica].extended = rules[replica].energy_of(
          states[replica], couplings_->kt_at(*context_.replicas[replica].stage, step));
      all[replica].driven_kinetic = driven_kinetic(step);
    }
    if (couplings_->group_thermostats) couplings_->group_thermostats->add_extras(all);
    return all;
  }

  void persist(const ReplicaArchives& archives) override {
    if (substeps_) substeps_->persist(archives.only());
    if (!couplings_) return;
    if (couplings_->group_thermostats) couplings_->group_thermostats->persist(archives);
    bool all_have_sums = true;
    for (const auto& [replica, archive] : archives) {
      archive.keep("coupling/scale_kt", couplings_->scale_kt[replica]);
      archive.keep("coupling/has_sums", couplings_->has_sums);
      all_have_sums &= couplings_->has_sums;
    }
    couplings_->has_sums = all_have_sums;
    keep_doubles(archives, context_.engine.device(), "coupling/states", couplings_->states);
    if (context_.stage.rescales_cell())
      keep_doubles(archives, context_.engine.device(), "coupling/limits", couplings_->limits);
    couplings_->pieces.persist(archives);
  }

 private:
  double fraction_before(int64_t step) const { return context_.clock.ramps().share(step, -0.5); }
  double driven_kinetic(int64_t step) const {
    return couplings_->driven_groups.motion_at(fraction_before(step)) *
           context_.engine.units().mv2_to_energy / 2;
  }

  Verlet& verlet_for(double dt, int64_t step) {
    std::unique_ptr<Verlet>& verlet = verlets_[dt];
    if (!verlet) verlet = make_verlet(dt, step);
    if (couplings_ && !std::exchange(couplings_->has_sums, true)) verlet->take_first_sums(step);
    return *verlet;
  }

  std::unique_ptr<Verlet> make_verlet(double dt, int64_t step) {
    if (!couplings_)
      return std::make_unique<Verlet>(context_.engine, dt, langevin_of(context_), context_.clock.ramps());
    if (auto verlet = make_nose_hoover_verlet(*couplings_, dt)) return verlet;
    if (context_.stage.barostat) weigh_boxes(step);
    return std::make_unique<CoupledVerlet>(*couplings_, dt);
  }

  void weigh_boxes(int64_t step) {
    const std::vector<double> kinetic = context_.engine.kinetic_energies();
    for (size_t replica = 0; replica < kinetic.size(); ++replica) {
      double& scale_kt = couplings_->scale_kt[replica];
      if (scale_kt == 0) scale_kt = 2 * (kinetic[replica] - driven_kinetic(step)) / couplings_->degrees;
      if (!(scale_kt > 0))
        throw RunError(
            "the barostat takes its mass from the temperature, which is zero: add a thermostat, or use "
            "minimize with box");
    }
  }

  StageContext context_;
  std::optional<Couplings> couplings_;
  std::optional<Substeps> substeps_;
  std::map<double, std::unique_ptr<Verlet>> verlets_;  ///< By the length of their steps.
};

}  // namespace

void add_verlet(IntegratorKinds& kinds) {
  const auto make = [](const StageContext& context) -> std::unique_ptr<Integrator> {
    if (context.stage.minimize) return make_minimizer(context);
    const ForcesConfig& forces = context.engine.forces_config();
    if (context.stage.blocks || forces.adds_to_gravity() || has_moving_potentials(forces))
      return make_block_leapfrog(context);
    return std::make_unique<VerletStage>(context);
  };
  const auto checks = [](const StageConfig& stage, int32_t bodies) {
    return stage.blocks ? CheckIntervals{4, 16} : CheckIntervals{32, bodies > 50'000 ? 128 : 1024};
  };
  for (const char* name : {"verlet", "leapfrog"}) {
    kinds.push_back({.name = name,
                     .keys = std::vector<std::string>{"blocks", "oblateness", "migration", "friction"},
                     .is_adaptive = false,
                     .is_high_accuracy = false,
                     .needs_central_mass = false,
                     .energy_checks = checks,
                     .cure = "a shorter dt, a longer softening, or integrator: hermite or ias15",
                     .make = make,
                     .make_ensemble = nullptr});
  }
}

void add_brownian(IntegratorKinds& kinds) {
  kinds.push_back({.name = "brownian",
                   .keys = std::vector<std::string>(),
                   .is_adaptive = false,
                   .is_high_accuracy = false,
                   .needs_central_mass = false,
                   .energy_checks = kinds.front().energy_checks,
                   .cure = "a shorter dt",
                   .make = make_method<VerletStage>,
                   .make_ensemble = nullptr});
}

}  // namespace mote
