#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "app/options/commands.hpp"
#include "io/deck/sections/batching.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/deck/sweep.hpp"
#include "io/folder/snapshot_series.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/job/messages.hpp"
#include "io/job/set_up.hpp"
#include "io/output/output_checks.hpp"
#include "io/output/run_folder.hpp"
#include "io/run/followers.hpp"
#include "io/support/yaml.hpp"
#include "sim/checks/memory_estimate.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/config/schedule.hpp"
#include "sim/events/energy_error.hpp"

namespace mote {
namespace {

void print_line(std::string_view topic, std::string_view text) { fmt::print("{:<10} {}\n", topic, text); }

void print_system(const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  std::vector<std::string> types;
  for (size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] > 0) {
      types.push_back(fmt::format("{} of type {}", counts[type], system.type_names[type]));
    }
  }
  print_line("particles", fmt::format("{}: {}", system.size(), fmt::join(types, ", ")));
  std::vector<char> periodic;
  for (int axis = 0; axis < 3; ++axis) {
    if (system.state.box.periodic(axis)) periodic.push_back("xyz"[axis]);
  }
  print_line("box", periodic.empty() ? "open"
                                     : fmt::format("{}, periodic along {}", describe_box(system.state.box),
                                                   fmt::join(periodic, ", ")));
}

std::string describe_ensemble(const Config& config, const StageConfig& stage) {
  const bool is_free = !stage.barostat && !stage.deform &&
                       EnergyReference::is_kept_by(config.forces_of(stage), units_of(config.units));
  std::string text = stage.minimize                     ? "minimising"
                     : !stage.group_thermostats.empty() ? "thermostats on groups"
                     : !is_free                         ? "no thermostat"
                                                        : "constant energy";
  if (stage.thermostat) {
    constexpr std::array names = {"Langevin", "Bussi", "Nose-Hoover"};
    const Ramp temperature = stage.thermostat->temperature;
    text =
        fmt::format("{} at {:g}{}",
                    stage.is_brownian() ? "Brownian" : names.at(static_cast<size_t>(stage.thermostat->kind)),
                    temperature.from, temperature.changes() ? fmt::format(" to {:g}", temperature.to) : "");
  }
  for (const auto& [is_there, words] :
       {std::pair(stage.barostat.has_value(), ", a barostat"),
        {stage.deform.has_value(), ", deforming"},
        {!stage.hold.empty() || !stage.move.empty() || !stage.push.empty(), ", driving groups"},
        {stage.strain.has_value(), ", strained"},
        {stage.heat_drive.has_value(), ", driving a heat current"},
        {stage.substeps.has_value(), ", in substeps as needed"},
        {stage.forces.has_value(), ", its own forces"}}) {
    text += is_there ? words : "";
  }
  return text;
}

void print_stages(const Config& config) {
  const std::vector<StageClock> clocks = stage_clocks(config);
  if (config.run.empty()) print_line("stages", "none: the deck serves 'mote forces' only");
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];

    const std::string ensemble =
        stage.expansion ? fmt::format("comoving, to redshift {:g}",
                                      stage.expansion->background.redshift_at(clocks[index].end_time()))
                        : describe_ensemble(config, stage);
    const StageClock& clock = clocks[index];
    const std::string length =
        stage.minimize ? fmt::format("up to {} steps", clock.steps())
        : stage.expansion
            ? fmt::format("{} steps of {:.4g} in ln a", clock.steps(), stage.expansion->log_step)
        : !clock.is_adaptive
            ? fmt::format("{} steps of {:g}, lasting {:g}", clock.steps(), clock.dt, clock.duration)
        : stage.steps ? fmt::format("{} adaptive steps", *stage.steps)
                      : fmt::format("adaptive steps, lasting {:g}", clock.duration);
    print_line("stage", fmt::format("{}: {}{}, {}{}{}", stage.called(index), length,
                                    stage.blocks ? ", divided as each body needs" : "", ensemble,
                                    stage.collisions == Collisions::merge ? ", merging on contact" : "",
                                    stage.until ? ", unless it ends early" : ""));
  }
}

double frame_bytes_per_particle(const SnapshotsConfig& contents, const System& system) {
  // An XTC file takes about four bytes for each position.
  if (contents.format == SnapshotFormat::xtc) return 4;
  if (contents.is_for_molecules()) return sizeof(float) * (3.0 + contents.reals_beside_position());
  const bool is_text = contents.format != SnapshotFormat::h5md;
  // A number in text takes about 2.4 times its binary size, and each row repeats the id, type and mass.
  const double real = (contents.precision == SnapshotPrecision::float32 ? 4 : 8) * (is_text ? 2.4 : 1);
  const int reals = 3 + contents.reals_beside_position();
  return reals * real + (system.state.box.any_periodic() ? sizeof(Vec3i) : 0) + (is_text ? 8 : 0);
}

/// Scales a number of frames by the fraction of the system that each holds.
double whole_frames(int64_t frames, const SnapshotsConfig& contents, const System& system) {
  const std::vector<int32_t>* group = snapshot_group(contents, system);
  return static_cast<double>(frames) *
         (group != nullptr ? static_cast<double>(group->size()) / system.size() : 1);
}

/// Returns the bytes on disk.
double print_outputs(const Config& config, const System& system) {
  // Typical sizes of a log row and a table row.
  constexpr double log_row = 170;
  constexpr double table_row = 140;
  const double checkpoint = checkpoint_bytes(config, system);
  int64_t rows = 1;
  int64_t frames = 0;
  int64_t pictures = 1;
  const std::vector<StageClock> clocks = stage_clocks(config);
  for (size_t stage = 0; stage < clocks.size(); ++stage) {
    rows += std::max<int64_t>(1, clocks[stage].count_due(log_schedule(config, stage)));
    frames += clocks[stage].count_due(snapshot_schedule(config, stage));
    pictures += clocks[stage].count_due(render_schedule(config, stage));
  }
  double disk = static_cast<double>(rows) * log_row;
  print_line("output", fmt::format("{}: about {} rows", RunFolder::log, rows));
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  if (contents && contents->format == SnapshotFormat::gadget) {
    disk +=
        whole_frames(frames + 1, *contents, system) * gadget_snapshot_bytes(*contents, system, config.units);
    print_line("output",
               fmt::format("{} and so on: about {} snapshots", SnapshotSeries::name_of(0), frames + 1));
  } else if (contents) {
    disk += whole_frames(frames + 1, *contents, system) * system.size() *
            frame_bytes_per_particle(*contents, system);
    print_line("output", fmt::format("{}: about {} frames", RunFolder::trajectory_name(config), frames + 1));
  }
  if (const std::optional<MovieConfig> movie = movie_of(config)) {
    disk += static_cast<double>(pictures * movie->size[0] * movie->size[1]);
    print_line("output", fmt::format("{}/: about {} pictures of {} x {}", RunFolder::pictures, pictures,
                                     movie->size[0], movie->size[1]));
  }
  for (const std::string& name : RunFolder::table_names(config)) print_line("output", name);
  if (config.output.final_state) {
    const bool is_gadget = writable_format(*config.output.final_state).is("gadget");
    disk += is_gadget ? gadget_snapshot_bytes({}, system, config.units) : system.size() * table_row;
    print_line("output", *config.output.final_state);
  }
  print_line("output", fmt::format("{}: {}; two are kept, and a third is there while it is written",
                                   RunFolder::checkpoint, describe_bytes(checkpoint)));
  return disk + 3 * checkpoint;
}

void print_plan(const Config& config, const Setup& setup, int64_t jobs) {
  print_system(setup.system);
  for (const std::string& term : setup.terms) print_line("force", term);
  print_stages(config);
  const int64_t copies = config.copies.value_or(1);
  const std::string obstacle = obstacle_to_sharing(config, setup.system);
  if (config.copies) {
    print_line("copies",
               fmt::format("{}, {}", copies,
                           obstacle.empty() ? "in shared launches"
                                            : "in turn, since " + obstacle + " cannot share launches"));
  }
  const auto at_once = static_cast<double>(std::min(copies, most_in_a_batch(config, setup.system)));
  if (!config.run.empty()) {
    const double disk = print_outputs(config, setup.system) * static_cast<double>(copies);
    print_line("disk", "up to about " + describe_bytes(disk) +
                           (jobs > 1 ? fmt::format(" for this job, {} for all",
                                                   describe_bytes(disk * static_cast<double>(jobs)))
                                     : ""));
  }
  const double mixed = at_once * device_bytes_needed(config, setup.system, Precision::mixed);
  const double full = at_once * device_bytes_needed(config, setup.system, Precision::full);
  print_line("memory", fmt::format("about {} on the device in mixed precision, {} in double",
                                   describe_bytes(mixed), describe_bytes(full)));
  const double host = host_bytes_needed(config, setup.system, std::llround(at_once));
  print_line("host", fmt::format("about {} of memory beside a GPU; {} in all on the CPU",
                                 describe_bytes(host), describe_bytes(host + mixed)));
}

/// Jobs with the same text build alike, so only the first of them needs checking.
std::string what_is_built(Config config) {
  config.seed = 0;
  for (StageConfig& stage : config.run) {
    stage.thermostat.reset();
    stage.output.reset();
  }
  return to_yaml(write_config(config));
}

}  // namespace

void check_command(const DeckOptions& options) {
  const Sweep sweep = Sweep::load(options.path, options.overrides);
  const int64_t first = options.job.value_or(0);
  const int64_t last = options.job.value_or(sweep.jobs() - 1);
  std::set<std::string> built;
  for (int64_t job = first; job <= last; ++job) {
    const std::string context = sweep.has_variables() ? fmt::format("job {}: ", job) : "";
    try {
      const Deck deck = sweep.deck(job);
      if (!built.insert(what_is_built(deck.config())).second) continue;
      const Setup setup = set_up_with_followers(deck, {}, SetUpFor::check);
      if (job == first && sweep.has_variables()) {
        print_line("sweep", fmt::format("{} jobs, numbered 0 to {}; this is job {}: {}", sweep.jobs(),
                                        sweep.jobs() - 1, job, to_inline_yaml(sweep.parameters(job))));
      }
      if (job == first) print_plan(deck.config(), setup, sweep.jobs());
      print_warnings(setup.warnings, context);
    } catch (const InputError& error) {
      throw InputError(context + error.what());
    }
  }
  fmt::print("{} is valid\n", options.path);
}

}  // namespace mote
