#include "io/folder/run_files.hpp"

#include <fmt/format.h>

#include <array>

#include "io/folder/snapshot_series.hpp"
#include "sim/base/names.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {
namespace {

constexpr std::array fixed_names = {
    RunFiles::summary,      RunFiles::previous_checkpoint, RunFiles::checkpoint, RunFiles::damaged_checkpoint,
    RunFiles::log,          RunFiles::trajectory,          RunFiles::topology,   RunFiles::report,
    RunFiles::resolved_deck};

}  // namespace

const char* RunFiles::trajectory_name(const Config& config) {
  const std::optional<SnapshotFormat> format = trajectory_of(config).value_or(SnapshotsConfig{}).format;
  if (format == SnapshotFormat::extxyz) return xyz_trajectory;
  return format == SnapshotFormat::lammps_dump ? dump_trajectory : trajectory;
}

bool RunFiles::is_reserved(const std::string& name) {
  for (const char* own : {xyz_trajectory, dump_trajectory, mergers, outcomes, exchanges}) {
    if (same_name(name, own)) return true;
  }
  if (SnapshotSeries::index_of(lowercase(name)) || lowercase(name).ends_with(".copies.csv")) return true;
  return std::any_of(fixed_names.begin(), fixed_names.end(),
                     [&](const char* own) { return same_name(own, name); });
}

std::vector<std::string> RunFiles::table_names(const Config& config) {
  std::vector<std::string> names;
  for (const ObservableConfig& observable : config.observe) names.push_back(observable.name.value() + ".csv");
  if (config.merges()) names.emplace_back(mergers);
  return names;
}

std::string RunFiles::rows_of_copies(const std::string& table) {
  return fs::path(table).replace_extension(".copies.csv").string();
}

std::string RunFiles::copy_folder(int64_t copy) { return fmt::format("copy_{:04}", copy); }

}  // namespace mote
