// Times the standard workloads in the ordinary stage loop.
#include <fmt/format.h>

#include "app/commands/workloads.hpp"
#include "app/options/commands.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/deck.hpp"
#include "io/job/messages.hpp"
#include "io/job/set_up.hpp"
#include "io/output/summary.hpp"
#include "sim/integrators/md/verlet.hpp"
#include "sim/run/simulation.hpp"

namespace mote {
namespace {

struct Result {
  std::string device;
  int64_t particles = 0;
  StageReport stage;
  double start_seconds = 0;
  double bytes_per_particle = 0;
  bool all_pairs = false;
  std::optional<DrawingRate> drawing;
  std::optional<ForceError> force_error;
  Precision precision = Precision::mixed;
  std::optional<double> ns_per_day;

  double particle_steps_per_second() const {
    return static_cast<double>(particles * stage.steps) / stage.seconds;
  }
  double interactions_per_second() const {
    return particle_steps_per_second() * static_cast<double>(particles);
  }
};

Result measure(const Workload& workload, const DeviceOptions& options) {
  const auto started = std::chrono::steady_clock::now();
  const Deck deck = Deck::from_text(workload.deck, workload.name);
  const Config& config = deck.config();
  System system = set_up(deck, StartFor::run, options).system;
  Result result{.particles = system.size()};
  const ChosenDevice chosen = choose_device(options, result.particles, &config);
  Simulation simulation(*chosen.device, config, std::move(system), {chosen.precision});
  Engine& engine = simulation.engine();
  // Log rows are computed as in any run, and dropped.
  RunListener no_output;
  simulation.run(no_output);
  result.start_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  for (const StageReport& stage : simulation.progress().reports()) result.start_seconds -= stage.seconds;
  if (const std::optional<RenderConfig>& render = config.output.render) {
    constexpr int frames = 200;
    Verlet integrator(engine, config.run.back().dt.value());
    result.drawing = time_drawing(engine, config, frames, [&] {
      integrator.advance(simulation.progress().now().step, render->every.count, true);
    });
    fmt::print(stderr, "drawn by {}\n", result.drawing->driver);
  }
  result.stage = simulation.progress().reports().back();
  if (is_atomic(config.units)) {
    const double simulated =
        static_cast<double>(result.stage.steps) * config.run.back().dt.value() * deck.units().si->time;
    result.ns_per_day = simulated * 1e9 * 86400 / result.stage.seconds;
  }
  result.device = chosen.device->info().name;
  result.precision = chosen.precision;
  result.bytes_per_particle =
      static_cast<double>(chosen.device->peak_bytes()) / static_cast<double>(result.particles);
  result.force_error = engine.force_error();
  const StageConfig& last = config.run.back();
  result.all_pairs =
      config.forces.gravity && !result.force_error && last.steps && !last.method().finds_events;
  return result;
}

Document to_document(const Workload& workload, const Result& result) {
  Document row = Document::map();
  row.add("name", Document::text(workload.name)).add("device", Document::text(result.device));
  row.add("precision", Document::text(precision_name(result.precision)));
  row.add("particles", Document::integer(result.particles))
      .add("steps", Document::integer(result.stage.steps));
  row.add("loop_seconds", Document::number(result.stage.seconds));
  row.add("particle_steps_per_second", Document::number(result.particle_steps_per_second()));
  if (result.all_pairs) {
    row.add("interactions_per_second", Document::number(result.interactions_per_second()));
  }
  if (result.ns_per_day) row.add("ns_per_day", Document::number(*result.ns_per_day));
  if (const std::optional<double> error = result.stage.accuracy.energy_error)
    row.add("energy_error", Document::number(*error));
  if (result.force_error) row.add("force_error", describe_force_error(*result.force_error));
  if (result.drawing) {
    row.add("frames_per_second", Document::number(result.drawing->frames_per_second));
    row.add("interop", Document::boolean(result.drawing->used_interop));
  }
  row.add("list_rebuilds", Document::integer(result.stage.list_rebuilds));
  row.add("start_seconds", Document::number(result.start_seconds));
  return row.add("bytes_per_particle", Document::number(result.bytes_per_particle));
}

void print_row(const Workload& workload, const Result& result) {
  const auto [rate, unit] = result.drawing ? std::pair(result.drawing->frames_per_second, "frames/s")
                            : result.all_pairs
                                ? std::pair(result.interactions_per_second(), "interactions/s")
                                : std::pair(result.particle_steps_per_second(), "particle-steps/s");
  fmt::print("{:<12} {:>9} {:>6} {:>9} {:>9.3g} {:<16} {:>8} {:>9} {:>14.0f}\n", workload.name,
             result.particles, result.stage.steps, describe_duration(result.stage.seconds), rate, unit,
             result.stage.list_rebuilds, describe_duration(result.start_seconds), result.bytes_per_particle);
  if (result.ns_per_day) fmt::print("{:<12} {:.4g} ns/day\n", "", *result.ns_per_day);
  if (const std::optional<double> error = result.stage.accuracy.energy_error)
    fmt::print("{:<12} energy error {:.2g}\n", "", *error);
  if (result.force_error) fmt::print("{:<12} force error {:.3g}\n", "", result.force_error->worst);
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

void bench_command(const BenchOptions& options) {
  if (options.device.ranks != nullptr)
    throw InputError("mote bench times one rank; for several, save a workload with --deck, and use mote run");
  if (options.list) {
    for (const std::string& name : workload_names()) fmt::print("{}\n", name);
    return;
  }
  limit_threads(options.device);
  const ChosenDevice probe = choose_device(options.device, max_particles);
  const std::vector<Workload> chosen =
      select_workloads(options.names, probe.device->info().is_gpu, options.proteins);
  if (options.print_deck) {
    if (chosen.size() != 1) throw InputError("--deck needs the name of one workload");
    fmt::print("{}", chosen.front().deck);
    return;
  }
  fmt::print(stderr, "on {}\n", probe.description);
  if (!options.json) {
    fmt::print("{:<12} {:>9} {:>6} {:>9} {:>9} {:<16} {:>8} {:>9} {:>14}\n", "workload", "particles", "steps",
               "time", "rate", "", "rebuilds", "start", "bytes/particle");
  }
  Document rows = Document::list();
  for (const Workload& workload : chosen) {
    const Result result = measure(workload, options.device);
    rows.items.push_back(to_document(workload, result));
    if (!options.json) print_row(workload, result);
  }
  if (options.json) fmt::print("{}", to_json(rows));
}

}  // namespace mote
