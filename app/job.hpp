#pragma once

#include "app/commands.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/deck.hpp"

namespace mote {

/// Runs one deck in one folder. Returns false if it stopped early, at a checkpoint.
/// `job` describes its place in a sweep, for the summary. The window may be null.
bool run_job(const Deck& deck, const std::filesystem::path& out, const Document& job,
             const RunOptions& options, const StopRequests& stop, RunWindow* window);

}  // namespace mote
