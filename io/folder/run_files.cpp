#include "io/folder/run_files.hpp"

#include <fmt/format.h>

#include "io/folder/snapshot_series.hpp"
#include "sim/base/names.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {

const char* RunFiles::trajectory_name(const Config& config) {
  const std::optional<SnapshotFormat> format = trajectory_of(config).value_or(SnapshotsConfig{}).format;
  return trajectories.at(static_cast<size_t>(format.value_or(SnapshotFormat::h5md)));
}

bool RunFiles::is_reserved(const std::string& name) {
  for (const char* own : {log, summary, resolved_deck, topology, checkpoint, previous_checkpoint,
                          damaged_checkpoint, report, mergers, outcomes, exchanges}) {
    if (same_name(name, own)) return true;
  }
  return std::ranges::count(trajectories, lowercase(name)) > 0 || SnapshotSeries::index_of(lowercase(name)) ||
         lowercase(name).ends_with(".copies.csv");
}

std::vector<std::string> RunFiles::event_names(const Config& config) {
  std::vector<std::string> names;
  const auto add_if_any = [&](const char* name, const auto& test) {
    if (std::ranges::any_of(config.run, test)) names.emplace_back(name);
  };
  add_if_any(mergers, &StageConfig::merges);
  add_if_any(encounters, [](const StageConfig& stage) { return stage.log_encounters.has_value(); });
  add_if_any(escapers, [](const StageConfig& stage) { return stage.remove.has_value(); });
  return names;
}

std::vector<std::string> RunFiles::table_names(const Config& config) {
  std::vector<std::string> names;
  for (const ObservableConfig& observable : config.observe) names.push_back(observable.name.value() + ".csv");
  std::ranges::copy(event_names(config), std::back_inserter(names));
  return names;
}

bool RunFiles::has_means(const Config& config, const std::string& table) {
  return table == log || std::ranges::any_of(config.observe, [&](const ObservableConfig& observable) {
           return observable.name.value() + ".csv" == table && observable.info().catalogue_columns == nullptr;
         });
}

std::string RunFiles::rows_of_copies(const std::string& table) {
  return std::filesystem::path(table).replace_extension(".copies.csv").string();
}

std::string RunFiles::copy_folder(int64_t copy) { return fmt::format("copy_{:04}", copy); }

}  // namespace mote
