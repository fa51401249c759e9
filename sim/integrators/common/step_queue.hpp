#pragma once

#include <chrono>
#include <compare>
#include <functional>

#include "kernels/core/replay_cache.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

/// Steps whose launches differ recur with this period, counted from a step no later than the stage's first.
struct Cycle {
  int64_t first_step = 0;
  int32_t period = 1;
};

/// Queues fixed steps in batches, and takes up again where a halt stopped one. A queued step is all that
/// happens at one time point: the forces, the close of the step before, and the opening of the next.
class StepQueue {
 public:
  StepQueue(const StepQueue&) = delete;
  StepQueue& operator=(const StepQueue&) = delete;
  virtual ~StepQueue() = default;

  /// Takes `steps` steps after `first_step`, and leaves velocities level with positions. How a run is cut
  /// into calls changes no bit of it. Calls `reached` with a step number each time it waits for the device;
  /// if that returns false, or one of several replicas blows up, it closes the step under way, with energies
  /// and virials, and returns early. Returns whether a queued step halted with Halt::goal.
  bool advance(int64_t first_step, int64_t steps, bool energy_virials,
               const std::function<bool(int64_t)>& reached = {});

  static constexpr int32_t most_substeps = 1 << 16;
  /// Takes the one step after `step` as this many of its own, and leaves the energies and virials.
  void advance_in_substeps(int64_t step, int32_t count);

 protected:
  /// `dt` is how far a queued step moves the particles along their velocities.
  StepQueue(Engine& engine, double dt, Cycle cycle = {})
      : engine_(engine), dt_(dt), cycle_(cycle), replays_(engine.device()) {}

  struct QueuedStep {
    ForceRequest forces;  ///< With the abort flag, index and buffer of this step.
    AbortFlag move;
    bool closes;    ///< The first of an advance has no step to close,
    bool opens;     ///< and the last none to open.
    int32_t phase;  ///< In the cycle.
  };

  /// This runs before each batch, to upload what the host supplies.
  virtual void plan(int64_t /*first_step*/, int32_t /*queued_steps*/) {}
  /// The launches must depend on nothing but the queued step, since they may be recorded.
  virtual void queue_step(const QueuedStep& queued_step) = 0;

  Engine& engine() const { return engine_; }
  double dt() const { return dt_; }

  /// The test that a step's move applies. It also writes the next step's packed positions.
  template <class Real>
  DisplacementTest<Real> displacement_test_after(const QueuedStep& queued_step) const {
    const NeighborLists* lists = engine_.lists();
    return lists != nullptr ? lists->order().watch<Real>(1 - queued_step.forces.position_buffer)
                            : DisplacementTest<Real>{};
  }

 private:
  struct Batch {
    int32_t queued_steps;
    bool is_first;
    bool is_last;
    bool energy_virials;
    int position_buffer;
    int array_set;
    int32_t phase;

    // clang-tidy 14 finds fault with the code that the compiler writes for this.
    // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion)
    auto operator<=>(const Batch&) const = default;
  };

  void queue(AbortFlag abort_flag, const Batch& batch);
  int64_t batch_length(int64_t step) const;
  void pace(int64_t steps_done, bool stale, std::chrono::duration<double> elapsed);

  Engine& engine_;
  double dt_;
  Cycle cycle_;
  ReplayCache<Batch> replays_;
  std::optional<int64_t> divided_step_;  ///< A blow-up in a substep is reported under this.
  int64_t longest_batch_ = 1;
  int64_t since_rebuild_ = 0;
  int64_t rebuild_interval_ = 0;
};

}  // namespace mote
