// Writes one state, in the format that the file's name asks for.
#pragma once

#include "io/formats/common/file_format.hpp"

namespace mote {

/// Throws InputError for a system that the format cannot hold.
void check_format_fits(const FileFormat& format, const System& system, std::optional<UnitSystem> units);
/// A failure leaves no part of the file.
void write_binary_file(const FileFormat& format, const std::filesystem::path& path, const RunDescription& run,
                       const SnapshotsConfig& contents, const State& first, const NextState& next);

void write_state(const std::filesystem::path& path, const RunDescription& run, const State& state);

}  // namespace mote
