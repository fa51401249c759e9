#pragma once

#include <optional>
#include <string_view>

namespace mote {

enum class UnitSystem { lj, metal, real, nbody, solar, galactic };

namespace si {
constexpr double avogadro = 6.02214076e23;
constexpr double dalton = 1e-3 / avogadro;  ///< One gram per mole, as LAMMPS has it.
constexpr double electron_volt = 1.602176634e-19;
constexpr double kilocalorie = 4184;
constexpr double light_speed = 299792458;
constexpr double year = 365.25 * 86400;
constexpr double astronomical_unit = 149597870700;
constexpr double parsec = 3.0856775814913673e16;
constexpr double gravitational_constant = 6.67430e-11;
constexpr double solar_mass = 1.32712440018e20 / gravitational_constant;
}  // namespace si

/// A unit system's units in SI.
struct SiScales {
  double length, mass, time, energy;
  std::optional<double> pressure;  ///< Where it is no energy density.
};

struct Units {
  std::string_view length_name, mass_name, time_name, energy_name;
  std::optional<SiScales> si;  ///< Reduced units have none.
  bool thermal = false;        ///< Whether temperature and pressure mean anything.
  double boltzmann = 1;
  double mv2_to_energy = 1;
  double energy_density_to_pressure = 1;
  std::optional<double> gravitational_constant;
  double coulomb_constant = 1;
};

const Units& units_of(UnitSystem system);

/// Whether lengths are in angstroms, masses in g/mol and charges in e, so that elements mean something.
constexpr bool is_atomic(UnitSystem units) { return units == UnitSystem::metal || units == UnitSystem::real; }

}  // namespace mote
