// The stage loop: the one place that decides when to step, report and checkpoint, for every device and
// method, and for any number of replicas.
//
// A checkpoint is taken after a step's physics and before its output. Resuming evaluates the forces again,
// which gives the same bits, and carries on with that output. A finished run can therefore be lengthened,
// and its files come out as if it had been that long from the start.
//
// A replica whose stage ends before the others' retires. Its particles are stepped and ignored until half
// have retired or one blows up. Then the rest retire too, and the caller restores them into a smaller engine.
#pragma once

#include <chrono>

#include "sim/run/error_forecast.hpp"
#include "sim/run/replica_progress.hpp"

namespace mote {

/// A run can go on after `one_stage`. After `one_stage_and_retire`, it can go on only from its checkpoints.
enum class RunExtent { all_stages, one_stage, one_stage_and_retire };

class StageLoop {
 public:
  /// Takes a config for each replica. They may differ only as io/deck/sections/batching.hpp allows.
  StageLoop(Engine& engine, std::span<const Config> configs);

  /// Saves or restores everything that the rest of the run depends on. Restore before prepare().
  void persist(const ReplicaArchives& archives);
  /// Evaluates the first forces, and so takes the memory that they need.
  void prepare();
  /// Returns false if it stopped early, at a checkpoint.
  bool run(RunListener& listener, RunExtent extent);

  // These are in between_stages.cpp. All but the first are for a lone system that a script runs.
  /// States can be set only between stages. Throws std::invalid_argument.
  void set_states(std::span<const State> states);
  /// Lets a run that has finished take more stages.
  void reopen();
  /// Ends any stage that is under way where it stands. With no listener, it has no last output.
  void end_stage(RunListener* listener);
  /// Throws InputError.
  void check_stage_can_end() const;
  Measurement measure(bool evaluates_again);
  bool is_between_stages() const { return is_between_stages_; }

  /// These stay valid if run() throws.
  const ReplicaProgress& progress(int32_t replica = 0) const { return progress_[replica]; }
  /// The replicas that have not left.
  const std::vector<int32_t>& active() const { return active_; }

 private:
  ReplicaProgress& lead() { return progress_[active_.front()]; }
  bool goes_apart() const { return mote::goes_apart(progress_.front().settings(), progress_.size()); }
  /// The engine counts in the steps of the first replica.
  int64_t engine_step() const;
  template <class Test>
  std::vector<int32_t> active_where(const Test& test) const;

  void begin_stage();
  void take_forces_of(size_t stage, const StageClock& clock);
  void note_new_terms();
  void initialize();
  void note_half_step();
  void error_check(CheckPurpose purpose = CheckPurpose::before_steps);
  void stop_if_inaccurate();
  /// Returns whether there is more to step.
  bool move_on(RunExtent extent);

  int64_t latest_step(const ReplicaProgress& progress) const;
  Request advance();
  void advance_together(const Reached& reached);
  void advance_apart(const Reached& reached);
  void post_step();
  void temper();
  void checkpoint(Request request);
  void report();
  void look();

  // These are in system_changes.cpp. The first four are for an integrator that finds events by itself.
  void take_events();
  /// Takes the bodies that it has lost out of the engine, if every replica has as many left. Returns whether
  /// it did.
  bool drop_lost_bodies();
  void retire_smaller_replicas();
  void report_events(int32_t replica, std::vector<BodyEvent> events);
  /// Merges, removes and lightens the bodies of a lone system. Returns whether they became fewer.
  bool change_bodies(const EventDetector::Found& found);
  void change_system(System changed, std::vector<BodyEvent> events);

  void ensure_forces(bool with_energy_virials);
  Integrator::Extras extras_of(int32_t replica);
  Sample sample(int32_t replica);
  void count_time();
  void retire(const std::vector<int32_t>& replicas);
  /// Does the work for each active replica, and drops any for which it throws.
  void for_each_active(const std::function<void(ReplicaProgress&)>& work);
  void drop_blown_up();

  Engine& engine_;
  std::vector<ReplicaProgress> progress_;
  std::vector<int32_t> active_;
  RunListener* listener_ = nullptr;
  std::vector<std::string> warnings_;
  bool starts_with_clashes_ = false;  ///< Then the first stage, a minimisation, is in double precision.
  std::optional<size_t> own_forces_;  ///< The stage whose terms the engine has, in place of the deck's.
  std::unique_ptr<Integrator> integrator_;
  std::optional<std::vector<Integrator::Extras>> extras_;  ///< Of this time point.
  ErrorForecast error_forecast_;                           ///< It counts in the engine's steps.
  bool has_forces_ = false, has_energy_virials_ = false;
  bool is_between_stages_ = true;
  bool look_due_ = true;
  bool single_step_ = false;
  std::vector<int64_t> rebuilds_counted_;
  std::chrono::steady_clock::time_point time_counted_;
};

}  // namespace mote
