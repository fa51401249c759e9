#include "io/run/batch.hpp"

#include <set>

#include "io/formats/checkpoint/stored_system.hpp"
#include "io/output/live_channel.hpp"
#include "io/run/followers.hpp"
#include "io/run/progress.hpp"
#include "sim/run/simulation.hpp"

namespace mote {
namespace {

/// Takes what the stage loop reports to the jobs and the terminal, and tells it when to checkpoint.
class Batch final : public RunListener {
 public:
  Batch(std::span<const ReplicaSlot> slots, std::span<const std::unique_ptr<Job>> jobs,
        const RunSetting& setting, CheckpointTimes& times)
      : slots_(slots), jobs_(jobs), setting_(setting), times_(times) {}

  bool run(const ChosenDevice& chosen, bool one_stage) {
    try {
      if (ranks() != nullptr) ranks()->traffic = {};
      assemble(chosen);
      attach_replicas();
      if (simulation_->run(*this, one_stage ? RunExtent::one_stage_and_retire : RunExtent::all_stages))
        return true;
      progress_.reset();
      note_results(simulation_->active());
      for (Job* job : open_jobs())
        job->stop(stop_reason_.empty() ? "a signal to another rank" : stop_reason_,
                  simulation_->engine().force_error());
      return false;
    } catch (const BlowUp& error) {
      if (slots_.size() > 1 || !can_lose_a_copy(*slots_.front().job)) {
        fail_all(error);
      } else {
        note_results(simulation_->active());
        lose_alone(error);
      }
    } catch (const std::exception& error) {
      fail_all(error);
    }
    return true;
  }

  void on_sample(Replica replica, const Sample& sample) override {
    job_of(replica).tables().add_sample(copy_of(replica), sample);
    for (const auto& viewer : live_viewers_of(replica.index())) viewer->on_log_row(sample);
  }
  void on_snapshot(Replica replica, TimePoint now) override {
    job_of(replica).files(copy_of(replica)).add_snapshot(replica, now);
  }
  void on_picture(Replica replica, TimePoint now) override {
    job_of(replica).pictures()->take(now.step, now.time);
  }
  void on_observation(Replica replica, size_t index, TimePoint now, const Rows& rows) override {
    job_of(replica).tables().add_rows(copy_of(replica), index, now, rows);
  }
  void on_output_done() override {
    for (const std::unique_ptr<Job>& job : jobs_) {
      if (job->is_open()) job->tables().flush();
    }
  }
  void on_new_system(Replica replica) override {
    job_of(replica).files(copy_of(replica)).change_system(replica.system());
  }
  void on_events(Replica replica, std::span<const BodyEvent> events) override {
    job_of(replica).tables().add_events(copy_of(replica), events);
  }
  void on_exchanges(TimePoint now, std::span<const int64_t> walkers) override {
    slots_.front().job->tables().add_exchanges(now, walkers);
  }
  void on_warning(const std::string& warning) override {
    std::set<Job*> jobs;
    for (const int32_t replica : simulation_->active()) jobs.insert(slots_[replica].job);
    for (Job* job : jobs) job->warn(warning);
  }
  void on_replica_warning(Replica replica, const std::string& warning) override {
    job_of(replica).warn(warning);
  }

  bool wants_look(int32_t replica) override {
    return std::ranges::any_of(live_viewers_of(replica), [](const std::unique_ptr<LiveViewer>& viewer) {
      return viewer->wants_look() || viewer->pace() != LiveViewer::Pace::run;
    });
  }

  bool on_look(Replica replica, const Sample& sample) override {
    while (true) {
      LiveViewer::Pace pace = LiveViewer::Pace::run;
      for (const auto& viewer : live_viewers_of(replica.index())) {
        if (viewer->wants_look()) viewer->look(sample);
        pace = std::max(pace, viewer->pace());
      }
      // A paused run still obeys signals and its wall time.
      if (pace != LiveViewer::Pace::hold || !setting_.stop.reason(2 * times_.seconds).empty())
        return pace == LiveViewer::Pace::one_step;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      last_progress_ = Clock::now();
    }
  }

  Request on_progress(TimePoint time_point) override {
    progress_->update(simulation_->progress(simulation_->active().front()), time_point);
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> since_progress = now - std::exchange(last_progress_, now);
    if (stop_reason_.empty())
      stop_reason_ = setting_.stop.reason(2 * (times_.seconds + since_progress.count()));
    if (!stop_reason_.empty()) return Request::stop;
    if (std::chrono::duration<double>(now - times_.last).count() >= checkpoint_interval_)
      return Request::checkpoint;
    for (const auto& [replica, live_viewers] : live_viewers_) {
      for (const auto& viewer : live_viewers) {
        if (viewer->wants_look()) return Request::look;
      }
    }
    return Request::none;
  }

  void on_checkpoint(std::span<const int32_t> replicas, bool is_requested) override {
    const Clock::time_point started = Clock::now();
    const std::set<Job*> jobs = jobs_to_checkpoint(replicas, is_requested);
    std::vector<int32_t> saved = simulation_->active();
    std::erase_if(saved, [&](int32_t replica) { return !jobs.contains(slots_[replica].job); });
    save(saved);
    for (Job* job : jobs) job->checkpoint();
    for (const int32_t replica : saved) slots_[replica].replica().saved.reset();
    last_progress_ = Clock::now();
    if (jobs.size() < open_jobs().size()) return;
    times_ = {last_progress_, std::chrono::duration<double>(last_progress_ - started).count()};
  }

  void on_retirement(std::span<const int32_t> replicas) override {
    note_results(replicas);
    // A finished copy stays in the checkpoints until its job ends.
    std::map<Job*, int64_t> staying;
    for (const int32_t replica : replicas) {
      const auto [entry, is_new] = staying.try_emplace(slots_[replica].job, slots_[replica].job->pending());
      if (simulation_->progress(replica).is_finished()) --entry->second;
    }
    std::vector<int32_t> to_save(replicas.begin(), replicas.end());
    std::erase_if(to_save, [&](int32_t replica) { return staying[slots_[replica].job] == 0; });
    save(to_save);
    for (const int32_t replica : replicas) retire(simulation_->progress(replica));
  }

  void on_failure(int32_t replica, const std::exception_ptr& error) override {
    if (ranks() != nullptr) std::rethrow_exception(error);
    const ReplicaSlot slot = slots_[replica];
    note_results({&replica, 1});
    live_viewers_.erase(replica);
    try {
      std::rethrow_exception(error);
    } catch (const std::exception& caught) {
      const auto* blow_up = dynamic_cast<const BlowUp*>(&caught);
      if (blow_up != nullptr && can_lose_a_copy(*slot.job)) return lose(replica, *blow_up);
      if (blow_up != nullptr && slot.job->replicas().size() > 1)
        throw BlowUp(blow_up->step(), "copy " + std::to_string(slot.copy) + ": " + blow_up->what());
      if (slot.job->replicas().size() > 1) throw;
      slot.job->fail(caught);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  using LiveViewers = std::vector<std::unique_ptr<LiveViewer>>;

  static bool can_lose_a_copy(const Job& job) {
    return job.plan().config().copies && !job.plan().config().tempers();
  }
  Communicator* ranks() const { return setting_.options.device.ranks; }
  Job& job_of(Replica replica) const { return *slots_[replica.index()].job; }
  int64_t copy_of(Replica replica) const { return slots_[replica.index()].copy; }

  std::span<const std::unique_ptr<LiveViewer>> live_viewers_of(int32_t replica) const {
    const auto found = live_viewers_.find(replica);
    if (found == live_viewers_.end()) return {};
    return found->second;
  }

  void assemble(const ChosenDevice& chosen) {
    std::vector<Config> configs;
    std::vector<std::shared_ptr<const System>> systems;
    std::vector<ReplicaArchives::Item> archives;
    for (const ReplicaSlot slot : slots_) {
      JobReplica& replica = slot.replica();
      replica.status = JobReplica::Status::in_engine;
      if (replica.saved) archives.push_back({static_cast<int32_t>(configs.size()), *replica.saved});
      configs.push_back(replica.deck.config());
      systems.push_back(replica.system);
      checkpoint_interval_ =
          std::min(checkpoint_interval_, configs.back().output.checkpoint.every_wall.seconds);
    }
    const JobReplica& first = slots_.front().replica();
    order_followers(Task::run, chosen, first.saved ? &*first.saved : nullptr);
    first.deck.locating_errors(
        [&] { simulation_.emplace(*chosen.device, std::move(configs), systems, chosen.engine_options()); });
    if (!archives.empty()) simulation_->persist({static_cast<int32_t>(slots_.size()), std::move(archives)});
    simulation_->prepare();
    progress_.emplace(simulation_->progress().now(), first.deck.config(),
                      std::ssize(slots_) * simulation_->engine().particles().per_replica(),
                      setting_.options.quiet);
  }

  void attach_replicas() {
    for (const int32_t index : simulation_->active()) {
      const ReplicaSlot slot = slots_[index];
      const Replica replica(simulation_->engine(), index);
      if (simulation_->engine().failures().contains(index)) continue;
      slot.job->attach_replica(slot.copy, replica);
      if (slot.copy > 0) continue;
      LiveViewers& live_viewers = live_viewers_[index];
      live_viewers.push_back(std::make_unique<LivePublisher>(replica, slot.job->folder().path()));
      if (setting_.window != nullptr)
        live_viewers.push_back(setting_.window->attach(replica, slot.replica().deck.config()));
    }
  }

  std::vector<Job*> open_jobs() const {
    std::vector<Job*> jobs;
    for (const std::unique_ptr<Job>& job : jobs_) {
      if (job->is_open()) jobs.push_back(job.get());
    }
    return jobs;
  }

  /// A job follows the schedule of its first active copy, and ends with its last.
  std::set<Job*> jobs_to_checkpoint(std::span<const int32_t> due, bool is_requested) const {
    if (const std::vector<Job*> open = open_jobs(); is_requested) return {open.begin(), open.end()};
    std::map<Job*, int32_t> first_active;
    for (const int32_t replica : simulation_->active())
      first_active.try_emplace(slots_[replica].job, replica);
    std::map<Job*, int64_t> due_counts;
    std::set<Job*> jobs;
    for (const int32_t replica : due) {
      Job* const job = slots_[replica].job;
      const bool is_scheduled = first_active[job] == replica && !simulation_->progress(replica).run_is_over();
      if (++due_counts[job] == job->pending() || is_scheduled) jobs.insert(job);
    }
    return jobs;
  }

  void save(std::span<const int32_t> replicas) {
    if (replicas.empty()) return;
    std::vector<ReplicaArchives::Item> archives;
    for (const int32_t replica : replicas) {
      archives.push_back({replica, slots_[replica].replica().saved.emplace()});
      save_labels(archives.back().archive, simulation_->engine().system(replica));
    }
    simulation_->persist({static_cast<int32_t>(slots_.size()), archives});
    for (const ReplicaArchives::Item& item : archives) item.archive = std::move(item.archive).reopened();
  }

  void note_results(std::span<const int32_t> replicas) {
    for (const int32_t replica : replicas)
      slots_[replica].replica().result = simulation_->progress(replica).result();
  }

  void retire(const ReplicaProgress& progress) {
    const int32_t replica = progress.replica().index();
    const ReplicaSlot slot = slots_[replica];
    for (const auto& viewer : live_viewers_of(replica)) {
      if (progress.is_finished()) viewer->on_end(progress.now().step, progress.physical_now().time);
    }
    live_viewers_.erase(replica);
    slot.replica().status = JobReplica::Status::waiting;
    if (!progress.is_finished()) return;
    if (slot.job->pending() == 1) progress_->clear();
    try {
      slot.job->finish(slot.copy, progress, simulation_->engine().force_error());
    } catch (const std::exception& error) {
      if (slot.job->replicas().size() > 1 || ranks() != nullptr) throw;
      slot.job->fail(error);
    }
  }

  /// A replica's progress knows only where its last advance ended, which depends on the rest of the batch.
  void lose(int32_t replica, const BlowUp& error) {
    const ReplicaSlot slot = slots_[replica];
    RunResult& result = slot.replica().result;
    result.step = error.step();
    const StageClock& clock = simulation_->progress(replica).clock();
    if (!clock.is_adaptive)
      result.time = simulation_->progress(replica).time_flow().physical(clock.time_at(error.step()));
    slot.job->lose(slot.copy, error);
  }

  void lose_alone(const BlowUp& error) {
    try {
      lose(0, error);
    } catch (const std::exception& second) {
      fail_all(second);
    }
  }

  void fail_all(const std::exception& error) {
    if (ranks() != nullptr) ranks()->abandon();
    progress_.reset();
    if (simulation_) note_results(simulation_->active());
    for (const ReplicaSlot slot : slots_) {
      if (slot.replica().status == JobReplica::Status::in_engine || slot.job->replicas().size() > 1 ||
          ranks() != nullptr)
        slot.job->fail(error);
    }
  }

  std::span<const ReplicaSlot> slots_;
  std::span<const std::unique_ptr<Job>> jobs_;
  RunSetting setting_;
  CheckpointTimes& times_;
  std::optional<Simulation> simulation_;
  std::map<int32_t, LiveViewers> live_viewers_;
  std::optional<Progress> progress_;
  Clock::time_point last_progress_ = Clock::now();
  double checkpoint_interval_ = INFINITY;
  std::string stop_reason_;
};

}  // namespace

bool run_batch(std::span<const ReplicaSlot> slots, bool one_stage, std::span<const std::unique_ptr<Job>> jobs,
               const ChosenDevice& chosen, const RunSetting& setting, CheckpointTimes& times) {
  return Batch(slots, jobs, setting, times).run(chosen, one_stage);
}

}  // namespace mote
