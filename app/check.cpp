#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "app/messages.hpp"
#include "io/deck/deck.hpp"
#include "io/output/run_folder.hpp"
#include "sim/footprint.hpp"
#include "sim/stages.hpp"

namespace mote {
namespace {

void print_line(std::string_view topic, std::string_view text) { fmt::print("{:<10} {}\n", topic, text); }

void print_system(const System& system) {
  const std::vector<int64_t> counts = system.type_counts();
  std::vector<std::string> types;
  for (size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] > 0)
      types.push_back(fmt::format("{} of type {}", counts[type], system.type_names[type]));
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

void print_stages(const Config& config) {
  if (config.run.empty()) print_line("stages", "none: the deck serves 'mote forces' only");
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    const StageLength length = length_of(stage);
    const std::string ensemble =
        stage.thermostat ? fmt::format("Langevin at {:g}", stage.thermostat->temperature) : "constant energy";
    print_line("stage", fmt::format("{}: {} steps of {:g}, lasting {:g}, {}",
                                    stage.name.value_or(std::to_string(index)), length.steps, stage.dt,
                                    length.duration, ensemble));
  }
}

void print_outputs(const Config& config, const System& system) {
  // Typical sizes: a log row and a table row as text, and a particle's position, velocity and image.
  constexpr double log_row = 170;
  constexpr double table_row = 140;
  const double frame = system.size() * (system.state.box.any_periodic() ? 60.0 : 48.0);
  const int64_t steps = total_steps(config);
  const int64_t rows = steps / config.output.log.every + 1;
  double disk = static_cast<double>(rows) * log_row;
  print_line("output", fmt::format("{}: about {} rows", RunFolder::log, rows));
  if (config.output.snapshots) {
    const int64_t frames = steps / config.output.snapshots->every + 1;
    disk += static_cast<double>(frames) * frame;
    print_line("output", fmt::format("{}: {} frames", RunFolder::trajectory, frames));
  }
  if (config.output.final_state) {
    disk += system.size() * table_row;
    print_line("output", *config.output.final_state);
  }
  print_line("disk", "about " + describe_bytes(disk));
}

}  // namespace

void check_command(const DeckOptions& options) {
  const Deck deck = Deck::load(options.path, options.overrides);
  const Config& config = deck.config();
  const Setup setup = deck.set_up();
  print_system(setup.system);
  for (const std::string& term : setup.terms) print_line("force", term);
  print_stages(config);
  if (!config.run.empty()) print_outputs(config, setup.system);
  print_line("memory",
             fmt::format("about {} on the device in mixed precision, {} in double",
                         describe_bytes(device_bytes_needed(config.forces, setup.system, Precision::mixed)),
                         describe_bytes(device_bytes_needed(config.forces, setup.system, Precision::full))));
  print_warnings(setup.warnings);
  fmt::print("{} is valid\n", options.path);
}

}  // namespace mote
