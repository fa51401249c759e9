#include "app/job.hpp"

#include <fmt/format.h>

#include "app/messages.hpp"
#include "app/run_outputs.hpp"
#include "app/starting_point.hpp"
#include "io/output/summary.hpp"

namespace mote {
namespace {

void restore(StageLoop& loop, Archive& checkpoint, const RunIdentity& now, bool quiet) {
  loop.persist(checkpoint);
  if (!quiet) fmt::print(stderr, "resuming from the checkpoint at step {}\n", loop.step());
  RunIdentity before;
  before.persist(checkpoint);
  if (before.platform != now.platform) {
    fmt::print(
        stderr,
        "warning: the checkpoint is from {}, and this is {}, so the bits may differ from an unbroken run's\n",
        before.platform, now.platform);
  }
}

void write_final_state(const RunContext& run, const Engine& engine, const StageLoop& loop) {
  if (!run.config.output.final_state) return;
  State state = engine.state();
  state.step = loop.step();
  state.time = loop.time();
  write_state(run.folder / *run.config.output.final_state,
              {engine.system(), run.description.units, run.description.resolved_deck}, state);
}

void print_ending(const Document& summary, const RunFolder& folder) {
  const auto number = [&](const char* key) { return std::stod(summary.scalar_at({key})); };
  fmt::print(stderr, "done: {} steps in {}, {:.3g} particle-steps/s; results are in {}\n",
             summary.scalar_at({"steps"}), describe_duration(number("loop_seconds")),
             number("particle_steps_per_second"), folder.path().string());
}

void report_events(const Engine& engine, const StageLoop& loop, const Config& config, bool quiet) {
  for (size_t index = 0; index < loop.reports().size(); ++index) {
    const StageReport& stage = loop.reports()[index];
    const StageConfig& settings = config.run[index];
    if (settings.minimize && stage.ended_by.empty() && stage.steps == settings.steps)
      fmt::print(stderr, "warning: stage {} took all its {} steps, and a force is still above {:g}\n",
                 stage.name, stage.steps, settings.minimize->force);
    if (!quiet && !stage.ended_by.empty())
      fmt::print(stderr, "stage {} ended after {} steps, by {}\n", stage.name, stage.steps, stage.ended_by);
  }
  const std::optional<ForceAudit> audit = engine.force_audit();
  if (!audit || (quiet && audit->worst <= audit->wanted)) return;
  fmt::print(stderr,
             "{}the force error is {:.2g}, and was at most {:.2g}, on a sample of {} particles; {:g} was "
             "asked for\n",
             audit->worst > audit->wanted ? "warning: " : "", audit->latest, audit->worst, audit->sample,
             audit->wanted);
}

/// Runs the stages, and leaves a summary however they end.
bool run_stages(const RunContext& run, Engine& engine, StageLoop& loop, const Document& job,
                std::optional<StartingPoint>& start) {
  const std::filesystem::path summary_path = run.folder / RunFolder::summary;
  const RunOrigin origin{job, run.identity.all_inputs()};
  bool done = false;
  std::string stop_reason;
  try {
    RunOutputs outputs(run, engine, {loop.step(), loop.time()}, start->checkpoint());
    start.reset();  // It may hold a whole checkpoint.
    done = loop.run(outputs);
    outputs.finish(loop, done);
    stop_reason = outputs.stop_reason();
    if (done) write_final_state(run, engine, loop);
  } catch (const std::exception& error) {
    try {
      write_text_file(summary_path,
                      to_json(summarize(engine, loop, origin, RunStatus::failed, error.what())));
    } catch (const RunError& second) {
      fmt::print(stderr, "warning: {}\n", second.what());
    }
    throw;
  }
  const Document summary = summarize(engine, loop, origin, done ? RunStatus::done : RunStatus::stopped);
  write_text_file(summary_path, to_json(summary));
  report_events(engine, loop, run.config, run.quiet);
  if (!done) {
    const std::optional<int64_t> steps = total_steps(run.config);
    fmt::print(stderr, "stopped by {} at step {}{}, with a checkpoint; run again with --resume\n",
               stop_reason, loop.step(),
               steps ? fmt::format(" of {}", *steps) : fmt::format(", time {:g}", loop.time()));
  } else if (!run.quiet) {
    print_ending(summary, run.folder);
  }
  return done;
}

}  // namespace

bool run_job(const Deck& deck, const std::filesystem::path& out, const Document& job,
             const RunOptions& options, const StopRequests& stop, RunWindow* window) {
  const Config& config = deck.config();
  const Setup setup = deck.set_up();
  print_warnings(setup.warnings);
  const ChosenDevice chosen = choose_device(options.device, setup.system.size(), &config);
  const RunIdentity identity = RunIdentity::of(deck, chosen.precision, chosen.device->info());
  const RunFolder folder(out);
  CheckpointStore checkpoints(folder);
  std::optional<StartingPoint> start(std::in_place, folder, checkpoints, options, config, identity);
  if (start->is_finished()) {
    if (!options.quiet) fmt::print(stderr, "the run in {} is already finished\n", folder.path().string());
    return true;
  }
  if (const std::optional<int64_t> steps = total_steps(config); !options.quiet) {
    fmt::print(stderr, "{} particles{} on {}\n", setup.system.size(),
               steps ? fmt::format(", {} steps", *steps) : "", chosen.description);
  }
  Engine engine = deck.locating_errors([&] {
    return Engine(*chosen.device, {&setup.system, 1}, config.forces, deck.units(), {chosen.precision});
  });
  StageLoop loop(engine, config);
  if (start->checkpoint() != nullptr) restore(loop, *start->checkpoint(), identity, options.quiet);
  loop.prepare();
  const std::unique_ptr<RunPictures> pictures =
      make_run_pictures(engine, config, folder.path(), options.quiet);

  // The folder changes only now, when all that could refuse the run has had its say.
  start->clear_the_way();
  write_text_file(folder / RunFolder::resolved_deck, identity.deck);
  const RunDescription description{setup.system, config.units, identity.deck};
  return run_stages(
      {folder, checkpoints, config, description, identity, stop, pictures.get(), window, options.quiet},
      engine, loop, job, start);
}

}  // namespace mote
