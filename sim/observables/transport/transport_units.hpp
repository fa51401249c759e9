// Users quote transport coefficients in SI, whatever the deck's units. Reduced units stay as they are.
#pragma once

#include "sim/base/units.hpp"

namespace mote {

/// Converts to W/(m K).
inline double conductivity_unit(const Units& units) {
  return units.si ? units.si->energy / (units.si->time * units.si->length) : 1;
}

/// Converts an energy density times a time to mPa s.
inline double viscosity_unit(const Units& units) {
  const double length = units.si ? units.si->length : 1;
  return units.si ? 1000 * units.si->energy / (length * length * length) * units.si->time : 1;
}

}  // namespace mote
