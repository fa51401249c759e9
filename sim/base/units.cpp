#include "sim/base/units.hpp"

#include <algorithm>
#include <array>

#include "sim/base/names.hpp"
#include "sim/base/unit_names.hpp"

namespace mote {
namespace {

Units astronomical(Units names, double length, double time) {
  const double speed2 = (length / time) * (length / time);
  names.si = SiScales{length, si::solar_mass, time, si::solar_mass * speed2};
  names.gravitational_constant = si::gravitational_constant * si::solar_mass / (length * speed2);
  return names;
}

}  // namespace

const Units& units_of(UnitSystem system) {
  // The constants of metal and real are LAMMPS's, so that results agree with it to rounding.
  static const std::array<Units, 6> all = {
      Units{"sigma", "m", "tau", "epsilon", std::nullopt, true},
      Units{"angstrom", "g/mol", "ps", "eV", SiScales{1e-10, si::dalton, 1e-12, si::electron_volt, 1e5}, true,
            8.617343e-5, 1.0364269e-4, 1.6021765e6, std::nullopt, 14.399645},
      Units{"angstrom", "g/mol", "fs", "kcal/mol",
            SiScales{1e-10, si::dalton, 1e-15, si::kilocalorie / si::avogadro, 101325}, true, 0.0019872067,
            48.88821291 * 48.88821291, 68568.415, std::nullopt, 332.06371},
      Units{.gravitational_constant = 1},
      astronomical({"au", "Msun", "yr", "Msun au^2/yr^2"}, si::astronomical_unit, si::year),
      astronomical({"kpc", "Msun", "kpc/(km/s)", "Msun (km/s)^2"}, 1e3 * si::parsec, si::parsec),
  };
  return all.at(static_cast<std::size_t>(system));
}

const std::vector<std::string>& unit_system_names() {
  static const std::vector<std::string> names = {"lj", "metal", "real", "nbody", "solar", "galactic"};
  return names;
}

std::string name_of(UnitSystem units) { return unit_system_names().at(static_cast<size_t>(units)); }

std::optional<UnitSystem> unit_system_named(std::string_view name) {
  const std::vector<std::string>& names = unit_system_names();
  const auto found = std::find(names.begin(), names.end(), lowercase(name));
  return found == names.end() ? std::nullopt : std::optional(static_cast<UnitSystem>(found - names.begin()));
}

}  // namespace mote
