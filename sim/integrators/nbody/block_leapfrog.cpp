// Kick-drift-kick with hierarchical steps. All bodies drift, and only those whose step ends
// get a force. A step of the run is the longest one, at whose end all bodies are level. With one level, it
// also serves for forces that depend on the time or the velocities, since it tells the engine each step's
// time.
#include "kernels/integrate/block_steps.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/nbody/block_census.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

class BlockLeapfrog final : public Integrator {
 public:
  explicit BlockLeapfrog(const StageContext& context)
      : engine_(context.engine),
        clock_(context.clock),
        flow_(context.flow),
        deepest_allowed_(context.stage.blocks ? static_cast<int>(context.stage.blocks->levels.value()) - 1
                                              : 0),
        eta_(context.stage.blocks ? context.stage.blocks->eta.value() : INFINITY),
        levels_(engine_.device(), engine_.particles().count()),
        softenings_(engine_.device(), Softenings(context.config.forces.gravity, engine_.system()).eps) {}

  // A step works out a drag from the velocities before its last kick, so output would show other forces.
  bool leaves_forces() const override { return !engine_.forces_config().dissipates(); }

  TimePoint advance(TimePoint from, TimePoint goal, bool energy_virials, const Reached& reached) override {
    if (!leaves_forces()) recall_accelerations(from);
    for (bool goes_on = true; goes_on && from.step < goal.step;) {
      take_step(from.step, energy_virials && from.step + 1 == goal.step);
      from = clock_.time_point_at(from.step + 1);
      goes_on = reached(from);
      if (!goes_on && from.step < goal.step && leaves_forces()) engine_.evaluate(from.step);
    }
    if (!leaves_forces()) copy_accelerations(engine_.particles().view().acceleration, kept());
    return from;
  }

  void note_accuracy(int32_t /*replica*/, StageAccuracy& accuracy) const override {
    accuracy.pool(accuracy_);
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    std::vector<float> rates = rates_.download();
    std::vector<double> stored(rates.begin(), rates.end());
    archive.keep("blocks/rates", stored);
    if (stored.size() != rates.size()) Archive::fail("blocks/rates");
    std::copy(stored.begin(), stored.end(), rates.begin());
    rates_.upload(rates);
    if (!archive.is_kept("blocks/accelerations", kept_.size() > 0)) return;
    kept_.reserve(3 * levels_.size());
    archives.keep_on<double>(engine_.device(), "blocks/accelerations", kept_.span());
  }

 private:
  Vec3Array<double> kept() const { return {kept_.data(), levels_.size()}; }

  void copy_accelerations(Vec3Array<double> from, Vec3Array<double> to) const {
    for (size_t axis = 0; axis < 3; ++axis) {
      engine_.device().for_each({}, engine_.particles().count(),
                                CopyValues{from.data + axis * from.stride, to.data + axis * to.stride});
    }
  }

  void recall_accelerations(TimePoint now) {
    if (kept_.size() > 0) return copy_accelerations(kept(), engine_.particles().view().acceleration);
    kept_.reserve(3 * levels_.size());
    engine_.set_time(flow_.physical(now.time), flow_.direction);
    // The first kick must solve for its drag too, or a strong one would throw a slow body backward.
    levels_.zero();
    engine_.evaluate(now.step, {levels_.span(), clock_.dt_from(now.step)});
  }

  void take_step(int64_t step, bool energy_virials) {
    Device& device = engine_.device();
    const ParticleView particles = engine_.particles().view();
    const double dt = clock_.dt_from(step);
    const int64_t ticks = int64_t{1} << deepest_allowed_;
    for (int64_t tick = 0, length = 0; tick <= ticks; tick += length) {
      const AbortFlag abort_flag = engine_.begin_batch(step);
      const int least = tick == 0 ? 0 : deepest_allowed_ - std::countr_zero(static_cast<uint64_t>(tick));
      if (tick > 0) {
        const double time = tick == ticks ? clock_.time_at(step + 1)
                                          : clock_.time_at(step) +
                                                dt * static_cast<double>(tick) / static_cast<double>(ticks);
        engine_.set_time(flow_.physical(time), flow_.direction);
        device.for_each(abort_flag, particles.count(),
                        DriftAll{particles, dt * static_cast<double>(length) / static_cast<double>(ticks)});
        engine_.queue_forces({.abort_flag = abort_flag,
                              .energy_virials = energy_virials && tick == ticks,
                              .active = least > 0 ? ActiveSet{levels_.span(), least} : ActiveSet{},
                              .lag = {levels_.span(), dt}});
      }
      census_.zero();
      device.for_each(abort_flag, particles.count(),
                      BlockKick{abort_flag,
                                particles,
                                levels_.span(),
                                {opening_.data(), levels_.size()},
                                rates_.span(),
                                softenings_.span(),
                                dt,
                                eta_,
                                least,
                                deepest_allowed_,
                                tick > 0,
                                tick < ticks,
                                census_.data()});
      length = ticks >> end_substep(engine_, step, census_, accuracy_);
    }
  }

  Engine& engine_;
  StageClock clock_;
  TimeFlow flow_;
  int deepest_allowed_;
  double eta_;
  Buffer<std::uint8_t> levels_;
  Buffer<float> opening_{engine_.device(), 3 * levels_.size()};
  Buffer<float> rates_{engine_.device(), std::vector<float>(levels_.size(), INFINITY)};
  Buffer<double> softenings_;
  Buffer<double> kept_{engine_.device()};  ///< The last step's accelerations, if they include a drag.
  Buffer<BlockCensus> census_{engine_.device(), 1};
  StageAccuracy accuracy_;
};

}  // namespace

std::unique_ptr<Integrator> make_block_leapfrog(const StageContext& context) {
  return std::make_unique<BlockLeapfrog>(context);
}

}  // namespace mote
