#pragma once

#include <chrono>
#include <functional>
#include <tuple>

#include "kernels/core/replay_cache.hpp"
#include "sim/engine.hpp"

namespace mote {

/// Queues fixed steps in batches, and takes up again where a halt stopped one. A phase is all that happens at
/// one moment: the forces, the close of the step before, and the opening of the next.
class PhaseLoop {
 public:
  PhaseLoop(const PhaseLoop&) = delete;
  PhaseLoop& operator=(const PhaseLoop&) = delete;
  virtual ~PhaseLoop() = default;

  /// Takes `steps` steps after `first_step`, and leaves velocities level with positions. How a run is cut
  /// into calls changes no bit of it. Calls `reached` with a step number each time it waits for the device;
  /// if that returns false, or one of several replicas blows up, it closes the step under way, with tallies,
  /// and returns early. Returns whether a phase halted with Halt::goal.
  bool advance(int64_t first_step, int64_t steps, bool tallies,
               const std::function<bool(int64_t)>& reached = {});

 protected:
  /// `dt` is how far a phase moves the particles along their velocities.
  PhaseLoop(Engine& engine, double dt) : engine_(engine), dt_(dt), replays_(engine.device()) {}

  struct Phase {
    ForceRequest forces;  ///< With this phase's gate, index, site buffer and tallies.
    Gate move;
    bool closes;  ///< The first of an advance has no step to close,
    bool opens;   ///< and the last none to open.
  };

  /// Before each batch, for what the host supplies.
  virtual void plan(int64_t /*first_step*/, int32_t /*phases*/) {}
  /// It must depend on nothing but the phase, since it may be recorded.
  virtual void queue_phase(const Phase& phase) = 0;

  Engine& engine() const { return engine_; }
  double dt() const { return dt_; }

  /// Where a phase's move publishes the particles.
  template <class Real>
  ListWatch<Real> watch_after(const Phase& phase) const {
    const NeighborLists* lists = engine_.lists();
    return lists != nullptr ? lists->order().watch<Real>(1 - phase.forces.site_buffer) : ListWatch<Real>{};
  }

 private:
  struct Batch {
    int32_t phases;
    bool is_first;
    bool is_last;
    bool tallies;
    int site_buffer;
    int array_set;

    auto key() const { return std::tie(phases, is_first, is_last, tallies, site_buffer, array_set); }
    bool operator<(const Batch& other) const { return key() < other.key(); }
  };

  void queue(Gate gate, const Batch& batch);
  int64_t batch_length() const;
  void pace(int64_t phases_done, bool stale, std::chrono::duration<double> elapsed);

  Engine& engine_;
  double dt_;
  ReplayCache<Batch> replays_;
  int64_t longest_batch_ = 1;
  int64_t since_rebuild_ = 0;
  int64_t rebuild_interval_ = 0;
};

}  // namespace mote
