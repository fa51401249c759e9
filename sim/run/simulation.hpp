#pragma once

#include <memory>
#include "sim/run/stage_loop.hpp"

namespace mote {

/// Runs a deck's systems on one device, from their first forces to the end of the last stage.
class Simulation {
 public:
  /// The device must outlive the simulation. The config is complete, and the system comes from set_up().
  Simulation(Device& device, const Config& config, System system, const EngineOptions& options = {})
      : Simulation(device, std::vector{config}, {std::make_shared<const System>(std::move(system))},
                   options) {}
  /// Takes several replicas, which may differ only as io/deck/sections/batching.hpp allows.
  Simulation(Device& device, std::vector<Config> configs,
             const std::vector<std::shared_ptr<const System>>& systems, const EngineOptions& options);

  /// Saves everything that the rest of the run depends on. Before prepare(), it can restore that.
  void persist(const ReplicaArchives& archives) { loop_.persist(archives); }
  /// Evaluates the first forces, and so takes the memory that they need. Running does this if need be.
  void prepare();

  /// The listener gets the output. Returns false if it asked for a stop.
  bool run(RunListener& listener, RunExtent extent = RunExtent::all_stages);

  /// The state is by tag, with unwrapped positions.
  State state(int32_t replica = 0) const;
  /// Replaces each replica's positions, velocities and box, before a stage begins. The positions must keep
  /// any constraints. Throws std::invalid_argument.
  void set_states(std::span<const State> states);

  // These are for a lone system that a script runs. StageLoop describes all but the first.
  /// The stage is complete, and differs from an earlier one only in its numbers.
  void add_stage(StageConfig stage);
  void reopen() { loop_.reopen(); }
  void end_stage(RunListener* listener) { loop_.end_stage(listener); }
  void check_stage_can_end() const { loop_.check_stage_can_end(); }
  Measurement measure(bool evaluates_again) { return loop_.measure(evaluates_again); }
  bool is_between_stages() const { return loop_.is_between_stages(); }

  /// These stay valid if run() throws.
  const ReplicaProgress& progress(int32_t replica = 0) const { return loop_.progress(replica); }
  /// The replicas that have not retired.
  const std::vector<int32_t>& active() const { return loop_.active(); }
  Engine& engine() { return engine_; }
  const Engine& engine() const { return engine_; }

 private:
  std::vector<Config> configs_;
  /// The last integrator may still refer to these, after the list of stages has grown.
  std::vector<StageConfig> outgrown_stages_;
  /// A lone system may be large, so it is shared. Several are copied into the one array that an engine needs.
  std::shared_ptr<const System> lone_system_;
  std::vector<System> systems_;
  Engine engine_;
  StageLoop loop_;
  bool is_prepared_ = false;
};

}  // namespace mote
