#pragma once

#include <cmath>

#include "sim/base/units.hpp"

namespace mote {

/// What one stored unit is worth in cgs.
struct GadgetUnits {
  double length = 0, mass = 0, velocity = 0;

  double time() const { return length / velocity; }
};

/// A stored unit of mass in the deck's units. Galactic files use Gadget's 1e10 Msun, which yt assumes.
constexpr double gadget_mass_unit(UnitSystem system) { return system == UnitSystem::galactic ? 1e10 : 1; }

/// The units of the files that Mote writes. The galactic ones are Gadget's defaults. Readers insist on
/// physical units, so reduced ones are labelled as kpc, 1e10 Msun and the speed that gives G the run's value.
inline GadgetUnits gadget_units_of(UnitSystem system, double reduced_gravitational_constant = 1) {
  if (const std::optional<SiScales>& scales = units_of(system).si) {
    return {100 * scales->length, 1000 * scales->mass * gadget_mass_unit(system),
            100 * (scales->length / scales->time)};
  }
  GadgetUnits units = gadget_units_of(UnitSystem::galactic);
  units.velocity = std::sqrt(1000 * si::gravitational_constant * units.mass / units.length /
                             reduced_gravitational_constant);
  return units;
}

}  // namespace mote
