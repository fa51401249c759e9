#include <fmt/format.h>

#include <numbers>
#include <set>

#include "io/deck/defaults/defaults.hpp"
#include "io/formats/common/file_format.hpp"
#include "sim/base/names.hpp"
#include "sim/builders/astro/mass_function.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

using Errors = std::vector<KeyError>;

void complete_masses(MassFunctionConfig& masses, const std::string& key, const Units& units, Errors& errors) {
  const bool has_limits = masses.kind == MassFunctionKind::kroupa || masses.min || masses.max;
  if (!has_limits) {
    masses.range = masses.range.value_or(100);
    return;
  }
  if (masses.range) errors.emplace_back(key + ".range", "only salpeter without 'min' and 'max' has a range");
  masses.min = masses.min.value_or(0.08 * solar_mass_in(units));
  masses.max = masses.max.value_or(100 * solar_mass_in(units));
  if (*masses.min >= *masses.max) {
    errors.emplace_back(
        key, fmt::format("'min' must be below 'max', but they are {} and {}", *masses.min, *masses.max));
  }
}

void complete_sphere(SphereConfig& sphere, const std::string& key, const Units& units, Errors& errors) {
  if (sphere.masses) complete_masses(*sphere.masses, key + ".masses", units, errors);
  if (!units.si) sphere.mass = sphere.mass.value_or(1);
  if (!sphere.mass && !(sphere.masses && sphere.masses->min)) {
    errors.emplace_back(key, "in physical units, give 'mass', or 'masses' with 'min' and 'max'");
  }
}

template <class Sphere>
void complete_scaled_sphere(Sphere& sphere, double reduced_scale, const std::string& key, const Units& units,
                            Errors& errors) {
  complete_sphere(sphere, key, units, errors);
  if (!units.si) sphere.scale = sphere.scale.value_or(reduced_scale);
  if (!sphere.scale) errors.emplace_back(key, "in physical units, 'scale' is required");
}

void complete_king(KingConfig& king, const std::string& key, const Units& units, Errors& errors) {
  complete_sphere(king, key, units, errors);
  if (king.half_mass_radius && king.tidal_radius) {
    errors.emplace_back(key, "give only one of 'half_mass_radius' and 'tidal_radius'");
  }
  if (!units.si || king.half_mass_radius || king.tidal_radius) return;
  if (king.masses) {
    king.half_mass_radius = 3 * si::parsec / units.si->length;  // That of a typical star cluster.
  } else {
    errors.emplace_back(key, "in physical units, give 'half_mass_radius' or 'tidal_radius'");
  }
}

void check_galaxy(const GalaxyConfig& galaxy, const std::string& key, Errors& errors) {
  if (!galaxy.disc && !galaxy.bulge && !galaxy.halo) {
    errors.emplace_back(key, "give at least one of: disc, bulge, halo");
  }
  if (galaxy.disc && galaxy.disc->height > galaxy.disc->scale) {
    errors.emplace_back(key + ".disc.height", "a disc's height must be at most its scale");
  }
  if (!galaxy.halo) return;
  const HaloConfig& halo = *galaxy.halo;
  if (halo.cutoff && halo.concentration) {
    errors.emplace_back(key + ".halo", "give only one of 'cutoff' and 'concentration'");
  } else if (halo.kind == CuspKind::nfw && !halo.cutoff && !halo.concentration) {
    errors.emplace_back(key + ".halo", "nfw's mass has no limit: give 'cutoff' or 'concentration'");
  }
}

void check_elements(const BodyConfig& body, const std::string& key, Errors& errors) {
  const double e = body.e.value_or(0);
  if (body.a.has_value() == body.pericentre.has_value()) {
    errors.emplace_back(key, "an orbit needs exactly one of 'a' and 'pericentre'");
  } else if (body.a && *body.a * (1 - e) <= 0) {
    errors.emplace_back(key + ".a",
                        "must be positive if e < 1 and negative if e > 1; a parabola needs 'pericentre'");
  }
  if (body.mean_anomaly && body.true_anomaly) {
    errors.emplace_back(key, "give only one of 'mean_anomaly' and 'true_anomaly'");
  } else if (body.mean_anomaly && e == 1) {
    errors.emplace_back(key + ".mean_anomaly", "a parabola has none: give 'true_anomaly'");
  }
  if (e < 1) return;
  const double asymptote = std::acos(-1 / e) * 180 / std::numbers::pi;
  if (std::abs(std::remainder(body.true_anomaly.value_or(0), 360)) >= asymptote) {
    errors.emplace_back(key + ".true_anomaly",
                        fmt::format("this orbit stays within {:.6g} degrees of its pericentre", asymptote));
  }
}

void check_bodies(const std::vector<BodyConfig>& bodies, const std::string& list_key, Errors& errors) {
  if (bodies.empty()) errors.emplace_back(list_key, "give at least one body");
  std::set<std::string> earlier;
  for (size_t index = 0; index < bodies.size(); ++index) {
    const BodyConfig& body = bodies[index];
    const std::string key = fmt::format("{}.{}", list_key, index);
    if (body.has_state() && body.has_elements()) {
      errors.emplace_back(key, "give a position and velocity or orbital elements, not both");
    } else if (body.has_elements() && index == 0) {
      errors.emplace_back(key, "the first body has nothing to orbit");
    } else if (body.has_elements()) {
      check_elements(body, key, errors);
    } else if (!body.has_state() && index > 0) {
      errors.emplace_back(key, "give a 'position', or an orbit with 'a' or 'pericentre'");
    }
    if (body.around && !earlier.contains(*body.around)) {
      errors.emplace_back(key + ".around",
                          fmt::format("no earlier body is named '{}'; {}", *body.around,
                                      suggestion(*body.around, std::vector(earlier.begin(), earlier.end()))));
    }
    if (body.name && !earlier.insert(*body.name).second) {
      errors.emplace_back(key + ".name", fmt::format("the name '{}' is used twice", *body.name));
    }
  }
}

void check_orbit(const PartConfig& part, const std::string& key, Errors& errors) {
  const OrbitConfig& orbit = *part.orbit;
  if (part.position != Vec3d{} || part.velocity != Vec3d{}) {
    errors.emplace_back(key, "the orbit places the part, so it cannot have a 'position' or 'velocity' too");
  }
  if (!orbit.separation) {
    if (orbit.e >= 1) errors.emplace_back(key, "an orbit with e >= 1 needs a 'separation' to start from");
    return;
  }
  constexpr double rounding = 1e-12;
  const double apocentre = orbit.pericentre * (1 + orbit.e) / (1 - orbit.e);
  if (*orbit.separation < orbit.pericentre * (1 - rounding)) {
    errors.emplace_back(key + ".separation",
                        fmt::format("must be at least the pericentre, {}", orbit.pericentre));
  } else if (orbit.e < 1 && *orbit.separation > apocentre * (1 + rounding)) {
    errors.emplace_back(key + ".separation", fmt::format("must be at most the apocentre, {}", apocentre));
  }
}

void complete_polymers(PolymersConfig& polymers, bool has_type, const Units& units, const ItemErrors& item) {
  const bool walks = polymers.conformation == Conformation::random_walk;
  item.only_for(walks, "random walks: the density sets a folded chain's", "bond_length", polymers.bond_length,
                units.si ? std::nullopt : std::optional(0.97));
  item.add_if(walks && !polymers.bond_length, "", "in physical units, 'bond_length' is required");
  item.only_for(walks, "random walks", "characteristic_ratio", polymers.characteristic_ratio, 1.7);
  item.only_for(!walks, "folded chains", "grid", polymers.grid, std::nullopt);
  item.add_if(!walks && polymers.room.box, "box", "folded chains set the box's shape: give 'density'");
  if (polymers.grid) {
    const Vec3d grid = polymers.grid->as<double>();
    const double places = grid.x * grid.y * grid.z;
    item.add_if(places != static_cast<double>(polymers.chains), "grid",
                fmt::format("it has {:.0f} places, but there are {} chains", places, polymers.chains));
  }
  if (!polymers.pattern) return;
  int64_t length = 0;
  for (const BeadRunConfig& run : *polymers.pattern) length += run.count;
  item.add_if(length == 0, "pattern", "give at least one run, like {type: A, count: 10}");
  item.add_if(length > polymers.beads, "pattern",
              fmt::format("it has {} beads, but a chain has only {}", length, polymers.beads));
  item.add_if(has_type, "pattern", "the part's 'type' would replace these types: give only one of the two");
}

void check_carving(const std::vector<RegionConfig>& regions, const std::string& key, Errors& errors) {
  for (const RegionConfig& region : regions) {
    if (region.sphere || region.slab || region.cylinder || region.block) continue;
    errors.emplace_back(key, "a region needs at least one of: sphere, slab, cylinder, block");
  }
}

void complete_builder(PartConfig& part, const std::string& key, const Units& units, Errors& errors) {
  if (part.polymers)
    complete_polymers(*part.polymers, part.type.has_value(), units, {key + ".polymers", errors});
  if (part.plummer)
    complete_scaled_sphere(*part.plummer, 3 * std::numbers::pi / 16, key + ".plummer", units, errors);
  if (part.king) complete_king(*part.king, key + ".king", units, errors);
  if (part.hernquist) complete_scaled_sphere(*part.hernquist, 1.0 / 3, key + ".hernquist", units, errors);
  if (part.nfw) complete_scaled_sphere(*part.nfw, 1, key + ".nfw", units, errors);
  if (part.galaxy) check_galaxy(*part.galaxy, key + ".galaxy", errors);
  if (part.bodies) check_bodies(*part.bodies, key + ".bodies", errors);
}

void complete_part(PartConfig& part, const std::string& key, const Units& units, Errors& errors) {
  if (part.lattice && part.lattice->kind == LatticeKind::hcp) {
    part.lattice->c_over_a = part.lattice->c_over_a.value_or(std::sqrt(8.0 / 3));
  } else if (part.lattice && part.lattice->c_over_a) {
    errors.emplace_back(key + ".lattice.c_over_a", "only hcp has this ratio");
  }
  complete_builder(part, key, units, errors);
  check_carving(part.keep, key + ".keep", errors);
  check_carving(part.remove, key + ".remove", errors);
  if (part.orbit) check_orbit(part, key + ".orbit", errors);
  // Only the contents of a binary file tell what it is.
  const FileFormat* format = part.file ? format_of(*part.file) : nullptr;
  if (part.frame && (!part.file || (format != nullptr && format->is_text() && !format->has_frames()))) {
    errors.emplace_back(key + ".frame", only_some_have_frames);
  }
  const bool has_file = part.file || (part.molecules && part.molecules->file);
  if (part.units && !has_file) errors.emplace_back(key + ".units", "only a file has units of its own");
  if (!part.ignore.empty() && !has_file)
    errors.emplace_back(key + ".ignore", "only a file has anything to ignore");
  if (part.velocities && !units.thermal) errors.emplace_back(key + ".velocities", no_temperature);
}

}  // namespace

void complete_parts(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.system.size(); ++index) {
    complete_part(config.system[index], fmt::format("system.{}", index), units_of(config.units), errors);
  }
}

}  // namespace mote
