#pragma once

#include "io/deck/deck.hpp"
#include "io/job/device_choice.hpp"
#include "sim/builders/assemble.hpp"

namespace mote {

struct Findings {
  std::vector<std::string> terms;  ///< A line about each force term.
  std::vector<std::string> warnings;
};

/// A deck's system, checked against its forces.
struct Setup : Findings {
  System system;
};

/// Throws KeyError.
Findings check_against_system(const Deck& deck, const System& system);
/// Builds or reads the system, and checks the whole deck against it. A builder that needs a device takes the
/// one that these options choose, or else the CPU. Throws InputError.
Setup set_up(const Deck& deck, StartFor start = StartFor::run,
             const std::optional<DeviceOptions>& device = std::nullopt);
/// Every rank calls this, and gets its part of a short-range system. Throws KeyError.
Setup set_up_among(const Deck& deck, Communicator* ranks, StartFor start,
                   const DeviceMaker& make_device = {});

}  // namespace mote
