#include "io/output/output_checks.hpp"

#include <fmt/format.h>

#include "io/formats/common/file_format.hpp"
#include "io/formats/state_writer.hpp"
#include "io/output/run_folder.hpp"
#include "sim/base/names.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/domain/division.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

const std::vector<int32_t>* snapshot_group(const SnapshotsConfig& contents, const System& system) {
  if (!contents.group) return nullptr;
  std::vector<std::string> names;
  for (const auto& [name, tags] : system.groups) {
    if (name == *contents.group) return &tags;
    names.push_back(name);
  }
  if (contents.group == "all") return nullptr;
  throw KeyError("output.snapshots.group", fmt::format("there is no group {}; {}", shown(*contents.group),
                                                       suggestion(*contents.group, names)));
}

void check_outputs_divisible(const Config& config) {
  if (config.forces.only_gravity()) return;
  constexpr const char* what = "a short-range system in a Gadget file";
  if (config.output.final_state && !writable_format(*config.output.final_state).can_be_divided)
    refuse_on_ranks("output.final", what);
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  if (contents && contents->format == SnapshotFormat::gadget)
    refuse_on_ranks("output.snapshots.format", what);
}

void check_outputs_fit(const Config& config, const System& system) {
  if (const std::optional<std::string>& name = config.output.final_state) {
    with_key("output.final", [&] { check_format_fits(writable_format(*name), system, config.units); });
  }
  const std::optional<SnapshotsConfig> contents = trajectory_of(config);
  if (!contents) return;
  snapshot_group(*contents, system);
  with_key("output.snapshots.format", [&] {
    check_format_fits(writable_format(RunFolder::trajectory_name(config)), system, config.units);
  });
}

}  // namespace mote
