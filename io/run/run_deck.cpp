#include "io/run/run_deck.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "io/deck/sections/batching.hpp"
#include "io/output/output_checks.hpp"
#include "io/output/sweep_folder.hpp"
#include "io/run/job_group.hpp"
#include "io/support/yaml.hpp"
#include "sim/base/names.hpp"
#include "sim/domain/division.hpp"
#include "sim/text/quantity.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

Deck runnable_deck(const Sweep& sweep, std::optional<int64_t> job, const RunOptions& options) {
  Deck deck = sweep.deck(job);
  deck.locating_errors([&] {
    if (deck.config().run.empty()) {
      throw KeyError("run", "there are no stages to run; add one, like {steps: 1000, dt: 0.005}");
    }
    if (options.device.ranks == nullptr) return;
    check_divisible(deck.config());
    check_outputs_divisible(deck.config());
  });
  return deck;
}

double walltime_of(const RunOptions& options) {
  try {
    // These are what squeue prints for a job with no limit.
    if (options.walltime.empty() || same_name(options.walltime, "unlimited") ||
        same_name(options.walltime, "infinite"))
      return INFINITY;
    // To Slurm a bare whole number is minutes.
    const bool is_bare = options.walltime.find_first_not_of("0123456789") == std::string::npos;
    return parse_wall_time(options.walltime + (is_bare ? " min" : ""));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--walltime: {}", error.what()));
  }
}

/// Each job of a batch, and each copy with snapshots, keeps files open.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Holds a sweep's jobs back until there are enough, so that those which can share launches do.
class JobQueue {
 public:
  explicit JobQueue(const RunSetting& setting) : setting_(setting) {}

  ExitStatus worst() const { return worst_; }

  void add(const Sweep& sweep, int64_t job, const fs::path& out) {
    if (must_stop(job)) return;
    const std::string label = fmt::format("job {}: ", job);
    if (!setting_.options.quiet)
      fmt::print(stderr, "job {} of {}: {}\n", job, sweep.jobs(), to_inline_yaml(sweep.parameters(job)));
    guarded(label, [&] {
      hold(job, JobPlan(runnable_deck(sweep, job, setting_.options), setting_.options.device,
                        out / job_folder_name(job), describe_job(sweep, job), label));
    });
  }

  void run_all() {
    for (Group& group : std::exchange(groups_, {})) {
      if (must_stop(group.first_job)) break;
      has_begun_ = true;
      guarded(std::string(group.plans.front().label),
              [&] { worst_ = std::max(worst_, run_jobs(std::move(group.plans), setting_)); });
    }
    jobs_ = particles_ = 0;
  }

 private:
  struct Group {
    int64_t first_job;
    std::vector<JobPlan> plans;
  };

  const Communicator* ranks() const { return setting_.options.device.ranks; }

  void hold(int64_t job, JobPlan plan) {
    // More would fill a GPU no better, and only put off the first results.
    constexpr int64_t enough_particles = 1 << 20;
    const bool runs_alone =
        !plan.obstacle.empty() || shares_only_among_copies(plan.config()) || ranks() != nullptr;
    particles_ += plan.particles();
    const auto group = std::ranges::find_if(
        groups_, [&](const Group& held) { return held.plans.front().can_share_launches_with(plan); });
    (group != groups_.end() ? *group : groups_.emplace_back(Group{job})).plans.push_back(std::move(plan));
    if (++jobs_ >= setting_.options.batch || particles_ >= enough_particles || runs_alone) run_all();
  }

  /// The other jobs do not depend on one that fails.
  void guarded(const std::string& label, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      worst_ = std::max(worst_, report_error(error, label));
    }
  }

  bool must_stop(int64_t next_job) {
    if (ranks() != nullptr && !ranks()->is_sound()) return true;
    if (const std::string reason = setting_.stop.reason();
        has_begun_ && !reason.empty() && worst_ != ExitStatus::stopped) {
      fmt::print(stderr, "stopped by {} before job {}; run again with --resume\n", reason, next_job);
      worst_ = ExitStatus::stopped;
    }
    return worst_ == ExitStatus::stopped;
  }

  RunSetting setting_;
  std::vector<Group> groups_;
  int64_t jobs_ = 0, particles_ = 0;
  bool has_begun_ = false;
  ExitStatus worst_ = ExitStatus::done;
};

ExitStatus run_sweep(const Sweep& sweep, const fs::path& out, const RunSetting& setting) {
  const RunOptions& options = setting.options;
  const int64_t first = options.deck.job.value_or(0);
  const int64_t last = options.deck.job.value_or(sweep.jobs() - 1);
  // A mistake in the last job's deck should not wait for the others to run.
  for (int64_t job = first; job <= last; ++job) runnable_deck(sweep, job, options);
  begin_jobs(out, sweep, options.deck.job, options.overwrite);

  JobQueue queue(setting);
  for (int64_t job = first; job <= last; ++job) queue.add(sweep, job, out);
  queue.run_all();
  try {
    const std::optional<SweepResults> results = end_jobs(out, sweep, options.deck.job);
    if (results && (!options.quiet || results->deck_variants.size() > 1)) {
      fmt::print(stderr, "{}; see {}\n", results->outline(), (out / results_name).string());
    }
  } catch (const std::runtime_error& error) {
    // The table can be made again at any time, so it must not turn a finished job into a failed one.
    fmt::print(stderr, "warning: {}\n", error.what());
  }
  return queue.worst();
}

}  // namespace

ExitStatus run_deck(const RunOptions& options, const Viewers& viewers) {
  const StopRequests stop(walltime_of(options));
  limit_threads(options.device);
  const Sweep sweep = Sweep::load(options.deck.path, options.deck.overrides);
  const fs::path out =
      options.out.empty() ? "out" / fs::path(options.deck.path).stem() : fs::path(options.out);
  if (options.view && sweep.jobs() > 1 && !options.deck.job) {
    throw InputError("--view shows one job, and this deck is a sweep; pick one with --job");
  }
  if (options.view && options.device.ranks != nullptr)
    throw InputError("--view cannot go with several ranks; follow the run with mote view " + out.string());
  const std::unique_ptr<RunWindow> window = options.view ? viewers.open_window(out.string()) : nullptr;
  allow_many_open_files();
  const RunSetting setting{options, stop, viewers, window.get()};
  std::vector<JobPlan> only;
  if (!sweep.has_variables())
    only.emplace_back(runnable_deck(sweep, options.deck.job, options), options.device, out);
  const ExitStatus status =
      only.empty() ? run_sweep(sweep, out, setting) : run_jobs(std::move(only), setting);
  if (window && (status == ExitStatus::done || status == ExitStatus::stopped))
    window->linger(stop, options.quiet);
  return status;
}

}  // namespace mote
