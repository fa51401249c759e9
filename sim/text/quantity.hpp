// Numbers that carry their own unit, such as "2 fs" or "1 g/cm^3".
#pragma once

#include <string>
#include <string_view>

#include "sim/base/units.hpp"

namespace mote {

/// Powers of length, mass, time and temperature.
struct Dimension {
  int length = 0, mass = 0, time = 0, temperature = 0;

  bool operator==(const Dimension&) const = default;
};

namespace dimensions {
constexpr Dimension length{1, 0, 0};
constexpr Dimension mass{0, 1, 0};
constexpr Dimension time{0, 0, 1};
constexpr Dimension temperature{0, 0, 0, 1};
constexpr Dimension velocity{1, 0, -1};
constexpr Dimension energy{2, 1, -2};
constexpr Dimension force{1, 1, -2};
constexpr Dimension stiffness{0, 1, -2};
constexpr Dimension pressure{-1, 1, -2};
constexpr Dimension rate{0, 0, -1};
constexpr Dimension number_density{-3, 0, 0};
constexpr Dimension mass_density{-3, 1, 0};
constexpr Dimension gravitational_constant{3, -1, -2};
}  // namespace dimensions

constexpr Dimension dimension_of(int energy, int length, int time = 0) {
  return {2 * energy + length, energy, time - 2 * energy};
}

std::string dimension_name(Dimension dimension);

struct Quantity {
  double value = 0;  ///< In SI if it has a unit, and as written if not.
  std::optional<Dimension> dimension;

  /// The value in the deck's units. Throws InputError if the dimension is wrong or the units are reduced.
  double in(const Units& units, Dimension wanted) const;
};

/// Throws InputError.
Quantity parse_quantity(std::string_view text);

/// Seconds, from "4h" or "10 min", or from Slurm's MM:SS, HH:MM:SS or D-HH[:MM[:SS]]. Throws InputError.
double parse_wall_time(std::string_view text);

/// Every unit that a quantity may name.
std::string unit_names();

}  // namespace mote
