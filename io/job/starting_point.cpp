#include "io/job/starting_point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "io/folder/rollback.hpp"
#include "io/folder/snapshot_series.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/job/messages.hpp"
#include "io/output/live_channel.hpp"
#include "io/output/summary.hpp"
#include "io/report/report.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/run/replica_progress.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The first line is ignored, since it names the version.
bool is_same_deck(const std::string& text, const std::string& resolved) {
  return text.ends_with(resolved.substr(resolved.find('\n')));
}

std::string text_of_file(const fs::path& path) {
  std::ifstream file(path);
  return read_rest(file);
}

std::optional<Deck> deck_left_in(const RunFolder& folder) {
  try {
    return read_resolved_deck(folder.path());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool writes_gadget_snapshots(const Config& config) {
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  return contents && contents->format == SnapshotFormat::gadget;
}

/// Whether this many files cover the snapshots that are due from this time point on.
bool has_snapshots_from(TimePoint first, const Config& config, int64_t files) {
  int64_t step = first.step;
  const std::vector<StageClock> clocks = stage_clocks(config);
  int64_t counted_step = -1;
  for (size_t stage = 0; stage < clocks.size(); ++stage) {
    const StageClock& clock = clocks[stage];
    const Schedule schedule = snapshot_schedule(config, stage);
    if (schedule.kind == Schedule::Kind::redshifts && first.time <= clock.end_time()) {
      StageClock rest = clock;
      rest.first_time = std::max(clock.first_time, first.time);
      rest.duration = clock.end_time() - rest.first_time;
      files -=
          rest.count_due(schedule) + (first.time > clock.first_time && clock.is_due(schedule, first) ? 1 : 0);
    }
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
  TimePoint first;
  if (checkpoint) first = {SavedProgress::in(*checkpoint).step, checkpoint->get<double>("run/time")};
  return has_snapshots_from(first, config, SnapshotSeries(folder.path()).first_missing() - recorded);
}

bool begins_like_ours(const fs::path& file) {
  const std::string text = first_bytes(file, 512);
  const auto has = [&](std::string_view words) { return text.find(words) != std::string::npos; };
  const std::string name = file.filename().string();
  if (text.empty()) return fs::is_regular_file(file) && fs::is_empty(file);
  if (name == RunFolder::resolved_deck) return text.starts_with("# Resolved by mote");
  if (name == RunFolder::summary) return text.starts_with("{") && has("\"status\"");
  if (name == RunFolder::topology) return text.starts_with("PSF") && has("written by Mote");
  if (name == RunFolder::outcomes) return text.starts_with("copy,seed,outcome");
  // The library that writes the pictures puts this chunk straight after the header.
  if (file.extension() == ".png") return text.starts_with("\x89PNG") && text.find("sRGB") == 37;
  // Mote's movies have their index first, and the encoder notes the quality that it was asked for.
  if (file.extension() == ".mp4")
    return text.find("ftyp") == 4 && has("moov") &&
           first_bytes(file, 4 << 20).find(" crf=18.0 ") != std::string::npos;
  const FileFormat* format = format_of(file);
  return format != nullptr && format->is_ours.value(file, text);
}

void adopt_if_ours(FolderRecord& record, const fs::path& file) {
  if (!begins_like_ours(file)) return;
  // A long series of large snapshots should not be read whole for this.
  constexpr int64_t most_read = 1 << 20;
  record.adopt(file, fs::file_size(file) > most_read ? std::optional(Extent{0, most_read}) : std::nullopt);
}

/// Has the records adopt the files that a run of `deck` left, before a run of `next`. Changes no file.
/// A folder from version 0.1.0 has no record, nor has one that was copied without its hidden files. There a
/// file is Mote's only if the folder's deck accounts for its name, and it begins as Mote's would.
void adopt_files_of(const Config& deck, const Config& next, const RunFolder& folder,
                    PictureFolder& pictures) {
  // People edit or replace these, and nothing in them shows it. So they go only to make room.
  std::set<fs::path> doubtful{folder / RunFolder::xyz_trajectory, folder / RunFolder::dump_trajectory};
  for (const fs::path& file : folder.final_files_of(deck)) doubtful.insert(file);
  for (const fs::path& file : folder.files_of(next, true)) doubtful.erase(file);
  std::map<fs::path, int64_t> snapshots_in;
  for (const fs::path& file : folder.files_of(deck, true)) {
    // A run leaves no gap in its series.
    if (const std::optional<int64_t> index = SnapshotSeries::index_of(file.filename().string())) {
      const auto [count, is_new] = snapshots_in.try_emplace(file.parent_path());
      if (is_new) count->second = SnapshotSeries(file.parent_path()).first_missing();
      if (*index >= count->second) continue;
    }
    if (!doubtful.contains(file)) adopt_if_ours(folder.record(), file);
  }
  adopt_if_ours(folder.record(), folder / RunFolder::damaged_checkpoint);
  if (!movie_of(deck) || pictures.record().was_found()) return;
  for (const fs::path& file : pictures.files_from(0)) adopt_if_ours(pictures.record(), file);
}

}  // namespace

StartingPoint::StartingPoint(const RunFolder& folder, CheckpointStore& checkpoints, const RunOptions& options,
                             const Config& config, const RunIdentity& identity)
    : folder_(folder),
      checkpoints_(checkpoints),
      options_(options),
      config_(config),
      identity_(identity),
      earlier_deck_(deck_left_in(folder)),
      pictures_(folder / RunFolder::pictures),
      discards_all_(folder.record().is_discarded() || (options.overwrite && !options.resume)) {
  if (!folder.record().was_found() && earlier_deck_)
    adopt_files_of(earlier_deck_->config(), config, folder, pictures_);
  try {
    if (options.resume && !discards_all_) try_to_resume();
  } catch (const InputError& error) {
    if (!options.overwrite) throw;
    fmt::print(stderr, "warning: {}\nwarning: starting again, as --overwrite allows\n", error.what());
    checkpoint_.reset();
    warnings_.clear();
    discards_all_ = true;
  }
  if (!checkpoint_ && !finished_) plan_fresh_start();
}

bool StartingPoint::holds_this_deck() const {
  // Reading it again fills in the defaults of any key that is newer than the folder.
  return is_same_deck(text_of_file(folder_ / RunFolder::resolved_deck), identity_.deck) ||
         (earlier_deck_ && is_same_deck(earlier_deck_->resolved(), identity_.deck));
}

bool StartingPoint::drew_pictures() const { return earlier_deck_ && movie_of(earlier_deck_->config()); }

void StartingPoint::try_to_resume() {
  checkpoint_ = checkpoints_.load(warnings_, options_.device.ranks != nullptr);
  const Document summary = read_summary(folder_.path());
  if (checkpoint_) {
    const std::vector<std::string> obstacles = obstacles_to_resuming(*checkpoint_, identity_);
    if (!obstacles.empty()) {
      throw InputError(fmt::format("cannot resume the run in {}, because it would not be the same run:\n  {}",
                                   folder_.path().string(), fmt::join(obstacles, "\n  ")));
    }
  }
  const std::optional<std::string>& final_name = config_.output.final_state;
  const bool has_files = fs::exists(folder_ / RunFolder::log) &&
                         (config_.copies ? fs::exists(folder_ / RunFolder::outcomes)
                                         : (!final_name || fs::exists(folder_ / *final_name)) &&
                                               holds_frames(folder_, config_, checkpoint_));
  finished_ = is_done(summary) && has_files && holds_this_deck() &&
              summary.scalar_at({"precision"}) == identity_.precision &&
              summary.scalar_at({"input_files"}) == identity_.all_inputs();
  if (finished_) return print_warnings(warnings_);
  if (!checkpoint_) return check_may_start_afresh(summary);
  if (!earlier_deck_) {
    earlier_deck_ = RunIdentity::in(*checkpoint_).read_deck();
    if (!folder_.record().was_found()) adopt_files_of(earlier_deck_->config(), config_, folder_, pictures_);
  }
  check_earlier_finals_stay();
  check_outputs_intact(*checkpoint_, folder_.path(), folder_.record());
  checkpoints_.accept();
  if (checkpoint_->has("pictures/count")) kept_pictures_ = checkpoint_->get<int64_t>("pictures/count");
}

void StartingPoint::check_may_start_afresh(const Document& summary) const {
  if (folder_.record().files().empty()) return;
  const auto refuse = [&](const std::string& what) {
    throw InputError(fmt::format("{} holds {}; pass --overwrite to replace it, or choose another --out",
                                 folder_.path().string(), what));
  };
  if (summary.scalar_at({"status"}) == "stopped") {
    refuse(fmt::format(
        "a run that was stopped at step {}, but not its checkpoint, without which it cannot resume",
        summary.scalar_at({"steps"})));
  }
  const bool took_no_step = is_done(summary) && summary.scalar_at({"steps"}) == "0";
  if (is_done(summary) && !took_no_step) {
    refuse(
        "a finished run with no checkpoint, and its deck, input files, precision or outputs have changed "
        "since");
  }
  if (!holds_this_deck() &&
      !(took_no_step && earlier_deck_ && may_go_on_from_start(earlier_deck_->config(), config_)))
    refuse("a run of another deck, which reached no checkpoint");
  if (!summary.is_null() && (summary.scalar_at({"precision"}) != identity_.precision ||
                             summary.scalar_at({"input_files"}) != identity_.all_inputs()))
    refuse("a run with other input files or another precision, which reached no checkpoint");
  check_earlier_finals_stay();
}

/// People give the final file a new name so as to keep each.
void StartingPoint::check_earlier_finals_stay() const {
  if (earlier_deck_ && earlier_deck_->config().output.final_state == config_.output.final_state) return;
  for (const fs::path& file : folder_.final_files_of(config_)) {
    if (!fs::exists(file)) continue;
    throw InputError(
        fmt::format("{} is not the last final state of this run, and would be replaced; give "
                    "output.final another name",
                    file.string()));
  }
}

void StartingPoint::plan_fresh_start() {
  const FolderRecord& record = folder_.record();
  to_remove_ = record.files();
  if (!discards_all_ && !to_remove_.empty()) {
    if (!options_.resume) {
      throw InputError(fmt::format(
          "{} already holds results ({}); pass --resume to go on with them, or --overwrite to "
          "replace them, or choose another --out",
          folder_.path().string(), to_remove_.back().lexically_relative(folder_.path()).string()));
    }
    // Only what this run will write again goes, so final states of other names stay.
    to_remove_ = folder_.files_of(config_, true);
    std::erase_if(to_remove_, [&](const fs::path& file) { return !record.owns(file); });
    if (!options_.quiet)
      fmt::print(stderr, "the run in {} reached no checkpoint, so it starts afresh\n",
                 folder_.path().string());
  }
  // The new deck takes the old one's place in one step, so that the folder always says what it is for.
  std::erase(to_remove_, folder_ / RunFolder::resolved_deck);
}

void StartingPoint::check_inputs_stay(std::span<const fs::path> replaced) const {
  const auto refuse = [](const fs::path& file, const char* role) {
    throw InputError(
        fmt::format("this run would remove {}, which {}; copy it elsewhere, or choose another --out",
                    file.string(), role));
  };
  for (const fs::path& input : config_.input_files()) {
    for (const fs::path& file : replaced) {
      if (!input.empty() && is_same_file(input, file)) refuse(file, "this deck reads");
    }
  }
  const fs::path deck = folder_ / RunFolder::resolved_deck;
  if (!checkpoint_ && is_same_file(options_.deck.path, deck) && !holds_this_deck())
    refuse(deck, "is its own deck");
}

void StartingPoint::check_room(bool has_topology) {
  FolderRecord& record = folder_.record();
  // A resolved deck that the user has edited loses nothing if the same text takes its place.
  if (const fs::path deck = folder_ / RunFolder::resolved_deck; text_of_file(deck) == identity_.deck)
    record.adopt(deck);
  std::vector<fs::path> replaced = folder_.files_of(config_, has_topology && !checkpoint_);
  if (checkpoint_) {
    // The snapshots were checked with the checkpoint, and a damaged one is only renamed.
    std::erase_if(replaced, [&](const fs::path& file) {
      return SnapshotSeries::index_of(file.filename().string()) || file == folder_ / RunFolder::checkpoint;
    });
  }
  check_inputs_stay(to_remove_);
  check_inputs_stay(replaced);
  for (const fs::path& file : replaced) record.check_not_foreign(file);
  LivePublisher::check_room(folder_.path());
  if (!movie_of(config_)) return;
  pictures_.check_room(kept_pictures_);
  if (pictures_.holds_own_files() && !drew_pictures() && !options_.overwrite && !discards_all_) {
    throw InputError(
        fmt::format("{} already holds pictures that are not from this run; move them, or pass --overwrite",
                    (folder_ / RunFolder::pictures).string()));
  }
}

Archive StartingPoint::take_checkpoint() {
  return std::exchange(checkpoint_.value(), rollbacks_in(*checkpoint_));
}

void StartingPoint::remove_earlier_results() {
  FolderRecord& record = folder_.record();
  if (discards_all_ && !to_remove_.empty()) record.set_discarded(true);
  // The summary vouches for the rest, so it goes first.
  record.remove(std::array{folder_ / RunFolder::summary});
  record.remove(to_remove_);
  std::set<fs::path> subfolders;
  for (const fs::path& file : to_remove_) {
    if (file != folder_ / file.filename().string()) subfolders.insert(file.parent_path());
  }
  for (const fs::path& subfolder : subfolders) {
    remove_partial_files(subfolder);
    std::error_code not_empty;
    if (!fs::is_symlink(subfolder)) fs::remove(subfolder, not_empty);
  }
  if (drew_pictures()) pictures_.remove_from(0);
  if (discards_all_ && state_of_report(folder_ / RunFolder::report) == ReportState::unchanged)
    fs::remove(folder_ / RunFolder::report);
}

void StartingPoint::begin_run() {
  FolderRecord& record = folder_.record();
  remove_partial_files(folder_.path());
  // Once the run has a record, nothing more is adopted.
  if (!pictures_.record().was_found() && pictures_.holds_own_files()) pictures_.record().save();
  if (checkpoint_) {
    record.remove(std::array{folder_ / RunFolder::summary});
    checkpoints_.set_aside_damaged();
    roll_back_outputs(*checkpoint_, folder_.path(), record);
    if (drew_pictures()) pictures_.remove_from(kept_pictures_);
  } else {
    remove_earlier_results();
  }
  record.write_text(folder_ / RunFolder::resolved_deck, identity_.deck);
  record.set_discarded(false);
}

}  // namespace mote
