#include "sim/integrators/md/nose_hoover_verlet.hpp"

#include "kernels/ensembles/leapfrog_chains.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/engine/stage_rules.hpp"

namespace mote {
namespace {

class NoseHooverVerlet final : public Verlet {
 public:
  NoseHooverVerlet(Couplings& couplings, double dt)
      : Verlet(couplings.context.engine, dt),
        states_(couplings.states),
        rules_(engine().device(), couplings.rules_for(dt)),
        kt_(engine().device(),
            std::ranges::any_of(
                couplings.context.replicas,
                [](const ReplicaStage& own) { return own.stage->thermostat->temperature.changes(); }),
            [&couplings](int64_t step) {
              return mapped(couplings.context.replicas,
                            [&](const ReplicaStage& own) { return couplings.kt_at(*own.stage, step, 0.5); });
            }) {}

 private:
  void plan(int64_t first_step, int32_t queued_steps) override { kt_.plan(first_step, queued_steps); }

  void queue_step(const QueuedStep& queued_step) override {
    const AdvanceChains chains{rules_.data(), kt_.row(queued_step.forces.queued_step).data(), states_.data(),
                               factors_.data()};
    // The chains may have been restored, or advanced by steps of another length.
    if (!queued_step.closes) engine().device().for_each(queued_step.move, particles_.replicas(), chains);
    with_real(engine().precision(), [&]<class Real>(Real) {
      OpenStep<Real> step = open_step<Real>(queued_step);
      step.rescaling = {factors_.data(), reinterpret_cast<Real*>(motion_.data())};
      queue_with(queued_step, step);
      if (queued_step.opens) queue_chains(queued_step.move, chains, step.rescaling.motion);
    });
  }

  template <class Real>
  void queue_chains(AbortFlag abort_flag, AdvanceChains chains, const Real* motion) const {
    Device& device = engine().device();
    if (particles_.ranks() == nullptr) {
      return device.for_each(
          abort_flag, BlockTeam::threads_for(static_cast<int32_t>(shares_.size()), device.info().is_gpu),
          SumAndAdvanceChains<Real>{chains, motion, particles_.per_replica(), shares_.data(),
                                    arrived_.data()});
    }
    particles_.reduce(abort_flag, SumArrays<Real>{motion, 0, 1}, sum_of_ranks_.span());
    chains.sums = sum_of_ranks_.data();
    device.for_each(abort_flag, 1, chains);
  }

  const Particles& particles_ = engine().particles();
  Buffer<CouplingState>& states_;
  Buffer<CouplingRules> rules_;
  StepTable<double> kt_;
  Buffer<double> factors_{engine().device(), rules_.size()};
  PerParticle<double> motion_{
      particles_};  ///< With room for either precision, which an error check may change.
  Buffer<double> shares_{engine().device(),
                         rules_.size() * divide_up(particles_.per_replica(), summed_at_once)};
  Buffer<int32_t> arrived_{engine().device(), std::vector<int32_t>(rules_.size())};
  Buffer<Totals> sum_of_ranks_{engine().device(), 1};
};

}  // namespace

std::unique_ptr<Verlet> make_nose_hoover_verlet(Couplings& couplings, double dt) {
  const StageConfig& stage = couplings.context.stage;
  Engine& engine = couplings.context.engine;
  // This chain holds the temperature of the half steps, which is not always the one that counts.
  if (!stage.has_slow_chain() || half_step_of(stage, engine.forces_config()) == 0 ||
      engine.clusters() != nullptr)
    return nullptr;
  return std::make_unique<NoseHooverVerlet>(couplings, dt);
}

}  // namespace mote
