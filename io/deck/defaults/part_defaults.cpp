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

/// Collects the errors of the section under this key of the item.
ItemErrors inside_of(const ItemErrors& item, const std::string& key) {
  return {item.item + "." + key, item.errors};
}

void complete_masses(MassFunctionConfig& masses, const Units& units, const ItemErrors& item) {
  const bool has_limits = masses.kind == MassFunctionKind::kroupa || masses.min || masses.max;
  if (!has_limits) {
    masses.range = masses.range.value_or(100);
    return;
  }
  item.add_if(masses.range.has_value(), "range", "only salpeter without 'min' and 'max' has a range");
  masses.min = masses.min.value_or(0.08 * solar_mass_in(units));
  masses.max = masses.max.value_or(100 * solar_mass_in(units));
  item.add_if(*masses.min >= *masses.max, "",
              fmt::format("'min' must be below 'max', but they are {} and {}", *masses.min, *masses.max));
}

void complete_sphere(SphereConfig& sphere, const Units& units, const ItemErrors& item) {
  if (sphere.masses) complete_masses(*sphere.masses, units, inside_of(item, "masses"));
  if (!units.si) sphere.mass = sphere.mass.value_or(1);
  item.add_if(!sphere.mass && !(sphere.masses && sphere.masses->min), "",
              "in physical units, give 'mass', or 'masses' with 'min' and 'max'");
}

template <class Sphere>
void complete_scaled_sphere(Sphere& sphere, double reduced_scale, const Units& units,
                            const ItemErrors& item) {
  complete_sphere(sphere, units, item);
  if (!units.si) sphere.scale = sphere.scale.value_or(reduced_scale);
  item.add_if(!sphere.scale, "", "in physical units, 'scale' is required");
}

void complete_king(KingConfig& king, const Units& units, const ItemErrors& item) {
  complete_sphere(king, units, item);
  item.add_if(king.half_mass_radius && king.tidal_radius, "",
              "give only one of 'half_mass_radius' and 'tidal_radius'");
  if (!units.si || king.half_mass_radius || king.tidal_radius) return;
  item.add_if(!king.masses, "", "in physical units, give 'half_mass_radius' or 'tidal_radius'");
  // This is the radius of a typical star cluster.
  if (king.masses) king.half_mass_radius = 3 * si::parsec / units.si->length;
}

void check_galaxy(const GalaxyConfig& galaxy, const ItemErrors& item) {
  item.add_if(!galaxy.disc && !galaxy.bulge && !galaxy.halo, "", "give at least one of: disc, bulge, halo");
  item.add_if(galaxy.disc && galaxy.disc->height > galaxy.disc->scale, "disc.height",
              "a disc's height must be at most its scale");
  if (!galaxy.halo) return;
  const HaloConfig& halo = *galaxy.halo;
  item.add_if(halo.cutoff && halo.concentration, "halo", "give only one of 'cutoff' and 'concentration'");
  item.add_if(halo.kind == CuspKind::nfw && !halo.cutoff && !halo.concentration, "halo",
              "nfw's mass has no limit: give 'cutoff' or 'concentration'");
}

void check_elements(const BodyConfig& body, const ItemErrors& item) {
  const double e = body.e.value_or(0);
  item.add_if(body.a.has_value() == body.pericentre.has_value(), "",
              "an orbit needs exactly one of 'a' and 'pericentre'");
  item.add_if(body.a && !body.pericentre && *body.a * (1 - e) <= 0, "a",
              "must be positive if e < 1 and negative if e > 1; a parabola needs 'pericentre'");
  item.add_if(body.mean_anomaly && body.true_anomaly, "",
              "give only one of 'mean_anomaly' and 'true_anomaly'");
  item.add_if(body.mean_anomaly && !body.true_anomaly && e == 1, "mean_anomaly",
              "a parabola has none: give 'true_anomaly'");
  if (e < 1) return;
  const double asymptote = std::acos(-1 / e) * 180 / std::numbers::pi;
  item.add_if(std::abs(std::remainder(body.true_anomaly.value_or(0), 360)) >= asymptote, "true_anomaly",
              fmt::format("this orbit stays within {:.6g} degrees of its pericentre", asymptote));
}

void check_bodies(const std::vector<BodyConfig>& bodies, const ItemErrors& list) {
  list.add_if(bodies.empty(), "", "give at least one body");
  std::set<std::string> earlier;
  for (size_t index = 0; index < bodies.size(); ++index) {
    const BodyConfig& body = bodies[index];
    const ItemErrors item = inside_of(list, std::to_string(index));
    if (body.has_state()) {
      item.add_if(body.has_elements(), "", "give a position and velocity or orbital elements, not both");
    } else if (index == 0) {
      item.add_if(body.has_elements(), "", "the first body has nothing to orbit");
    } else {
      item.add_if(!body.has_elements(), "", "give a 'position', or an orbit with 'a' or 'pericentre'");
      if (body.has_elements()) check_elements(body, item);
    }
    if (body.around && !earlier.contains(*body.around)) {
      item.add_if(true, "around",
                  fmt::format("no earlier body is named '{}'; {}", *body.around,
                              suggestion(*body.around, std::vector(earlier.begin(), earlier.end()))));
    }
    if (!body.name) continue;
    item.add_if(!earlier.insert(*body.name).second, "name",
                fmt::format("the name '{}' is used twice", *body.name));
  }
}

void check_orbit(const PartConfig& part, const ItemErrors& item) {
  const OrbitConfig& orbit = *part.orbit;
  item.add_if(part.position != Vec3d{} || part.velocity != Vec3d{}, "",
              "the orbit places the part, so it cannot have a 'position' or 'velocity' too");
  if (!orbit.separation)
    return item.add_if(orbit.e >= 1, "", "an orbit with e >= 1 needs a 'separation' to start from");
  constexpr double rounding = 1e-12;
  const double apocentre = orbit.pericentre * (1 + orbit.e) / (1 - orbit.e);
  item.add_if(*orbit.separation < orbit.pericentre * (1 - rounding), "separation",
              fmt::format("must be at least the pericentre, {}", orbit.pericentre));
  item.add_if(orbit.e < 1 && *orbit.separation > apocentre * (1 + rounding), "separation",
              fmt::format("must be at most the apocentre, {}", apocentre));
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

void check_carving(const std::vector<RegionConfig>& regions, const ItemErrors& item) {
  for (const RegionConfig& region : regions) {
    item.add_if(!region.sphere && !region.slab && !region.cylinder && !region.block, "",
                "a region needs at least one of: sphere, slab, cylinder, block");
  }
}

void check_belt(const PartConfig& part, const ItemErrors& item) {
  const BeltConfig& belt = part.belt.value();
  item.add_if(belt.outer < belt.inner, "belt.outer", "this must not be less than inner");
  item.add_if(belt.density && belt.mass == 0, "belt.density", "massless bodies take their radius from types");
  for (const auto& [key, is_given] : {std::pair{"position", part.position != Vec3d{}},
                                      {"velocity", part.velocity != Vec3d{}},
                                      {"velocities", part.velocities.has_value()},
                                      {"rotate", !part.rotate.empty()},
                                      {"orbit", part.orbit.has_value()}})
    item.add_if(is_given, key, "a belt takes its place and motion from what it orbits");
}

void complete_builder(PartConfig& part, const Units& units, const ItemErrors& item) {
  if (part.polymers)
    complete_polymers(*part.polymers, part.type.has_value(), units, inside_of(item, "polymers"));
  if (part.plummer)
    complete_scaled_sphere(*part.plummer, 3 * std::numbers::pi / 16, units, inside_of(item, "plummer"));
  if (part.king) complete_king(*part.king, units, inside_of(item, "king"));
  if (part.hernquist) complete_scaled_sphere(*part.hernquist, 1.0 / 3, units, inside_of(item, "hernquist"));
  if (part.nfw) complete_scaled_sphere(*part.nfw, 1, units, inside_of(item, "nfw"));
  if (part.galaxy) check_galaxy(*part.galaxy, inside_of(item, "galaxy"));
  if (part.belt) check_belt(part, item);
  item.add_if(part.binaries && (!(part.plummer || part.king || part.hernquist || part.nfw) || part.tracers),
              "binaries", "this needs a plummer, king, hernquist or nfw sphere that is not of tracers");
  item.add_if(part.binaries && part.binaries->max < part.binaries->min, "binaries.max",
              "this must not be less than min");
  if (part.bodies) check_bodies(*part.bodies, inside_of(item, "bodies"));
}

void check_basis(const PartConfig& part, const ItemErrors& item) {
  const LatticeConfig& lattice = part.lattice.value();
  if (lattice.kind != LatticeKind::custom)
    return item.add_if(lattice.basis || lattice.vectors, "lattice.kind",
                       "basis and vectors need kind: custom");
  const std::vector<LatticeSiteConfig> basis = lattice.basis.value_or(std::vector<LatticeSiteConfig>());
  item.add_if(basis.empty() || basis.size() > 10'000, "lattice",
              "a custom lattice needs a basis of 1 to 10000 sites");
  item.add_if(lattice.orient.has_value(), "lattice.orient",
              "a custom lattice is turned by its vectors and basis");
  const auto differs = [&](const LatticeSiteConfig& site) {
    return site.type.has_value() != lattice.has_types();
  };
  item.add_if(std::ranges::any_of(basis, differs), "lattice.basis", "give every site a type, or none");
  item.add_if(lattice.has_types() && part.type, "type", "the lattice's basis gives the types already");
}

void complete_part(PartConfig& part, const Units& units, const ItemErrors& item) {
  const bool is_hcp = part.lattice && part.lattice->kind == LatticeKind::hcp;
  if (is_hcp) part.lattice->c_over_a = part.lattice->c_over_a.value_or(std::sqrt(8.0 / 3));
  item.add_if(!is_hcp && part.lattice && part.lattice->c_over_a, "lattice.c_over_a",
              "only hcp has this ratio");
  if (part.lattice) check_basis(part, item);
  complete_builder(part, units, item);
  check_carving(part.keep, inside_of(item, "keep"));
  check_carving(part.remove, inside_of(item, "remove"));
  if (part.orbit) check_orbit(part, inside_of(item, "orbit"));
  // Only the contents of a binary file tell what it is.
  const FileFormat* format = part.file ? format_of(*part.file) : nullptr;
  item.add_if(part.frame && !part.topology &&
                  (!part.file || (format != nullptr && format->is_text() && !format->has_frames())),
              "frame", only_some_have_frames);
  const bool has_file = part.file || (part.molecules && part.molecules->file);
  item.add_if(part.units && !has_file, "units", "only a file has units of its own");
  item.add_if(!part.ignore.empty() && !has_file && !part.topology, "ignore",
              "only a file has anything to ignore");
  item.add_if(part.velocities && !units.thermal, "velocities", no_temperature);
}

}  // namespace

void complete_parts(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.system.size(); ++index) {
    complete_part(config.system[index], units_of(config.units), {fmt::format("system.{}", index), errors});
  }
}

}  // namespace mote
