#pragma once

#include <chrono>
#include <functional>
#include <tuple>

#include "kernels/core/replay_cache.hpp"
#include "sim/engine.hpp"

namespace mote {

/// One replica's Langevin thermostat.
struct Langevin {
  uint64_t seed = 0;
  double temperature = 0;
  double damping = 0;
};

/// Velocity Verlet (kick-drift-kick leapfrog), and with a thermostat BAOAB (Leimkuhler & Matthews 2013).
class Verlet {
 public:
  /// Takes one thermostat per replica, or none. The engine's accelerations must be current.
  Verlet(Engine& engine, double dt, std::span<const Langevin> thermostats = {});

  /// Takes `steps` steps after `first_step`, and leaves velocities level with positions. How a run is cut
  /// into calls changes no bit of it. Calls `reached` with a step number each time it waits for the device;
  /// if that returns false, it closes the step under way, with tallies, and returns early.
  void advance(int64_t first_step, int64_t steps, bool tallies,
               const std::function<bool(int64_t)>& reached = {});

 private:
  /// A run of phases. A phase evaluates the forces, then moves on; but the first of an advance has its forces
  /// already, and the last only closes its step.
  struct Batch {
    int32_t phases;
    bool opens;
    bool closes;
    bool tallies;
    int site_buffer;
    int array_set;

    auto key() const { return std::tie(phases, opens, closes, tallies, site_buffer, array_set); }
    bool operator<(const Batch& other) const { return key() < other.key(); }
  };

  void queue(Gate gate, const Batch& batch) const;
  AnyOpenStep open_step(Gate gate, int32_t step_offset, bool closes_previous, int next_site_buffer) const;
  int64_t batch_length() const;
  void pace(int64_t phases_done, bool stale, std::chrono::duration<double> elapsed);

  Engine& engine_;
  double dt_;
  Buffer<Bath> baths_;
  ReplayCache<Batch> replays_;
  int64_t longest_batch_ = 1;
  int64_t since_rebuild_ = 0;
  int64_t rebuild_interval_ = 0;
};

}  // namespace mote
