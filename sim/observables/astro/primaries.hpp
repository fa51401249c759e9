// What each body's orbital elements are taken about.
#pragma once

#include "sim/base/orbital_elements.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// An orbit that the deck gives by its elements. It is about the centre of mass of a range of ids.
struct DeckOrbit {
  int64_t id = 0;
  int64_t first_primary = 0, last_primary = 0;
};

/// Lists the orbits in the order of their ids. The system must be as it was built.
std::vector<DeckOrbit> deck_orbits(const Config& config, const System& system);

struct RelativeOrbit {
  RelativeState state;
  double mass = 0;  ///< Of the body and its primary.
};

/// Returns each body's orbit by tag, or nothing if it has no primary. The body with the id `around` is the
/// primary of all. Otherwise a body's primary is the one that the deck gave it, or the planet whose moon it
/// is, or else the heaviest body together with the companions that are nearer to it and have over 1% of its
/// mass.
std::vector<std::optional<RelativeOrbit>> relative_orbits(const System& bodies,
                                                          std::span<const DeckOrbit> given,
                                                          std::optional<int64_t> around, double constant);

}  // namespace mote
