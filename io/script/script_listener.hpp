#pragma once

#include "io/run/job.hpp"
#include "io/script/memory_tables.hpp"
#include "sim/run/simulation.hpp"

namespace mote {

/// What a script wants to hear while it runs. Any function may be empty, and stops the run by returning
/// false.
struct ScriptCalls {
  int64_t every = 0;
  /// This is called after each `every` steps, and may read the state.
  std::function<bool()> on_schedule;
  /// This is called about ten times a second, with the stage and the share of it that is done.
  std::function<bool(size_t stage, double share)> on_progress;
};

/// Takes what the stage loop reports to a job's folder, or else to tables in memory, and calls the script.
class ScriptListener final : public RunListener {
 public:
  /// Without a job or tables, the rows are dropped.
  ScriptListener(Simulation& simulation, Job* job, MemoryTables* tables, std::vector<std::string>& warnings,
                 ScriptCalls calls = {});

  /// Counts the schedule of the calls from the present step.
  void begin_calls() { next_call_ = calls_.on_schedule ? step() + calls_.every : max_steps; }
  void checkpoint();

  void on_sample(Replica replica, const Sample& sample) override;
  void on_snapshot(Replica replica, TimePoint now) override;
  void on_picture(Replica replica, TimePoint now) override;
  void on_observation(Replica replica, size_t index, TimePoint now, const Rows& rows) override;
  void on_output_done() override;
  void on_new_system(Replica replica) override;
  void on_events(Replica replica, std::span<const BodyEvent> events) override;
  void on_warning(const std::string& warning) override;
  void on_replica_warning(Replica /*replica*/, const std::string& warning) override { on_warning(warning); }
  void on_checkpoint(std::span<const int32_t> /*replicas*/, bool /*is_requested*/) override { checkpoint(); }

  int64_t next_pause() const override { return next_call_; }
  bool wants_look(int32_t /*replica*/) override { return step() >= next_call_; }
  bool on_look(Replica replica, const Sample& sample) override;
  bool wants_stop() const override { return is_stopping_ && !simulation_.progress().now().between_steps; }
  Request on_progress(TimePoint now) override;

 private:
  using Clock = std::chrono::steady_clock;

  int64_t step() const { return simulation_.progress().now().step; }

  Simulation& simulation_;
  Job* job_;
  MemoryTables* tables_;
  std::vector<std::string>& warnings_;
  ScriptCalls calls_;
  int64_t next_call_ = max_steps;
  bool is_stopping_ = false;
  Clock::time_point last_progress_ = Clock::now(), last_checkpoint_ = last_progress_;
};

}  // namespace mote
