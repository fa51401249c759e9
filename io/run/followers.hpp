// The leading rank runs each command as if it were alone, and orders the others to share its engine.
#pragma once

#include "io/deck/deck.hpp"
#include "io/job/device_choice.hpp"
#include "io/job/messages.hpp"
#include "io/job/set_up.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

/// Throws InputError on the leader unless all ranks have the same arguments.
void check_same_arguments(Communicator& ranks, std::span<char* const> arguments);

enum class SetUpFor { check, forces, run };

/// Sets up a deck, here and on any other ranks. Throws InputError. `check`, `forces` and `run` all start
/// here, so they give the same warnings.
Setup set_up_with_followers(const Deck& deck, const DeviceOptions& options, SetUpFor purpose);

enum class Task { run, forces };

/// Has the followers build the same engine as the leader, and restore it from `saved` if that is given.
void order_followers(Task task, const ChosenDevice& chosen, const Archive* saved = nullptr);
/// Ends the followers, and after an error this process too.
void dismiss_followers(Communicator& ranks, ExitStatus status);

/// Carries out the leader's orders until there are no more. Every other rank does only this.
void follow(Communicator& ranks);

struct Evaluation {
  Measurement totals;
  std::vector<std::string> warnings;
};

/// Every rank calls this for `mote forces`. The leader may pass `write`, which gets forces in place of
/// accelerations, and the energies.
Evaluation evaluate_once(Engine& engine, const std::function<void(const State&)>& write = {});

}  // namespace mote
