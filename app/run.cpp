#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/messages.hpp"
#include "app/progress.hpp"
#include "io/deck/deck.hpp"
#include "io/output/log_writer.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/snapshot_writer.hpp"
#include "io/output/summary.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

class RunOutputs final : public RunListener {
 public:
  RunOutputs(const RunFolder& folder, const Config& config, const RunDescription& run, Device& device,
             bool quiet)
      : log_(folder / RunFolder::log), progress_(total_steps(config), run.system.size(), quiet) {
    if (config.output.snapshots) snapshots_.emplace(device, folder / RunFolder::trajectory, run);
  }

  void on_sample(const Sample& sample) override { log_.write(sample); }
  void on_snapshot(const Engine& engine, int64_t step, double time) override {
    snapshots_.value().submit(engine.particles(), step, time);
  }
  void on_progress(const StageReport& stage, int64_t step) override { progress_.update(stage.name, step); }

  void finish() {
    if (snapshots_) snapshots_->drain();
    snapshots_.reset();
    log_.close();
  }

 private:
  LogWriter log_;
  std::optional<SnapshotWriter> snapshots_;
  Progress progress_;
};

/// The earlier results that this run will remove. Throws unless that is allowed and loses no input.
std::vector<fs::path> results_to_replace(const RunFolder& folder, const RunOptions& options,
                                         const Config& config) {
  std::vector<fs::path> results = folder.results(config.output.final_state);
  if (!results.empty() && !options.overwrite) {
    throw InputError(fmt::format(
        "{} already holds results ({}); pass --overwrite to replace them, or choose another --out",
        folder.path().string(), results.front().filename().string()));
  }
  for (const fs::path& result : results) {
    for (const PartConfig& part : config.system) {
      std::error_code ignored;
      if (part.file && fs::equivalent(*part.file, result, ignored)) {
        throw InputError(fmt::format(
            "--overwrite would remove {}, which this deck reads; choose another --out", result.string()));
      }
    }
  }
  return results;
}

void write_final_state(const fs::path& path, const RunDescription& run, const Engine& engine,
                       const StageLoop& loop) {
  State state = engine.state();
  state.step = loop.step();
  state.time = loop.time();
  write_state(path, run, state);
}

void print_ending(const Document& summary, const RunFolder& folder) {
  const auto number = [&](const char* key) { return std::stod(summary.find(key)->scalar); };
  fmt::print(stderr, "done: {} steps in {}, {:.3g} particle-steps/s; results are in {}\n",
             summary.find("steps")->scalar, describe_duration(number("loop_seconds")),
             number("particle_steps_per_second"), folder.path().string());
}

}  // namespace

void run_command(const RunOptions& options) {
  limit_threads(options.device);
  const Deck deck = Deck::load(options.deck.path, options.deck.overrides);
  const Config& config = deck.config();
  deck.locating_errors([&] {
    if (config.run.empty())
      throw KeyError("run", "there are no stages to run; add one, like {steps: 1000, dt: 0.005}");
  });
  const Setup setup = deck.set_up();
  print_warnings(setup.warnings);
  const ChosenDevice chosen = choose_device(options.device, setup.system.size());
  const RunFolder folder(options.out.empty() ? "out" / fs::path(options.deck.path).stem()
                                             : fs::path(options.out));
  const std::vector<fs::path> earlier_results = results_to_replace(folder, options, config);
  if (!options.quiet) {
    fmt::print(stderr, "{} particles, {} steps on {}\n", setup.system.size(), total_steps(config),
               chosen.description);
  }
  Engine engine = deck.locating_errors([&] {
    return Engine(*chosen.device, {&setup.system, 1}, config.forces, deck.units(),
                  {options.device.precision});
  });

  // Earlier results go only now, when all that could refuse the run has had its say.
  const RunDescription run{setup.system, config.units, deck.resolved()};
  for (const fs::path& result : earlier_results) fs::remove(result);
  write_text_file(folder / RunFolder::resolved_deck, run.resolved_deck);
  std::optional<RunOutputs> outputs(std::in_place, folder, config, run, *chosen.device, options.quiet);
  StageLoop loop(engine, config, *outputs);
  try {
    loop.run();
    outputs->finish();
    if (config.output.final_state) write_final_state(folder / *config.output.final_state, run, engine, loop);
  } catch (const std::exception& error) {
    outputs.reset();
    try {
      write_text_file(folder / RunFolder::summary, to_json(summarize(engine, loop, error.what())));
    } catch (const RunError& second) {
      fmt::print(stderr, "warning: {}\n", second.what());
    }
    throw;
  }
  outputs.reset();
  const Document summary = summarize(engine, loop, "");
  write_text_file(folder / RunFolder::summary, to_json(summary));
  if (!options.quiet) print_ending(summary, folder);
}

}  // namespace mote
