#include "io/run/job_group.hpp"

#include <fmt/format.h>

#include <tuple>

#include "io/deck/sections/batching.hpp"
#include "io/run/batch.hpp"

namespace mote {
namespace {

/// Until a checkpoint has been timed, the guess is its bytes per particle over a busy file system's speed.
constexpr double guessed_checkpoint_seconds_per_particle = 110 / 100e6;

/// Replicas with equal keys can be in one batch. The lowest key goes first.
using BatchKey = std::tuple<int64_t, bool, int64_t, int64_t, int64_t>;

BatchKey batch_key_of(const JobReplica& replica) {
  if (!replica.saved) return {-1, false, 0, 0, 0};
  const SavedProgress position = SavedProgress::in(*replica.saved);
  const bool has_own_steps = position.is_waiting || replica.deck.config().is_high_accuracy();
  return {position.stage, position.is_waiting, has_own_steps ? 0 : position.steps_into_stage,
          -position.bodies, -position.living};
}

/// Returns false after a stop.
bool run_to_their_ends(std::vector<ReplicaSlot> slots,
                       const std::function<bool(std::span<const ReplicaSlot>, bool)>& run) {
  while (true) {
    std::erase_if(slots, [](ReplicaSlot slot) { return slot.job->status() || !slot.replica().is_pending(); });
    if (slots.empty()) return true;
    std::map<BatchKey, std::vector<ReplicaSlot>> batches;
    for (const ReplicaSlot slot : slots) batches[batch_key_of(slot.replica())].push_back(slot);
    const BatchKey& first = batches.begin()->first;
    const bool is_waiting = std::get<1>(first);
    // Replicas that are behind stop where others wait, so that all can go on together.
    const bool others_wait = !is_waiting && batches.size() > 1 &&
                             std::get<0>(std::next(batches.begin())->first) == std::get<0>(first);
    if (!run(batches.begin()->second, others_wait)) return false;
  }
}

void print_profile(const Profile::Totals& totals) {
  double whole = 0;
  for (const auto& [name, seconds] : totals) whole += seconds;
  fmt::print("{:<36} {:>10} {:>7}\n", "activity", "seconds", "share");
  for (const auto& [name, seconds] : totals)
    fmt::print("{:<36} {:>10.4f} {:>6.1f}%\n", name, seconds, 100 * seconds / whole);
}

}  // namespace

ExitStatus run_jobs(std::vector<JobPlan> plans, const RunSetting& setting) {
  // One job's size picks the device, so that a job of a sweep has the one that it would alone.
  const int64_t particles = plans.front().particles();
  const ChosenDevice chosen = choose_device(setting.options.device, particles, &plans.front().config());
  if (setting.options.profile) chosen.device->start_profile();
  const size_t per_batch =
      plans.front().obstacle.empty()
          ? most_in_a_batch(plans.front().config(), *plans.front().replicas.front().system)
          : 1;
  const bool is_alone = plans.size() == 1 && (plans.front().replicas.size() == 1 || per_batch == 1);
  if (plans.size() > 1 && !setting.options.quiet)
    fmt::print(stderr, "{} jobs share their launches\n", plans.size());

  ExitStatus worst = ExitStatus::done;
  std::vector<std::unique_ptr<Job>> jobs;
  std::vector<ReplicaSlot> slots;
  for (JobPlan& plan : plans) {
    const std::string label = plan.label;
    try {
      Job& job = *jobs.emplace_back(
          std::make_unique<Job>(std::move(plan), chosen, setting.options, setting.viewers, is_alone));
      for (int64_t copy = 0; copy < std::ssize(job.replicas()); ++copy) slots.push_back({&job, copy});
    } catch (const std::exception& error) {
      worst = std::max(worst, report_error(error, label));
    }
  }
  CheckpointTimes times{.seconds = guessed_checkpoint_seconds_per_particle *
                                   static_cast<double>(particles * std::ssize(jobs))};
  const auto run = [&](std::span<const ReplicaSlot> batch, bool one_stage) {
    return run_batch(batch, one_stage, jobs, chosen, setting, times);
  };
  for (size_t first = 0; first < slots.size(); first += per_batch) {
    const size_t end = std::min(first + per_batch, slots.size());
    if (!run_to_their_ends({slots.data() + first, slots.data() + end}, run)) break;
  }
  for (const std::unique_ptr<Job>& job : jobs)
    worst = std::max(worst, job->status().value_or(ExitStatus::stopped));
  if (Profile* profile = chosen.device->profile()) print_profile(profile->totals());
  return worst;
}

}  // namespace mote
