// From the numbers in a Gadget file to named bodies in a deck's units.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/formats/gadget/gadget_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/structure/file_units.hpp"

namespace mote {
namespace {

/// What the stored numbers are multiplied by.
struct GadgetFactors {
  double length = 1, mass = 1, velocity = 1;
  double scale_factor = 1;  ///< By which the lengths fall short of physical ones.
};

void check_gadget_lengths(const StoredBodies& bodies) {
  for (const size_t length : {bodies.velocity.size(), bodies.radius.size(), bodies.exact_mass.size(),
                              bodies.energy.size(), bodies.acceleration.size()}) {
    if (length != 0 && length != bodies.size()) {
      throw InputError("some of its bodies lack velocities, or another field, that the rest have");
    }
  }
}

void check_gadget_ids(std::vector<int64_t> ids) {
  std::ranges::sort(ids);
  if (ids.front() < 0) throw InputError("an id is negative, or is 2^63 or more");
  const auto twin = std::ranges::adjacent_find(ids);
  if (twin != ids.end()) throw InputError(fmt::format("the id {} is used twice", *twin));
}

void check_gadget_values(const Structure& bodies) {
  const auto check = [&](const auto& values, const char* problem, const auto& is_good) {
    const auto bad = std::ranges::find_if_not(values, is_good);
    if (bad == values.end()) return;
    throw InputError(fmt::format("body {} has {}", bodies.id[bad - values.begin()], problem));
  };
  const auto is_finite = [](Vec3d v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  const auto is_size = [](double value) { return std::isfinite(value) && value >= 0; };
  check(bodies.position, "a position that is not finite", is_finite);
  check(bodies.velocity, "a velocity that is not finite", is_finite);
  check(bodies.mass, "a mass that is negative or not finite", is_size);
  check(bodies.radius, "a radius that is negative or not finite", is_size);
  check(bodies.force, "an acceleration that is not finite", is_finite);
  for (const auto& field : bodies.other_fields) {
    if (field.first != "energy") continue;
    check(field.second, "an energy that is not finite", [](double value) { return std::isfinite(value); });
  }
}

/// Only the PartTypes that have bodies become types.
void name_gadget_types(Structure& bodies, const GadgetHeader& header, const std::string& name) {
  std::vector<int64_t> counts(header.counts.size());
  for (const int32_t type : bodies.label) ++counts[type];
  std::vector<int32_t> label_of(counts.size());
  for (size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] == 0) continue;
    label_of[type] = static_cast<int32_t>(bodies.labels.size());
    bodies.labels.push_back({.name = name_of_part_type(type)});
  }
  for (int32_t& label : bodies.label) label = label_of[label];
  if (counts.front() == 0) return;
  bodies.warnings.push_back(fmt::format(
      "{}: its {} gas particles are read as collisionless bodies, since Mote has no hydrodynamics", name,
      counts.front()));
}

bool is_comoving_gadget(const GadgetHeader& header) {
  // A file with no flag is comoving if it has a redshift, or else Omega0 and a scale factor of one.
  constexpr double rounding = 1e-6;
  return header.comoving.value_or(std::abs(header.redshift) > rounding ||
                                  (header.omega_matter > 0 && std::abs(header.time - 1) < rounding));
}

/// Makers of initial conditions may give only the scale factor, but a plain run may have an unused Omega0.
bool may_be_cosmological_start(const GadgetHeader& header) {
  return !header.comoving && !is_comoving_gadget(header) && header.omega_matter > 0 && header.time > 0 &&
         header.time < 1;
}

/// A file may leave it open whether its lengths and masses are to be divided by h.
bool has_unclear_hubble_factor(const GadgetHeader& header) {
  return !is_comoving_gadget(header) && header.hubble > 0 && header.hubble != 1 && !header.length_powers.h;
}

/// Makers of initial conditions often leave the redshift at zero, since Gadget takes Time for the scale
/// factor.
bool goes_by_time(const GadgetHeader& header) {
  return !header.is_swift && header.redshift == 0 && header.time > 0 && header.time != 1;
}

double redshift_of(const GadgetHeader& header) {
  return goes_by_time(header) ? 1 / header.time - 1 : header.redshift;
}

/// Gives the bodies their periodic box and their cosmology, or takes any away.
void settle_comoving(Structure& bodies, const GadgetHeader& header, CosmicLengths lengths,
                     const std::string& name) {
  bodies.note.is_comoving = lengths == CosmicLengths::comoving;
  if (bodies.note.is_comoving) {
    if (!header.is_swift && header.time > 0 && header.time < 1 &&
        std::abs(header.time * (1 + redshift_of(header)) - 1) > 1e-3)
      throw InputError(fmt::format("its Time of {:g} is not the scale factor at its Redshift of {:g}",
                                   header.time, header.redshift));
    bodies.cosmology = cosmology_in(header).value().cosmology;
    bodies.states_h = header.hubble > 0;
    bodies.states_dark_energy = header.w0.has_value();
    if (!bodies.box && std::isnormal(header.box_size.x) && header.box_size.x > 0)
      bodies.box = {.size = header.box_size};
    return;
  }
  bodies.box.reset();
  bodies.deck.clear();
  bodies.add_doubt(
      {Doubt::Answer::nothing,
       fmt::format(
           "{} is cosmological, at redshift {:g}{}, so it runs only as a comoving box under gravity. To "
           "follow a bound object in it, use mote convert, which gives physical lengths, masses and peculiar "
           "velocities, with no Hubble flow; in reduced units it takes the comoving numbers as they are",
           name, redshift_of(header),
           goes_by_time(header) ? " by its Time, though its Redshift is 0 or missing" : "")});
}

GadgetFactors gadget_cosmology_factors(const GadgetHeader& header, bool is_reduced, CosmicLengths lengths) {
  const bool is_comoving = is_comoving_gadget(header);
  const bool keeps_comoving = is_comoving && lengths == CosmicLengths::comoving;
  if (is_reduced && !keeps_comoving) return {};
  const double h = header.hubble <= 0 || has_unclear_hubble_factor(header) || is_reduced ? 1 : header.hubble;
  const double a = is_comoving ? 1 / (1 + redshift_of(header)) : 1;
  const auto factor = [&](const GadgetPowers& powers, double of_a, double of_h, double more_of_a = 0) {
    return std::pow(a, powers.a.value_or(of_a) + more_of_a) * std::pow(h, powers.h.value_or(of_h));
  };
  return {factor(header.length_powers, 1, -1, keeps_comoving ? -1 : 0), factor(header.mass_powers, 0, -1),
          factor(header.velocity_powers, 0.5, 0), keeps_comoving ? a : 1};
}

/// Records what the stored numbers are taken to mean, for a deck to confirm or correct.
void describe_gadget_units(Structure& bodies, const GadgetHeader& header, UnitSystem target,
                           const std::string& name) {
  const GadgetUnits usual = gadget_units_of(UnitSystem::galactic);
  const GadgetUnits from = header.units.value_or(usual);
  const UnitSizes sizes{from.length / 100, from.velocity / 100, from.mass / 1000};
  const bool is_from_reduced = bodies.units && !units_of(*bodies.units).si;
  FileUnits& own = bodies.file_units;
  if (!header.unknown_unit.empty())
    bodies.add_doubt(
        {Doubt::Answer::units, fmt::format("{}: the unit '{}' is not known", name, header.unknown_unit)});
  if (may_be_cosmological_start(header)) {
    bodies.add_doubt(
        {Doubt::Answer::units, fmt::format("{} has Omega0 {:g} and Time {:g}, so it may be cosmological. If "
                                           "it is, give the deck cosmology: {{}}; units say that it is not",
                                           name, header.omega_matter, header.time)});
  }
  if (!units_of(target).si) {
    if (bodies.units && is_atomic(*bodies.units)) own.stated = sizes;
    if (header.units && !is_from_reduced && header.gravitational_constant == 0)
      bodies.note.gravitational_constant =
          1000 * si::gravitational_constant * from.mass / (from.length * from.velocity * from.velocity);
    return;
  }
  const bool is_unclear = has_unclear_hubble_factor(header);
  (header.units && !is_unclear && !is_from_reduced ? own.stated : own.assumed) = sizes;
  if (is_same_unit(from.length, usual.length) && is_same_unit(from.mass, usual.mass) &&
      is_same_unit(from.velocity, usual.velocity))
    own.assumed_system = UnitSystem::galactic;
  if (is_from_reduced) {
    // The units that it is labelled with give G its true value.
    bodies.note.gravitational_constant.reset();
    bodies.warnings.push_back(
        fmt::format("{} is from a run in reduced units, which are taken as kpc, 1e10 Msun and {:.4g} km/s",
                    name, from.velocity / 1e5));
  } else if (is_unclear) {
    const double length = from.length / usual.length;
    const double mass = 1e10 * from.mass / usual.mass;
    bodies.add_doubt(
        {Doubt::Answer::units,
         fmt::format("{} is not cosmological, but has HubbleParam {:g}, so its units may be {:.7g} kpc and "
                     "{:.7g} Msun, as is assumed, or else {:.7g} kpc and {:.7g} Msun",
                     name, header.hubble, length, mass, length / header.hubble, mass / header.hubble)});
  } else if (!header.units && target != UnitSystem::galactic) {
    bodies.add_doubt({Doubt::Answer::units, name + " states no units, and those of Gadget's custom, kpc, "
                                                   "1e10 Msun and km/s, are far from the ones asked for"});
  }
}

void scale_gadget_bodies(StoredBodies& bodies, const GadgetFactors& factors, UnitSystem units) {
  for (Vec3d& position : bodies.position) position = position * factors.length;
  for (Vec3d& velocity : bodies.velocity) velocity = velocity * factors.velocity;
  if (bodies.box) {
    bodies.box->origin = bodies.box->origin * factors.length;
    bodies.box->stretch({factors.length, factors.length, factors.length});
  }
  for (double& radius : bodies.radius) radius *= factors.length;
  for (size_t i = 0; i < bodies.size(); ++i) {
    // The exact mass counts only while it agrees with Masses, which someone may have edited.
    const bool is_exact = !bodies.exact_mass.empty() && bodies.exact_mass[i] / factors.mass == bodies.mass[i];
    bodies.mass[i] = is_exact ? bodies.exact_mass[i] : bodies.mass[i] * factors.mass;
  }
  const double per_mass = factors.velocity * factors.velocity * units_of(units).mv2_to_energy;
  bodies.force = std::move(bodies.acceleration);
  for (size_t i = 0; i < bodies.force.size(); ++i) {
    bodies.force[i] = bodies.force[i] * (bodies.mass[i] * per_mass / (factors.length * factors.scale_factor));
  }
  for (double& energy : bodies.energy) energy *= factors.mass * per_mass;
  if (!bodies.energy.empty()) bodies.other_fields.emplace_back("energy", std::move(bodies.energy));
}

}  // namespace

std::string name_of_part_type(size_t part_type) {
  const std::array<const char*, 6> usual = {"gas", "halo", "disc", "bulge", "stars", "boundary"};
  return part_type < usual.size() ? usual[part_type] : fmt::format("type{}", part_type);
}

std::optional<StatedCosmology> cosmology_in(const GadgetHeader& header) {
  if (!is_comoving_gadget(header) && !may_be_cosmological_start(header)) return std::nullopt;
  return StatedCosmology{{header.omega_matter, header.omega_lambda.value_or(1 - header.omega_matter),
                          header.hubble > 0 ? header.hubble : 1, redshift_of(header), header.w0.value_or(-1),
                          header.wa.value_or(0)},
                         is_comoving_gadget(header),
                         header.hubble > 0};
}

Structure interpret_gadget(StoredBodies bodies, GadgetHeader header, std::optional<UnitSystem> units,
                           CosmicLengths lengths, const std::string& name) {
  if (lengths == CosmicLengths::comoving && may_be_cosmological_start(header)) header.comoving = true;
  check_gadget_lengths(bodies);
  check_gadget_ids(bodies.id);
  if (!header.is_own) name_gadget_types(bodies, header, name);
  if (bodies.velocity.empty()) bodies.warnings.push_back(name + " holds no velocities");

  const UnitSystem target = units.value_or(bodies.units.value_or(UnitSystem::galactic));
  const bool is_reduced = !units_of(target).si;
  const GadgetUnits from = header.units.value_or(gadget_units_of(UnitSystem::galactic));
  if (header.says_it_is_alone && header.totals != header.counts && std::ranges::max(header.totals) > 0)
    bodies.warnings.push_back(name +
                              " is the only file of its snapshot, so its header's other totals are ignored");
  describe_gadget_units(bodies, header, target, name);
  if (is_comoving_gadget(header)) settle_comoving(bodies, header, lengths, name);
  GadgetFactors factors = gadget_cosmology_factors(header, is_reduced, lengths);
  if (!is_reduced) {
    const GadgetUnits to = gadget_units_of(target);
    factors.length *= from.length / to.length;
    factors.mass *= from.mass / to.mass * gadget_mass_unit(target);
    factors.velocity *= from.velocity / to.velocity;
  }
  scale_gadget_bodies(bodies, factors, target);
  if (header.gravitational_constant > 0) {
    bodies.note.gravitational_constant = header.gravitational_constant * factors.length *
                                         square(factors.velocity) / (factors.mass * factors.scale_factor);
  }
  check_gadget_values(bodies);
  bodies.units = target;
  // A cosmological file has the scale factor in place of a time.
  if (!is_comoving_gadget(header)) bodies.time = header.time * (factors.length / factors.velocity);
  if (is_comoving_gadget(header) && header.omega_matter > 0 && (bodies.cosmology || header.is_own))
    bodies.time = Background(cosmology_in(header).value().cosmology, units_of(target)).first_time();
  return std::move(static_cast<Structure&>(bodies));
}

}  // namespace mote
