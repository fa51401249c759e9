#include "io/formats/state_writer.hpp"
#include "io/formats/text_trajectory.hpp"

namespace mote {

void check_format_fits(const FileFormat& format, const System& system, std::optional<UnitSystem> units) {
  if (format.check_fits != nullptr) format.check_fits(system, units);
}

void write_binary_file(const FileFormat& format, const std::filesystem::path& path, const RunDescription& run,
                       const SnapshotsConfig& contents, const State& first, const NextState& next) {
  if (format.open_appender == nullptr) return format.write_binary(path, run, contents, first, next);
  replace_file(path, [&](const std::filesystem::path& partial) {
    const auto appender = format.open_appender(
        partial, {run.system.total(), run.system.has_box, contents.has(SnapshotField::velocity), false});
    for (const State* state = &first; state != nullptr; state = next())
      appender->append(MolecularFrame::of(run.system, *state, run.units));
  });
}

void write_state(const std::filesystem::path& path, const RunDescription& run, const State& state) {
  const FileFormat& format = writable_format(path);
  if (!format.is_text()) return write_binary_file(format, path, run, {}, state, [] { return nullptr; });
  write_text_file(path, [&](OutputFile& file) {
    if (format.text_frames) return write_text_state(file, format, run.system, state, run.units, {});
    format.write_text(file, run.system, state, {run.units});
  });
}

}  // namespace mote
