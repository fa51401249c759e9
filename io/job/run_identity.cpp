#include "io/job/run_identity.hpp"

#include <fmt/format.h>

#include <set>

#include <sstream>
#include "io/deck/sections/declarations.hpp"
#include "io/deck/sections/sections.hpp"
#include "io/formats/read_topology.hpp"
#include "io/output/summary.hpp"
#include "io/support/checksum.hpp"
#include "io/support/yaml.hpp"
#include "io/version.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/keys/force_codecs.hpp"
#include "sim/run/replica_progress.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

using Lines = std::vector<std::string>;

void list_differences(const Document* before, const Document* now, const std::string& path, Lines& out) {
  const auto below = [&](const std::string& name) { return path.empty() ? name : path + "." + name; };
  if (before != nullptr && now != nullptr && before->is_map() && now->is_map()) {
    std::set<std::string> names(before->keys.begin(), before->keys.end());
    names.insert(now->keys.begin(), now->keys.end());
    const size_t earlier = out.size();
    for (const std::string& name : names) {
      list_differences(before->find(name), now->find(name), below(name), out);
    }
    // The order of named types decides their numbers.
    if (out.size() > earlier || before->keys == now->keys) return;
  } else if (before != nullptr && now != nullptr && before->is_list() && now->is_list() &&
             before->items.size() == now->items.size()) {
    for (size_t i = 0; i < now->items.size(); ++i) {
      list_differences(&before->items[i], &now->items[i], below(std::to_string(i)), out);
    }
    return;
  }
  const auto text = [](const Document* value) {
    return value != nullptr ? to_inline_yaml(*value) : "not set";
  };
  if (text(before) != text(now)) {
    out.push_back(fmt::format("{} was {}, and is now {}", path, text(before), text(now)));
  }
}

void check_lengths(const Config& before, const Config& now, const Archive& checkpoint, Lines& out) {
  const size_t stage = SavedProgress::in(checkpoint).stage;
  if (now.run.size() <= stage || before.run.size() <= stage) return;
  const auto [old_clock, reached] = saved_clock(checkpoint, before);
  const StageClock clock = saved_clock(checkpoint, now).first;
  if (old_clock.last_step == clock.last_step && old_clock.duration == clock.duration) return;
  if (clock.is_adaptive ? reached.time >= old_clock.end_time() : reached.step > old_clock.last_whole_step()) {
    out.push_back(fmt::format("run.{} {}, so it cannot be changed; add a stage after it", stage,
                              clock.background ? "has ended" : "ended with a shortened step"));
  } else if (reached.step > clock.last_whole_step()) {
    out.push_back(fmt::format("run.{} would end at step {}, but has already reached {}", stage,
                              clock.last_step, reached.step));
  } else if (clock.is_adaptive && reached.time >= clock.end_time()) {
    out.push_back(fmt::format("run.{} would end at time {}, but has already reached {}", stage,
                              clock.end_time(), reached.time));
  }
}

/// A key that only confirms what the run did without it leaves it the same run.
Config with_confirmations(Config before, const Config& now) {
  before.forces.adopt_confirmations(now.forces, now.units);
  if (!before.dimensions && now.dimensions == 3) before.dimensions = 3;
  for (size_t index = 0; index < std::min(before.run.size(), now.run.size()); ++index) {
    if (before.run[index].forces && now.run[index].forces)
      before.run[index].forces->given.adopt_confirmations(now.run[index].forces->given, now.units);
  }
  for (size_t index = 0; index < std::min(before.system.size(), now.system.size()); ++index) {
    PartConfig& old = before.system[index];
    const PartConfig& part = now.system[index];
    if (!old.split_molecules && part.split_molecules == SplitMolecules::cut)
      old.split_molecules = SplitMolecules::cut;
    if (!old.units && part.units && part.units->system == now.units) old.units = part.units;
    if (old.ignore.empty() && std::ranges::count(part.ignore, "coefficients") == 0) old.ignore = part.ignore;
  }
  return before;
}

/// Clears all that may change on resuming.
Document fixed_part(Config config, size_t stage, size_t stages_before) {
  std::optional<SnapshotsConfig> trajectory = trajectory_of(config);
  if (trajectory) trajectory->every = {};
  for (ObservableConfig& observable : config.observe) {
    // A time correlation's lags follow from its schedule.
    observable.every = observable.is_time_correlation() && stage < config.run.size()
                           ? std::optional(observable.every.value_or(log_schedule(config, stage)))
                           : std::nullopt;
  }
  config.output = {.snapshots = trajectory};
  config.view.reset();
  config.run.resize(std::min(config.run.size(), stages_before));
  for (size_t index = 0; index < config.run.size(); ++index) {
    StageConfig& settings = config.run[index];
    settings.output.reset();
    // The default method has two names.
    if (settings.method().make.value == integrator_kinds().front().make.value) settings.integrator = {};
    // These only say where a run stops.
    settings.max_energy_error.reset();
    settings.allow_unresolved.reset();
    // A ramp's values depend on the length of its stage, and so do the steps of a comoving one with an end.
    const bool has_comoving_end = settings.expansion && (settings.time || !settings.dlna);
    if (index < stage ||
        (index == stage && (has_comoving_end || has_ramp(Codec<StageConfig>::write(settings)))))
      continue;
    settings.steps.reset();
    settings.time.reset();
  }
  // Files are compared by their contents, so they may move.
  for (PartConfig& part : config.system) {
    PartConfig::main_file_of(part).reset();
    TopologyInputs& inputs = part.inputs;
    for (auto* path : {&inputs.coordinates, &inputs.restraint_reference, &inputs.names}) {
      if (*path) **path = "a file";
    }
    std::ranges::fill(inputs.parameters, "a file");
    inputs.include = {};
  }
  for (std::filesystem::path* path : config.potential_files()) path->clear();
  return write_config(config);
}

}  // namespace

RunIdentity RunIdentity::of(const Deck& deck, Precision precision, const DeviceInfo& device) {
  RunIdentity identity{deck.resolved(),
                       {},
                       precision_name(precision),
                       fmt::format("mote {} on {}", version, device.is_gpu ? device.name : "the CPU")};
  for (const std::filesystem::path& path : deck.config().input_files()) {
    identity.inputs.emplace_back();
    if (path.empty()) continue;
    std::ifstream file = open_input(path);
    identity.inputs.back() = fingerprint(file);
  }
  for (size_t index = 0; index < deck.config().system.size(); ++index) {
    const PartConfig& part = deck.config().system[index];
    std::istringstream expanded(part.topology ? expanded_topology(part) : "");
    if (!expanded.view().empty()) identity.inputs[index] = fingerprint(expanded) + " with its includes";
  }
  return identity;
}

void RunIdentity::save(Archive& archive) const {
  archive.put("identity/deck", deck);
  archive.put_lines("identity/inputs", inputs);
  archive.put("identity/precision", precision);
  archive.put("identity/platform", platform);
}

RunIdentity RunIdentity::in(const Archive& archive) {
  return {archive.get<std::string>("identity/deck"), archive.lines("identity/inputs"),
          archive.get<std::string>("identity/precision"), archive.get<std::string>("identity/platform")};
}

std::string RunIdentity::all_inputs() const {
  std::string line;
  for (const std::string& input : inputs) line += (line.empty() || input.empty() ? "" : "; ") + input;
  return line;
}

std::vector<std::string> obstacles_to_resuming(const Archive& checkpoint, const RunIdentity& now) {
  const RunIdentity before = RunIdentity::in(checkpoint);
  const Config config = now.read_deck().config();
  const Config old_config = with_confirmations(before.read_deck().config(), config);
  const size_t stage = SavedProgress::in(checkpoint).stage;
  if (trajectory_of(old_config).has_value() != trajectory_of(config).has_value()) {
    return {"output.snapshots: a trajectory cannot be started or dropped partway through a run"};
  }
  const std::optional<MovieConfig> old_movie = movie_of(old_config);
  const std::optional<MovieConfig> movie = movie_of(config);
  if (old_movie && (!movie || movie->size != old_movie->size)) {
    return {"output.render: the pictures cannot be dropped, or change their size, partway through a run"};
  }
  const Document old_fixed = fixed_part(old_config, stage, old_config.run.size());
  const Document fixed = fixed_part(config, stage, old_config.run.size());
  Lines obstacles;
  list_differences(&old_fixed, &fixed, "", obstacles);
  const auto is_length = [&](const std::string& line) {
    return line.starts_with(fmt::format("run.{}.time ", stage)) ||
           line.starts_with(fmt::format("run.{}.steps ", stage));
  };
  if (std::ranges::any_of(obstacles, is_length))
    obstacles.push_back(
        fmt::format("the ramps or steps of run.{} depend on its length, so add a stage after it", stage));
  if (obstacles.empty()) check_lengths(old_config, config, checkpoint, obstacles);
  const std::vector<std::filesystem::path> files = config.input_files();
  for (size_t part = 0; part < std::min(before.inputs.size(), now.inputs.size()); ++part) {
    if (before.inputs[part] == now.inputs[part] || files[part].empty()) continue;
    obstacles.push_back(fmt::format("the input file {} has changed: it had {}, and now has {}",
                                    files[part].string(), before.inputs[part], now.inputs[part]));
  }
  if (before.precision != now.precision) {
    obstacles.push_back(fmt::format("--precision was {}, and is now {}", before.precision, now.precision));
  }
  return obstacles;
}

bool may_go_on_from_start(const Config& before, const Config& now) {
  return to_yaml(fixed_part(before, 0, before.run.size())) == to_yaml(fixed_part(now, 0, before.run.size()));
}

}  // namespace mote
