#include "sim/config/potential_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::string_view energy_unit_name(UnitSystem units) {
  return units == UnitSystem::metal ? "eV" : units == UnitSystem::real ? "kcal/mol" : "reduced units";
}

/// Picks the units of a file that states none. LAMMPS assumes the script's, which is safe unless something
/// suggests others.
UnitSystem unstated_units(const PotentialUnits& file) {
  const bool is_mentioned = file.mentioned == std::vector{std::string(energy_unit_name(file.deck))};
  std::string doubt;
  if (is_atomic(file.deck) && !is_mentioned && !file.mentioned.empty()) {
    doubt = fmt::format("its comments speak of {}", fmt::join(file.mentioned, " and "));
  } else if (!is_mentioned && file.usual.value_or(file.deck) != file.deck) {
    doubt = fmt::format("such files are usually in {}", energy_unit_name(*file.usual));
  } else {
    return file.deck;
  }
  throw InputError(fmt::format("{} has no UNITS tag; the deck is in {}, but {}. Give this term {}", file.name,
                               energy_unit_name(file.deck), doubt,
                               is_atomic(file.deck)
                                   ? "units: metal if the file is in eV, or units: real if it is in kcal/mol"
                                   : "units: lj to take its numbers as they are"));
}

}  // namespace

double PotentialUnits::energy_unit(std::optional<UnitSystem> given) const {
  constexpr double kcal_per_ev = 23.060549;  // LAMMPS's
  if (given && stated && given != stated) {
    throw InputError(fmt::format("{} is in {}, but this term's units say {}", name, energy_unit_name(*stated),
                                 energy_unit_name(*given)));
  }
  const UnitSystem own = given ? *given : stated ? *stated : unstated_units(*this);
  if (own == deck) return 1;
  if (own == UnitSystem::metal && deck == UnitSystem::real) return kcal_per_ev;
  if (own == UnitSystem::real && deck == UnitSystem::metal) return 1 / kcal_per_ev;
  throw InputError(
      fmt::format("{} is in {}, which the deck's units cannot express", name, energy_unit_name(own)));
}

}  // namespace mote
