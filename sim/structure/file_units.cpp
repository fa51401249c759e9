#include "sim/structure/file_units.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/base/unit_names.hpp"

namespace mote {
namespace {

using UnitMember = std::optional<double> UnitSizes::*;

constexpr std::array<std::pair<UnitMember, const char*>, 3> unit_members = {
    {{&UnitSizes::length, "length"}, {&UnitSizes::velocity, "velocity"}, {&UnitSizes::mass, "mass"}}};

UnitSizes sizes_given(const FileUnitsConfig& given) {
  if (given.system) return sizes_of(*given.system);
  const auto size = [](const std::optional<WrittenUnit>& unit) {
    return unit ? std::optional(unit->si) : std::nullopt;
  };
  return {size(given.length), size(given.velocity), size(given.mass)};
}

void scale_numbers(Structure& file, const UnitSizes& factors) {
  if (const double factor = factors.length.value_or(1); factor != 1) {
    for (Vec3d& position : file.position) position = position * factor;
    for (double& radius : file.radius) radius *= factor;
    if (file.box) {
      file.box->origin = file.box->origin * factor;
      file.box->stretch({factor, factor, factor});
    }
  }
  if (std::optional<double>& constant = file.note.gravitational_constant)
    *constant *= factors.length.value_or(1) * square(factors.velocity.value_or(1)) / factors.mass.value_or(1);
  for (Vec3d& velocity : file.velocity) velocity = velocity * factors.velocity.value_or(1);
  for (double& mass : file.mass) mass *= factors.mass.value_or(1);
  for (TypeLabel& label : file.labels) {
    if (label.mass) *label.mass *= factors.mass.value_or(1);
  }
}

[[noreturn]] void refuse_other_units(const Structure& file, UnitSystem deck) {
  throw InputError(fmt::format(
      "the file is in other units ({}) than this deck's ({}), and reduced units have no scale to convert by. "
      "Change the deck's units, or to take the numbers as they are, give this part units: {}",
      file.units && file.units != deck ? name_of(*file.units) : "physical ones", name_of(deck),
      name_of(deck)));
}

[[noreturn]] void refuse_coefficients(std::optional<UnitSystem> system, const Config& config) {
  throw InputError(fmt::format(
      "the file is in other units{} than this deck's ({}), and its coefficients cannot be converted. Change "
      "the deck's units, or give the coefficients there and this part ignore: coefficients",
      system && system != config.units ? fmt::format(" ({})", name_of(*system)) : "", name_of(config.units)));
}

void check_gravitational_constant(const Structure& file, const Config& config) {
  const std::optional<double> own = file.note.gravitational_constant;
  if (!own || is_same_unit(*own, config.gravitational_constant().value_or(*own))) return;
  throw InputError(fmt::format(
      "for the file's numbers, G is {:.6g}. Give that as forces.gravity.G, or to keep the deck's G, give "
      "this part units: {}",
      *own, name_of(config.units)));
}

}  // namespace

UnitSizes sizes_of(UnitSystem units) {
  const std::optional<SiScales>& scales = units_of(units).si;
  return scales ? UnitSizes{scales->length, scales->length / scales->time, scales->mass} : UnitSizes{};
}

bool has_coefficients(const Structure& file) {
  return !file.pair_coefficients.rows.empty() ||
         std::ranges::any_of(file.topology.kinds(), [](const BondedList* interactions) {
           return !interactions->coefficients.rows.empty();
         });
}

bool is_same_unit(double a, double b) { return std::abs(a / b - 1) < 1e-3; }

UnitSystem usual_system_for(const UnitSizes& sizes) {
  if (!sizes.length) return sizes.mass.value_or(0) > 1 ? UnitSystem::solar : UnitSystem::metal;
  return *sizes.length <= 1     ? UnitSystem::metal
         : *sizes.length < 1e15 ? UnitSystem::solar
                                : UnitSystem::galactic;
}

void convert_units(Structure& file, const UnitSizes& from, UnitSystem to) {
  if (!units_of(to).si) return;
  UnitSizes factors;
  for (const auto& [member, name] : unit_members) {
    if (from.*member) factors.*member = (from.*member).value() / (sizes_of(to).*member).value();
  }
  scale_numbers(file, factors);
  file.units = to;
}

static void check_units_are_reduced(const Structure& file, const std::optional<FileUnitsConfig>& given,
                                    const Config& config) {
  if (given && sizes_given(*given) != UnitSizes{})
    throw InputError(
        "the deck's reduced units have no scale to convert to, so this part's cannot be physical");
  if (given) return;
  if (file.file_units.stated != UnitSizes{} || (file.units && units_of(*file.units).si))
    refuse_other_units(file, config.units);
  check_gravitational_constant(file, config);
}

void resolve_units(Structure& file, const std::optional<FileUnitsConfig>& given, const Config& config) {
  const UnitSizes deck = sizes_of(config.units);
  const UnitSizes wanted = given ? sizes_given(*given) : UnitSizes{};
  if (given && wanted == UnitSizes{} && deck.length) {
    throw InputError("reduced units have no scale to convert by, so this part's units must be physical too");
  }
  if (!deck.length) return check_units_are_reduced(file, given, config);
  if (file.units && !units_of(*file.units).si) {
    if (!given) refuse_other_units(file, config.units);
    file.units.reset();
  }

  FileUnits own = file.file_units;
  if (file.units && own.stated == UnitSizes{} && own.assumed == UnitSizes{})
    own.stated = sizes_of(*file.units);
  const bool confirms = given && given->system && given->system == own.assumed_system;
  UnitSizes factors;
  bool differs = false;
  for (const auto& [member, name] : unit_members) {
    const double present = (sizes_of(file.units.value_or(config.units)).*member).value();
    const double taken = (own.stated.*member).value_or((own.assumed.*member).value_or(present));
    const double right = confirms ? taken : (wanted.*member).value_or(taken);
    if (own.stated.*member && !is_same_unit(right, taken)) {
      throw InputError(
          fmt::format("the file states a unit of {} that is {:.6g} times the one in this part's units; "
                      "leave those out, or correct the file",
                      name, taken / right));
    }
    factors.*member = (own.stated.*member ? 1 : right / taken) * (present / (deck.*member).value());
    differs |= !is_same_unit(right, (deck.*member).value());
  }
  if (differs && has_coefficients(file)) refuse_coefficients(given ? given->system : file.units, config);
  scale_numbers(file, factors);
  file.units = config.units;
  if (!given) check_gravitational_constant(file, config);
}

}  // namespace mote
