#pragma once

#include "io/deck/deck.hpp"
#include "sim/builders/assemble.hpp"

namespace mote {

/// A deck's system, checked against its forces with no device.
struct Setup {
  System system;
  std::vector<std::string> terms;  ///< A line about each force term.
  std::vector<std::string> warnings;
};

/// Builds or reads the system, and checks the whole deck against it. Throws InputError.
Setup set_up(const Deck& deck, StartFor start = StartFor::run);
/// Every rank calls this, and gets its part of a short-range system. Throws KeyError.
Setup set_up_among(const Deck& deck, Communicator* ranks, StartFor start);

}  // namespace mote
