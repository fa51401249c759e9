#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mote {

/// One self-contained HTML page about the folder of a run or a sweep. Throws InputError.
std::string report_on(const std::filesystem::path& folder, std::vector<std::string>& warnings);

/// Whether the file is such a page, as it was written. Those from version 0.1.0 have no checksum to tell by.
enum class ReportState { foreign_or_edited, unchecked, unchanged };
ReportState state_of_report(const std::filesystem::path& path);

}  // namespace mote
