#include "io/output/run_folder.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "io/deck/yaml.hpp"
#include "io/formats/gadget.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/snapshot_series.hpp"
#include "io/output/picture_folder.hpp"
#include "io/output_file.hpp"
#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/names.hpp"
#include "sim/output_plan.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

// The summary vouches for the rest and a checkpoint for the log and trajectory, so each goes before them.
constexpr std::array fixed_names = {RunFolder::summary,      RunFolder::previous_checkpoint,
                                    RunFolder::checkpoint,   RunFolder::damaged_checkpoint,
                                    RunFolder::log,          RunFolder::trajectory,
                                    RunFolder::topology,     RunFolder::report,
                                    RunFolder::resolved_deck};

void add_results_of_copies(const fs::path& folder, const Config& deck, std::set<std::string>& names) {
  names.insert({RunFolder::outcomes, RunFolder::rows_of_copies(RunFolder::log)});
  if (deck.tempers()) names.insert(RunFolder::exchanges);
  for (const std::string& table : RunFolder::table_names(deck))
    names.insert(RunFolder::rows_of_copies(table));
  for (int64_t copy = 0; copy < *deck.copies && (trajectory_of(deck) || deck.output.final_state); ++copy) {
    const fs::path own = RunFolder::copy_folder(copy);
    if (!fs::is_directory(folder / own)) continue;
    for (const char* name : {RunFolder::resolved_deck, RunFolder::topology, RunFolder::trajectory_name(deck)})
      names.insert(own / name);
    if (deck.output.final_state) names.insert(own / *deck.output.final_state);
    for (const fs::path& file : SnapshotSeries(folder / own).files_from(0)) {
      if (!is_foreign_snapshot(file)) names.insert(own / file.filename());
    }
  }
}

}  // namespace

Deck read_resolved_deck(const fs::path& folder) {
  std::ifstream text = open_input(folder / RunFolder::resolved_deck);
  return {text, folder / RunFolder::resolved_deck};
}

std::vector<fs::path> frame_files_in(const fs::path& folder) {
  if (!fs::exists(folder / RunFolder::resolved_deck))
    throw InputError(folder.string() + " is not the folder of a run");
  const Config config = read_resolved_deck(folder).config();
  if (std::vector<fs::path> snapshots = SnapshotSeries(folder).files(); !snapshots.empty()) return snapshots;
  const fs::path trajectory = folder / RunFolder::trajectory_name(config);
  const bool is_h5md = format_of(trajectory) == FileFormat::h5md;
  if (fs::exists(trajectory) && (is_h5md ? count_h5md_frames(trajectory) > 0 : !fs::is_empty(trajectory)))
    return {trajectory};
  for (const std::string& name :
       {std::string(RunFolder::checkpoint), config.output.final_state.value_or("")}) {
    if (fs::is_regular_file(folder / name)) return {folder / name};
  }
  throw InputError(
      fmt::format("{} has no trajectory, checkpoint or final state; output.snapshots would keep frames",
                  folder.string()));
}

const char* RunFolder::trajectory_name(const Config& config) {
  const std::optional<SnapshotFormat> format = trajectory_of(config).value_or(SnapshotsConfig{}).format;
  if (format == SnapshotFormat::extxyz) return xyz_trajectory;
  return format == SnapshotFormat::lammps_dump ? dump_trajectory : trajectory;
}

bool RunFolder::is_reserved(const std::string& name) {
  for (const char* own : {xyz_trajectory, dump_trajectory, mergers, outcomes, exchanges}) {
    if (same_name(name, own)) return true;
  }
  if (SnapshotSeries::index_of(lowercase(name)) || lowercase(name).ends_with(".copies.csv")) return true;
  return std::any_of(fixed_names.begin(), fixed_names.end(),
                     [&](const char* own) { return same_name(own, name); });
}

std::vector<std::string> RunFolder::table_names(const Config& config) {
  std::vector<std::string> names;
  for (const ObservableConfig& observable : config.observe) names.push_back(observable.name.value() + ".csv");
  if (config.merges()) names.emplace_back(mergers);
  return names;
}

std::string RunFolder::rows_of_copies(const std::string& table) {
  return fs::path(table).replace_extension(".copies.csv").string();
}

std::string RunFolder::copy_folder(int64_t copy) { return fmt::format("copy_{:04}", copy); }

std::optional<std::string> RunFolder::earlier_final_name() const {
  try {
    std::ifstream text = open_input(path_ / resolved_deck);
    const std::string name = parse_yaml(text, resolved_deck).scalar_at({"output", "final"});
    if (!name.empty() && name.find('/') == std::string::npos && !is_reserved(name)) return name;
  } catch (const InputError&) {
    // With no readable record of it, the file is not known to be ours, and stays.
  }
  return std::nullopt;
}

std::vector<fs::path> RunFolder::results(const Config& config) const {
  std::vector<std::string> names(fixed_names.begin(), fixed_names.end());
  // The resolved deck marks the others as ours, so it goes last.
  for (const auto& name : std::set{config.output.final_state, earlier_final_name()}) {
    if (name) names.insert(names.end() - 1, *name);
  }
  // A text trajectory that neither deck asks for is someone's conversion, and stays.
  std::set<std::string> asked_for;
  const auto add_outputs_of = [&](const Config& deck) {
    for (const std::string& name : table_names(deck)) asked_for.insert(name);
    asked_for.insert(trajectory_name(deck));
    if (deck.copies) add_results_of_copies(path_, deck, asked_for);
  };
  add_outputs_of(config);
  try {
    add_outputs_of(read_resolved_deck(path_).config());
  } catch (const InputError&) {
    // As for the final file.
  }
  asked_for.erase(trajectory);
  names.insert(names.end() - 1, asked_for.begin(), asked_for.end());
  std::vector<fs::path> found;
  for (const fs::path& picture : PictureFolder(path_ / pictures).files_from(0)) {
    names.insert(names.end() - 1, fs::path(pictures) / picture.filename());
  }
  for (const std::string& name : names) {
    if (name == resolved_deck) {
      const std::vector<fs::path> snapshots = SnapshotSeries(path_).files_from(0);
      std::remove_copy_if(snapshots.begin(), snapshots.end(), std::back_inserter(found), is_foreign_snapshot);
    }
    for (const fs::path& file : {path_ / name, partial_path(path_ / name)}) {
      const fs::file_status status = fs::symlink_status(file);
      if (fs::exists(status) && !fs::is_directory(status)) found.push_back(file);
    }
  }
  return found;
}

}  // namespace mote
