#include "sim/text/quantity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace dim = dimensions;

struct Unit {
  std::string_view name;
  double si;
  Dimension dimension;
};

const std::vector<Unit>& known_units() {
  static const std::vector<Unit> units = {
      {"pm", 1e-12, dim::length},
      {"A", 1e-10, dim::length},
      {"Å", 1e-10, dim::length},
      {"angstrom", 1e-10, dim::length},
      {"nm", 1e-9, dim::length},
      {"um", 1e-6, dim::length},
      {"mm", 1e-3, dim::length},
      {"cm", 1e-2, dim::length},
      {"m", 1, dim::length},
      {"km", 1e3, dim::length},
      {"au", si::astronomical_unit, dim::length},
      {"pc", si::parsec, dim::length},
      {"kpc", 1e3 * si::parsec, dim::length},
      {"Mpc", 1e6 * si::parsec, dim::length},
      {"amu", si::dalton, dim::mass},
      {"Da", si::dalton, dim::mass},
      {"g", 1e-3, dim::mass},
      {"kg", 1, dim::mass},
      {"Mearth", 3.986004e14 / si::gravitational_constant, dim::mass},
      {"Mjup", 1.2668653e17 / si::gravitational_constant, dim::mass},
      {"Msun", si::solar_mass, dim::mass},
      {"fs", 1e-15, dim::time},
      {"ps", 1e-12, dim::time},
      {"ns", 1e-9, dim::time},
      {"us", 1e-6, dim::time},
      {"ms", 1e-3, dim::time},
      {"s", 1, dim::time},
      {"min", 60, dim::time},
      {"h", 3600, dim::time},
      {"day", 86400, dim::time},
      {"yr", si::year, dim::time},
      {"kyr", 1e3 * si::year, dim::time},
      {"Myr", 1e6 * si::year, dim::time},
      {"Gyr", 1e9 * si::year, dim::time},
      {"meV", 1e-3 * si::electron_volt, dim::energy},
      {"eV", si::electron_volt, dim::energy},
      {"keV", 1e3 * si::electron_volt, dim::energy},
      {"MeV", 1e6 * si::electron_volt, dim::energy},
      {"erg", 1e-7, dim::energy},
      {"J", 1, dim::energy},
      {"kJ", 1e3, dim::energy},
      {"kcal", si::kilocalorie, dim::energy},
      {"pN", 1e-12, dim::force},
      {"nN", 1e-9, dim::force},
      {"N", 1, dim::force},
      {"Pa", 1, dim::pressure},
      {"kPa", 1e3, dim::pressure},
      {"MPa", 1e6, dim::pressure},
      {"GPa", 1e9, dim::pressure},
      {"bar", 1e5, dim::pressure},
      {"atm", 101325, dim::pressure},
      {"K", 1, dim::temperature},
      {"mol", si::avogadro, {}},
      {"rad", 1, {}},
  };
  return units;
}

std::vector<std::string> known_unit_names() {
  std::vector<std::string> result;
  for (const Unit& unit : known_units()) result.emplace_back(unit.name);
  return result;
}

const Unit& find_unit(std::string_view name) {
  // Case tells milli from mega, so a name that starts with m must be exact.
  const bool exact = name.starts_with('m') || name.starts_with('M');
  for (const Unit& unit : known_units()) {
    if (exact ? unit.name == name : same_name(unit.name, name)) return unit;
  }
  throw InputError(fmt::format("unknown unit {}; {}", shown(name), suggestion(name, known_unit_names())));
}

/// Multiplies by one factor such as "cm^3", raised to `sign`.
void apply_factor(std::string_view factor, int sign, double& value, Dimension& dimension) {
  constexpr int max_power = 9;
  const size_t name_end = std::min(factor.find_first_of("^-0123456789"), factor.size());
  std::string_view exponent = factor.substr(name_end);
  if (exponent.starts_with('^')) exponent.remove_prefix(1);
  const auto written = name_end == factor.size() ? 1 : parse_integer(exponent);
  if (!written || name_end == 0 || *written > max_power || *written < -max_power) {
    throw InputError(fmt::format("cannot read {} as a unit", shown(factor)));
  }
  const Unit& unit = find_unit(factor.substr(0, name_end));
  const int power = sign * static_cast<int>(*written);
  value *= std::pow(unit.si, power);
  dimension = {dimension.length + power * unit.dimension.length, dimension.mass + power * unit.dimension.mass,
               dimension.time + power * unit.dimension.time,
               dimension.temperature + power * unit.dimension.temperature};
}

/// Unit conversion is inexact in binary: without this, 2 fs in picoseconds would not equal 0.002.
double tidied(double value) {
  const double rounded = parse_real(fmt::format("{:.13e}", value)).value_or(value);
  return std::abs(rounded - value) <= 1e-15 * std::abs(value) ? rounded : value;
}

}  // namespace

std::string dimension_name(Dimension dimension) {
  static const std::vector<std::pair<Dimension, std::string>> named = {
      {{}, "pure number"},
      {dim::length, "length"},
      {dim::mass, "mass"},
      {dim::time, "time"},
      {dim::velocity, "velocity"},
      {dim::temperature, "temperature"},
      {dim::energy, "energy"},
      {dim::force, "force"},
      {dim::stiffness, "energy per area"},
      {dim::pressure, "pressure"},
      {dim::rate, "rate"},
      {dim::number_density, "number density"},
      {dim::mass_density, "mass density"}};
  for (const auto& [known, name] : named) {
    if (known == dimension) return name;
  }
  std::vector<std::string> factors;
  for (const auto& [name, power] :
       {std::pair("length", dimension.length), std::pair("mass", dimension.mass),
        std::pair("time", dimension.time), std::pair("temperature", dimension.temperature)}) {
    if (power != 0) factors.push_back(fmt::format("{}^{}", name, power));
  }
  return fmt::format("{}", fmt::join(factors, " "));
}

double Quantity::in(const Units& units, Dimension wanted) const {
  if (!dimension) return value;
  if (*dimension != wanted) {
    throw InputError(fmt::format("the unit is one of {}, but this key takes {}", dimension_name(*dimension),
                                 dimension_name(wanted)));
  }
  if (!units.si) throw InputError("reduced units (lj, nbody) have no physical scale, so write a bare number");
  const SiScales& si = *units.si;
  // In metal and real units an energy is not a mass times a speed squared, and forces are made of energies.
  double scale = wanted.mass == 1 && wanted.time < 0
                     ? si.energy * std::pow(si.length, wanted.length - 2) * std::pow(si.time, wanted.time + 2)
                     : std::pow(si.length, wanted.length) * std::pow(si.mass, wanted.mass) *
                           std::pow(si.time, wanted.time);
  if (wanted == dim::pressure) scale = si.pressure.value_or(scale);
  if (!std::isfinite(value / scale)) throw InputError("the value is too large");
  return tidied(value / scale);
}

Quantity parse_quantity(std::string_view text) {
  text = trim(text);
  if (const std::optional<double> bare = parse_real(text)) return {*bare};
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  std::string_view rest = trim(text.substr(end - text.data()));
  if (status != std::errc() || !std::isfinite(value) ||
      rest.find_first_of(",._;") != std::string_view::npos) {
    const bool comma = text.find(',') != std::string_view::npos;
    throw InputError(fmt::format("expected a finite number, not {}{}", shown(text),
                                 text.find(';') != std::string_view::npos ? "; YAML does not use semicolons"
                                 : comma                                  ? "; write decimals with a point"
                                                                          : ""));
  }
  constexpr int max_factors = 16;
  Dimension dimension;
  for (int factors = 0; !rest.empty(); ++factors) {
    const int sign = rest.starts_with('/') ? -1 : 1;
    if (rest.starts_with('/') || rest.starts_with('*')) rest = trim(rest.substr(1));
    const size_t factor_end = std::min(rest.find_first_of("/* \t"), rest.size());
    if (factor_end == 0 || factors == max_factors) {
      throw InputError(fmt::format("cannot read the unit of {}", shown(text)));
    }
    apply_factor(rest.substr(0, factor_end), sign, value, dimension);
    rest = trim(rest.substr(factor_end));
  }
  return {value, dimension};
}

double parse_wall_time(std::string_view text) {
  text = trim(text);
  const auto refuse = [&] {
    return InputError(fmt::format(
        "expected a duration such as 4h, 10 min, 30 s, MM:SS, HH:MM:SS or D-HH:MM, not {}", shown(text)));
  };
  double seconds = 0;
  const bool has_days =
      text.find('-') < text.size() && text.find('-') == text.find_first_not_of("0123456789.");
  if (!has_days && text.find(':') == std::string_view::npos) {
    const Quantity quantity = parse_quantity(text);
    if (quantity.dimension != dim::time) throw refuse();
    seconds = quantity.value;
  } else {
    // Slurm counts the fields down from the days if there are any, and otherwise up from the seconds.
    constexpr std::array units = {86400, 3600, 60, 1};
    const int64_t colons = std::count(text.begin(), text.end(), ':');
    if (colons > 2) throw refuse();
    const int64_t first = has_days ? 0 : 3 - colons;
    std::string_view rest = text;
    for (int64_t field = first; field <= (has_days ? 1 + colons : 3); ++field) {
      const size_t end = std::min(rest.find(field == 0 ? '-' : ':'), rest.size());
      const std::optional<double> number = parse_real(rest.substr(0, end));
      if (!number || *number < 0) throw refuse();
      seconds += *number * units.at(field);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  if (!(seconds > 0 && std::isfinite(seconds))) throw refuse();
  return seconds;
}

std::string unit_names() { return fmt::format("{}", fmt::join(known_unit_names(), ", ")); }

}  // namespace mote
