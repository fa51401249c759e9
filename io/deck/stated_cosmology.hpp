#pragma once

#include <filesystem>

#include "sim/text/document.hpp"

namespace mote {

/// Adds to a deck under gravity the keys of `cosmology` that it lacks, and that the header of its first
/// cosmological file has. Whatever is wrong with the deck or the file is left for their readers to find.
Document with_stated_cosmology(Document deck, const std::filesystem::path& folder);

}  // namespace mote
