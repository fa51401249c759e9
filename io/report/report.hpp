#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mote {

/// One self-contained HTML page about the folder of a run or a sweep. Throws InputError.
std::string report_on(const std::filesystem::path& folder, std::vector<std::string>& warnings);

/// Whether the file is such a page, as it was written.
bool is_unchanged_report(const std::filesystem::path& path);

}  // namespace mote
