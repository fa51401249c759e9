// Which jobs `mote run` runs, and where.
#include <fmt/format.h>

#include "app/job.hpp"
#include "app/messages.hpp"
#include "io/deck/quantity.hpp"
#include "io/deck/yaml.hpp"
#include "io/output/sweep_folder.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

Deck runnable_deck(const Sweep& sweep, std::optional<int64_t> job) {
  Deck deck = sweep.deck(job);
  deck.locating_errors([&] {
    if (deck.config().run.empty()) {
      throw KeyError("run", "there are no stages to run; add one, like {steps: 1000, dt: 0.005}");
    }
  });
  return deck;
}

double walltime_of(const RunOptions& options) {
  try {
    return options.walltime.empty() ? std::numeric_limits<double>::infinity()
                                    : parse_wall_time(options.walltime);
  } catch (const InputError& error) {
    throw InputError(fmt::format("--walltime: {}", error.what()));
  }
}

ExitStatus run_one_of_sweep(const Sweep& sweep, int64_t job, const fs::path& out, const RunOptions& options,
                            const StopRequests& stop, RunWindow* window) {
  if (!options.quiet) {
    fmt::print(stderr, "job {} of {}: {}\n", job, sweep.jobs(), to_inline_yaml(sweep.parameters(job)));
  }
  try {
    const bool done = run_job(runnable_deck(sweep, job), out / job_folder_name(job), describe_job(sweep, job),
                              options, stop, window);
    return done ? ExitStatus::done : ExitStatus::stopped;
  } catch (const std::exception& error) {
    // The other jobs do not depend on this one.
    return report_error(error, fmt::format("job {}: ", job));
  }
}

ExitStatus run_sweep(const Sweep& sweep, const fs::path& out, const RunOptions& options,
                     const StopRequests& stop, RunWindow* window) {
  const int64_t first = options.deck.job.value_or(0);
  const int64_t last = options.deck.job.value_or(sweep.jobs() - 1);
  // A mistake in the last job's deck should not wait for the others to run.
  for (int64_t job = first; job <= last; ++job) runnable_deck(sweep, job);
  write_manifest(out, sweep, options.overwrite);

  ExitStatus worst = ExitStatus::done;
  for (int64_t job = first; job <= last && worst != ExitStatus::stopped; ++job) {
    if (const std::string reason = stop.reason(); job > first && !reason.empty()) {
      fmt::print(stderr, "stopped by {} before job {}; run again with --resume\n", reason, job);
      worst = ExitStatus::stopped;
    } else {
      worst = std::max(worst, run_one_of_sweep(sweep, job, out, options, stop, window));
    }
  }
  try {
    const SweepResults results = update_results(out);
    if (!options.quiet || results.deck_variants.size() > 1) {
      fmt::print(stderr, "{}; see {}\n", results.outline(), (out / results_name).string());
    }
  } catch (const std::runtime_error& error) {
    // The table can be made again at any time, so it must not turn a finished job into a failed one.
    fmt::print(stderr, "warning: {}\n", error.what());
  }
  return worst;
}

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  const StopRequests stop(walltime_of(options));
  limit_threads(options.device);
  const Sweep sweep = Sweep::load(options.deck.path, options.deck.overrides);
  const fs::path out =
      options.out.empty() ? "out" / fs::path(options.deck.path).stem() : fs::path(options.out);
  if (options.view && sweep.jobs() > 1 && !options.deck.job) {
    throw InputError("--view shows one job, and this deck is a sweep; pick one with --job");
  }
  const std::unique_ptr<RunWindow> window = options.view ? open_run_window(out.string()) : nullptr;
  ExitStatus status = ExitStatus::done;
  if (sweep.has_variables()) {
    status = run_sweep(sweep, out, options, stop, window.get());
  } else if (!run_job(runnable_deck(sweep, options.deck.job), out, {}, options, stop, window.get())) {
    status = ExitStatus::stopped;
  }
  if (window) window->linger(stop, options.quiet);
  return status;
}

}  // namespace mote
