// The leading rank runs each command as if it were alone, and orders the others to share its engine.
#pragma once

#include "app/commands.hpp"
#include "io/deck/deck.hpp"
#include "sim/engine.hpp"

namespace mote {

/// Throws InputError on the leader unless all ranks have the same arguments.
void check_same_arguments(Ranks& ranks, std::span<char* const> arguments);

enum class Task { run, forces };

/// Has any other ranks build the same engine. `saved` may be null.
void order_followers(Task task, const Deck& deck, const DeviceOptions& options, const ChosenDevice& chosen,
                     const Archive* saved = nullptr);
/// Ends them, and after an error this process too.
void dismiss_followers(Ranks& ranks, ExitStatus status);

/// All that a rank other than the leader does.
void follow(Ranks& ranks);

/// Every rank's part in `mote forces`.
Measurement evaluate_once(Engine& engine);

}  // namespace mote
