// The command line. No other file includes CLI11, which is slow to compile.
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <csignal>

#include "app/commands/workloads.hpp"
#include "app/options/shell_completion.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/deck/sections/reference.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/run/followers.hpp"
#include "io/run/run_deck.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/csv_fields.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

template <class Enum, class Target>
void add_choice(CLI::App& command, const std::string& flag, Target& target,
                const std::vector<std::string>& names, const std::string& help) {
  const auto set = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names, lowercase(name)) - names.begin());
  };
  command.add_option_function<std::string>(flag, set, help)
      ->check(CLI::IsMember(names, CLI::ignore_case))
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->default_str(names.front());
}

void add_overrides(CLI::App& command, std::vector<std::string>& overrides, const std::string& examples) {
  // Each value has a callback, since CLI11 would take a value in brackets for a list of its own.
  command.add_option("--set")
      ->description("Change one key, as in " + examples + "; null removes it")
      ->each([&overrides](const std::string& assignment) { overrides.push_back(assignment); })
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("KEY.PATH=VALUE");
}

void add_whole_number(CLI::App& command, const std::string& flag, std::optional<int64_t>& target,
                      const std::string& help) {
  const auto set = [&target, flag](const std::string& text) {
    // CLI11's own conversion would take 010 for octal.
    target = parse_integer(text);
    if (!target) throw InputError(flag + ": expected a whole number, not " + shown(text));
  };
  command.add_option_function<std::string>(flag, set, help)->type_name("N");
}

void add_deck_options(CLI::App& command, DeckOptions& options) {
  command.add_option("deck", options.path, "The YAML or JSON deck")->required()->type_name("FILE");
  add_overrides(command, options.overrides, "run.0.steps=500 or run.warm.dt=0.002");
  add_whole_number(command, "--job", options.job, "One job of the deck's sweep, from 0");
}

void add_device_options(CLI::App& command, DeviceOptions& options) {
  add_choice<DeviceKind>(command, "--device", options.kind, {"auto", "gpu", "cpu"},
                         "Where to run. auto takes the GPU, unless there is none or only a few particles");
  add_choice<Precision>(command, "--precision", options.precision, {"mixed", "double"},
                        "mixed does pair arithmetic in float, and keeps positions and velocities in double. "
                        "hermite, ias15, whfast and hybrid take double");
  constexpr int max_threads = 4096;
  command
      .add_option("--threads", options.threads, "CPU threads; by default, all that the affinity mask allows")
      ->check(CLI::Range(1, max_threads));
}

void add_view_options(CLI::App& command, ViewOptions& options) {
  command.add_option("path", options.path, "A trajectory, a structure, a deck, or the folder of a run")
      ->required()
      ->type_name("PATH");
  const auto add_shorthand = [&](const std::string& key, const std::string& help) {
    const auto set = [&options, key](const std::string& value) {
      options.overrides.push_back("view." + key + "=" + value);
    };
    command.add_option_function<std::string>("--" + key, set, help)->type_name("NAME");
  };
  add_shorthand("look", "spheres or glow");
  add_shorthand("color", "type, speed, any stored field, or in the glow surface_density");
  command.add_option("--settings", options.settings, "A YAML file whose view section replaces the run's")
      ->type_name("FILE");
  add_overrides(command, options.overrides, "view.camera.azimuth=30 or view.slice.normal=[0,0,1]");
}

struct Options {
  RunOptions run;
  DeckOptions check;
  ForcesOptions forces;
  BenchOptions bench;
  ViewOptions view;
  RenderOptions render;
  PlotOptions plot;
  ConvertOptions convert;
  std::string info_path;
  std::string example;
  ExitStatus status = ExitStatus::done;
  bool schema_as_markdown = false;
  Shell shell = Shell::bash;
};

void add_viewing_commands(CLI::App& app, Options& options) {
  CLI::App& view =
      *app.add_subcommand("view", "Show a trajectory or a structure in a window, or follow a running job");
  add_view_options(view, options.view);
  view.callback([&] { view_command(options.view); });

  CLI::App& render =
      *app.add_subcommand("render", "Draw PNG frames with no display, and an MP4 if ffmpeg is installed");
  add_view_options(render, options.render.view);
  render.add_option("--out", options.render.out, "The folder for the pictures")->required()->type_name("DIR");
  render.add_option("--size", options.render.size, "In pixels; by default 1920x1080")
      ->type_name("WIDTHxHEIGHT");
  render.add_option("--frames", options.render.frames, "One frame or a range, as in Python; by default all")
      ->type_name("N|START:STOP:STEP");
  render.add_option("--fps", options.render.fps, "The movie's frames a second; by default 30")
      ->check(CLI::Range(0.01, 1000.0));
  render.add_flag("--overwrite", options.render.overwrite, "Replace earlier pictures; other files stay");
  render.add_flag("--quiet", options.render.quiet, "Print only warnings and errors");
  render.footer("Example: mote render out/lj_melt --out movie --color speed --set view.camera.spin=1");
  render.callback([&] { render_command(options.render); });

  CLI::App& plot = *app.add_subcommand("plot", "Chart the log and the observables in one HTML file");
  plot.add_option("folder", options.plot.folder, "The folder of a run or a sweep")
      ->required()
      ->type_name("DIR");
  plot.add_option("--out", options.plot.out, "By default report.html in that folder")->type_name("FILE");
  plot.add_flag("--overwrite", options.plot.overwrite,
                "Replace that file even if it is not an earlier report");
  plot.callback([&] { plot_command(options.plot); });
}

void add_convert_command(CLI::App& app, ConvertOptions& options) {
  CLI::App& convert = *app.add_subcommand("convert", "Write a structure or a trajectory in another format");
  convert.add_option("in", options.input, "A file that a deck could read, or the folder of a run")
      ->required()
      ->type_name("PATH");
  convert.add_option("out", options.output, "Ends in " + writable_extensions())
      ->required()
      ->type_name("FILE");
  add_whole_number(convert, "--frame", options.frame,
                   "Only this one, from 0; negative numbers count from the end. By default all, or the last "
                   "if OUT holds one");
  add_choice<UnitSystem>(convert, "--units", options.units, unit_system_names(),
                         "What IN is in, if it does not say. A .gro or Gadget file is converted to these");
  convert.get_option("--units")->default_str("");
  convert.add_flag("--overwrite", options.overwrite, "Replace OUT if it exists");
  convert.footer("Example: mote convert out/lj_melt/trajectory.h5md melt.xyz");
  convert.callback([&options] { convert_command(options); });
}

/// CLI11 keeps an option's choices only as a part of its type's name, like TEXT:{cpu,gpu}.
std::vector<std::string> choices_of(const CLI::Option& option) {
  if (option.get_name() == "example") return example_names();
  if (option.get_name() == "name") return workload_names();
  if (option.get_name() == "--look") return {"spheres", "glow"};
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return {};
  std::vector<std::string> choices;
  split_fields(type.substr(open + 1, type.find('}') - open - 1), ',', choices);
  return choices;
}

std::vector<CommandCompletions> completions_of(const CLI::App& app) {
  std::vector<CommandCompletions> commands;
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options())
      commands.back().options.push_back({option->nonpositional() ? option->get_name() : "",
                                         option->get_description(), option->get_items_expected_max() > 0,
                                         choices_of(*option)});
  }
  return commands;
}

void add_commands(CLI::App& app, Options& options) {
  CLI::App& run = *app.add_subcommand("run", "Run a deck's stages, and write the results to a folder");
  add_deck_options(run, options.run.deck);
  run.add_option("--out", options.run.out, "The run's folder; by default out/<deck name>")->type_name("DIR");
  add_device_options(run, options.run.device);
  run.add_flag("--resume", options.run.resume,
               "Go on from the folder's checkpoint, if it has one; always safe to pass");
  run.add_option("--walltime", options.run.walltime, "Stop at a checkpoint in time to end within this long")
      ->type_name("4h|[D-]HH:MM:SS|MM:SS");
  run.add_option("--batch", options.run.batch,
                 "The most jobs of a sweep to run in shared launches; 1 runs them in turn")
      ->type_name("N")
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  run.add_flag("--overwrite", options.run.overwrite,
               "Replace earlier results in the folder; other files stay");
  run.add_flag("--view", options.run.view, "Watch in a window; closing it leaves the run going");
  run.add_flag("--profile", options.run.profile,
               "Print where the time went; the run is slower, with the same results");
  run.add_flag("--quiet", options.run.quiet, "Print only warnings and errors");
  run.footer(
      "Example: mote new lj_melt && mote run lj_melt.yaml --set run.measure.steps=500 --out out/short");
  run.callback([&] { options.status = run_deck(options.run, {open_run_window, make_run_pictures}); });

  CLI::App& check =
      *app.add_subcommand("check", "Validate a deck with no GPU, and print its plan, memory and disk");
  add_deck_options(check, options.check);
  check.callback([&] { check_command(options.check); });

  CLI::App& forces =
      *app.add_subcommand("forces", "Evaluate the forces once, and print energies and virial as JSON");
  add_deck_options(forces, options.forces.deck);
  forces.add_option("--csv", options.forces.csv, "Also write id,fx,fy,fz,energy to this file")
      ->type_name("FILE");
  forces.add_flag("--overwrite", options.forces.overwrite, "Replace that file if it exists");
  add_device_options(forces, options.forces.device);
  forces.callback([&] { forces_command(options.forces); });

  add_viewing_commands(app, options);
  add_convert_command(app, options.convert);

  CLI::App& bench = *app.add_subcommand("bench", "Time the standard workloads");
  bench.add_option("name", options.bench.names, "Workloads; by default, those that suit the device");
  add_device_options(bench, options.bench.device);
  bench.add_flag("--json", options.bench.json, "Print JSON instead of a table");
  bench.add_flag("--list", options.bench.list, "List the workloads");
  bench.add_flag("--deck", options.bench.print_deck, "Print a workload's deck instead of running it");
  bench.add_option("--proteins", options.bench.proteins,
                   "The folder with the files of the dhfr and apoa1 workloads");
  CLI::Option* const scan = bench
                                .add_flag("--scan", options.bench.scan,
                                          "Time families of systems from 1,000 particles up, and mark any "
                                          "that takes longer than a larger one")
                                ->excludes("--deck");
  bench.add_option("--largest", options.bench.largest, "The most particles in a scan")
      ->needs(scan)
      ->check(CLI::Range(1000, 100'000'000));
  bench.callback([&] { options.bench.scan ? scan_command(options.bench) : bench_command(options.bench); });

  CLI::App& copy = *app.add_subcommand("new", "Copy an example deck and its files here");
  copy.add_option("example", options.example, "The example; with none, list them");
  copy.callback([&] { new_command(options.example); });

  CLI::App& info = *app.add_subcommand("info", "Describe this build and its devices, or a file");
  info.add_option(
      "path", options.info_path,
      "A structure, trajectory, checkpoint, deck, or a run's or sweep's folder; fails if it is damaged");
  info.callback([&] { info_command(options.info_path); });

  CLI::App& schema = *app.add_subcommand("schema", "Print the deck's JSON Schema, for editors");
  schema.add_flag("--markdown", options.schema_as_markdown, "Print the deck reference instead");
  schema.callback(
      [&] { fmt::print("{}", options.schema_as_markdown ? deck_reference() : to_json(deck_schema())); });

  CLI::App& completion =
      *app.add_subcommand("completion", "Print a script that lets a shell complete these commands");
  add_choice<Shell>(completion, "shell", options.shell, {"bash", "zsh", "fish"}, "The shell");
  completion.footer("Example: source <(mote completion bash)");
  completion.callback([&] { fmt::print("{}", completion_script(options.shell, completions_of(app))); });
}

void check_command_name(CLI::App& app, std::string_view typed) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  if (typed.starts_with('-') || std::ranges::find(names, typed) != names.end()) return;
  throw InputError(fmt::format("unknown command {}; {}", shown(typed), suggestion(typed, names)));
}

ExitStatus parse_and_run(int argc, char** argv, Communicator* ranks) {
  CLI::App app("Mote: molecular dynamics and gravitational N-body simulation on a GPU or CPU", "mote");
  app.set_version_flag("--version", std::string("mote ") + version);
  app.require_subcommand(1);
  Options options;
  options.run.device.ranks = options.forces.device.ranks = options.bench.device.ranks = ranks;
  add_commands(app, options);
  app.footer(
      "Exit status: 0 done, 1 the run failed, 2 bad input, 75 stopped early: run again with --resume.\n'mote "
      "COMMAND --help' describes a command.");
  if (argc < 2) {
    fmt::print(stderr, "{}", app.help());
    return ExitStatus::bad_input;
  }
  check_command_name(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::done : ExitStatus::bad_input;
  }
  if (std::fflush(stdout) != 0) throw RunError("cannot write to standard output");
  return options.status;
}

/// Slurm's variables are also set in an interactive shell, where no other process is there to be met.
bool meets_other_ranks(std::span<char* const> arguments) {
  if (launched_as().ranks == 1 && !wants_self_halos()) return false;
  const auto is_among = [](std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
  };
  const bool asks_for_help = arguments.empty() || std::ranges::any_of(arguments, [&](const char* word) {
                               return is_among(word, {"-h", "--help"});
                             });
  const std::string_view command = asks_for_help ? "" : arguments.front();
  if (is_among(command, {"run", "forces", "bench"})) return true;
  // Of ranks that do meet, only the first writes the files.
  const bool writes_files = is_among(command, {"convert", "new", "plot", "render"});
  const bool is_from_srun =
      std::getenv("SLURM_PROCID") != nullptr && std::getenv("OMPI_COMM_WORLD_RANK") == nullptr;
  return has_process_manager() && (writes_files || !is_from_srun);
}

ExitStatus lead_or_follow(int argc, char** argv) noexcept {
  std::unique_ptr<Communicator> ranks;
  ExitStatus status = ExitStatus::done;
  const std::span<char* const> arguments = std::span(argv, argc).subspan(1);
  const bool meets = meets_other_ranks(arguments);
  try {
    if (meets) ranks = join_ranks();
    if (ranks) check_same_arguments(*ranks, arguments);
    if (ranks && !ranks->leads()) {
      follow(*ranks);
      return status;
    }
    status = parse_and_run(argc, argv, ranks.get());
  } catch (const std::exception& error) {
    if (ranks) ranks->abandon();
    if (!meets || launched_as().rank == 0) status = report_error(error);
  }
  if (ranks) dismiss_followers(*ranks, status);
  return status;
}

}  // namespace
}  // namespace mote

int main(int argc, char** argv) {
  // A quota or file-size limit should be a write error that names the file, not a silent death.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return static_cast<int>(mote::lead_or_follow(argc, argv));
}
