#include "app/starting_point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "app/messages.hpp"
#include "io/checkpoint/rollback.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/snapshot_series.hpp"
#include "io/output/summary.hpp"
#include "io/output_file.hpp"
#include "io/text_input.hpp"
#include "sim/course.hpp"
#include "sim/output_plan.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// Apart from the first line, which names the version.
bool holds_deck(const RunFolder& folder, const std::string& resolved) {
  std::ifstream file(folder / RunFolder::resolved_deck);
  return read_rest(file).ends_with(resolved.substr(resolved.find('\n')));
}

bool writes_gadget_snapshots(const Config& config) {
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  return contents && contents->format == SnapshotFormat::gadget;
}

/// Whether this many files cover the snapshots that are due from this step on.
bool has_snapshots_from(int64_t step, const Config& config, int64_t files) {
  const std::vector<StageClock> clocks = stage_clocks(config);
  int64_t counted_step = -1;
  for (size_t stage = 0; stage < clocks.size(); ++stage) {
    const StageClock& clock = clocks[stage];
    const Schedule schedule = snapshot_schedule(config, stage);
    for (; step <= clock.last_step && files >= 0; step = clock.next_due(schedule, step)) {
      if (clock.is_due(schedule, step) && std::exchange(counted_step, step) != step) --files;
      if (step == clock.last_step) break;
    }
  }
  return files >= 0;
}

bool holds_frames(const RunFolder& folder, const Config& config, const std::optional<Archive>& checkpoint) {
  if (!writes_gadget_snapshots(config))
    return !trajectory_of(config) || fs::exists(folder / RunFolder::trajectory_name(config));
  // A checkpoint comes before its own step's snapshot.
  const int64_t recorded = checkpoint ? std::ssize(SnapshotRecord::in(*checkpoint).lengths) : 0;
  const int64_t step = checkpoint ? CoursePosition::in(*checkpoint).step : 0;
  return has_snapshots_from(step, config, SnapshotSeries(folder.path()).first_missing() - recorded);
}

/// Other programs give their snapshots the same names.
void check_no_foreign_snapshots(const RunFolder& folder) {
  for (const fs::path& file : SnapshotSeries(folder.path()).files()) {
    if (!is_foreign_snapshot(file)) continue;
    throw InputError(fmt::format(
        "{} was not written by Mote, and this run could replace it; choose another --out", file.string()));
  }
}

void check_not_inputs(std::span<const fs::path> doomed, const Config& config) {
  const std::vector<fs::path> inputs = config.input_files();
  for (const fs::path& result : doomed) {
    for (const fs::path& input : inputs) {
      std::error_code ignored;
      if (fs::equivalent(input, result, ignored)) {
        throw InputError(fmt::format("this run would remove {}, which this deck reads; choose another --out",
                                     result.string()));
      }
    }
  }
}

}  // namespace

StartingPoint::StartingPoint(const RunFolder& folder, CheckpointStore& checkpoints, const RunOptions& options,
                             const Config& config, const RunIdentity& identity)
    : folder_(folder), checkpoints_(checkpoints) {
  try {
    if (options.resume) try_to_resume(config, identity, options.device.ranks != nullptr);
  } catch (const InputError& error) {
    if (!options.overwrite) throw;
    fmt::print(stderr, "warning: {}\nwarning: starting again, as --overwrite allows\n", error.what());
    checkpoint_.reset();
  }
  if (!checkpoint_ && !finished_) plan_fresh_start(options, config);
  check_not_inputs(to_remove_, config);
  if (!finished_ && writes_gadget_snapshots(config)) check_no_foreign_snapshots(folder);
}

void StartingPoint::try_to_resume(const Config& config, const RunIdentity& identity, bool in_parts) {
  std::vector<std::string> warnings;
  checkpoint_ = checkpoints_.load(warnings, in_parts);
  print_warnings(warnings);
  const Document summary = read_summary(folder_.path());
  if (checkpoint_) {
    const std::vector<std::string> obstacles = obstacles_to_resuming(*checkpoint_, identity);
    if (!obstacles.empty()) {
      throw InputError(fmt::format("cannot resume the run in {}, because it would not be the same run:\n  {}",
                                   folder_.path().string(), fmt::join(obstacles, "\n  ")));
    }
  }
  const std::optional<std::string>& final_name = config.output.final_state;
  const bool has_files = fs::exists(folder_ / RunFolder::log) &&
                         (config.copies ? fs::exists(folder_ / RunFolder::outcomes)
                                        : (!final_name || fs::exists(folder_ / *final_name)) &&
                                              holds_frames(folder_, config, checkpoint_));
  finished_ = is_done(summary) && has_files && holds_deck(folder_, identity.deck) &&
              summary.scalar_at({"precision"}) == identity.precision &&
              summary.scalar_at({"input_files"}) == identity.all_inputs();
  if (finished_) return;
  if (is_done(summary) && !checkpoint_ && summary.scalar_at({"steps"}) != "0") {
    throw InputError(
        fmt::format("{} holds a finished run with no checkpoint, and its deck, input files, precision or "
                    "outputs have changed since",
                    folder_.path().string()));
  }
  const std::optional<std::string> earlier_final = folder_.earlier_final_name();
  if (final_name && final_name != earlier_final && fs::exists(folder_ / *final_name)) {
    throw InputError(
        fmt::format("{} is not from this run, and would be replaced", (folder_ / *final_name).string()));
  }
  if (!checkpoint_) return;
  check_outputs_intact(*checkpoint_, folder_.path());
  if (earlier_final) to_remove_ = {folder_ / *earlier_final};
}

void StartingPoint::plan_fresh_start(const RunOptions& options, const Config& config) {
  to_remove_ = folder_.results(config);
  if (to_remove_.empty() || options.overwrite) return;
  // The resolved deck is a run's first file. With it and no checkpoint, the rest is an aborted start.
  const fs::path deck = folder_ / RunFolder::resolved_deck;
  if (!options.resume || !(fs::exists(deck) || to_remove_ == std::vector{partial_path(deck)})) {
    throw InputError(fmt::format(
        "{} already holds results ({}); pass {}--overwrite to replace them, or choose another --out",
        folder_.path().string(), to_remove_.front().filename().string(),
        options.resume ? "" : "--resume to go on with them, or "));
  }
  if (!options.quiet) {
    fmt::print(stderr, "the run in {} reached no checkpoint, so it starts afresh\n", folder_.path().string());
  }
}

Archive StartingPoint::take_checkpoint() {
  return std::exchange(checkpoint_.value(), rollbacks_in(*checkpoint_));
}

void StartingPoint::clear_the_way() const {
  if (checkpoint_) {
    fs::remove(folder_ / RunFolder::summary);
    checkpoints_.set_aside_damaged();
    roll_back_outputs(*checkpoint_, folder_.path());
  }
  for (const fs::path& result : to_remove_) fs::remove(result);
}

}  // namespace mote
