#include "sim/builders/make_part.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/astro/mass_function.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/joining.hpp"
#include "sim/builders/parts/periodic_bonds.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/builders/parts/topology_types.hpp"
#include "sim/structure/reordering.hpp"

namespace mote {
namespace {

std::optional<double> mean_declared_mass(const TypeMixture& mixture, const TypeTable& types) {
  double mass = 0;
  double total = 0;
  for (const auto& [name, share] : mixture.shares) {
    const std::optional<double> declared = types.declared(parse_type_label(name)).mass;
    if (!declared) return std::nullopt;
    mass += share * *declared;
    total += share;
  }
  return mass / total;
}

GravitySetting gravity_setting(const Config& config, const PartConfig& recipe, const TypeTable& types,
                               PartRandom random) {
  const std::optional<double> constant = config.gravitational_constant();
  if (!constant) throw InputError(no_gravitational_constant);
  const GravityConfig gravity = config.forces.gravity.value_or(GravityConfig{});
  const auto softening_of = [&recipe, &types, gravity](std::string_view type) {
    if (recipe.type && recipe.type->shares.size() > 1) return gravity.softening;
    if (recipe.type) type = recipe.type->shares.front().first;
    return types.declared(parse_type_label(type)).softening.value_or(gravity.softening);
  };
  return {*constant, solar_mass_in(units_of(config.units)), gravity.kernel, softening_of, random};
}

Structure build_gravitating(const Config& config, size_t index, const TypeTable& types, PartRandom random) {
  const PartConfig& recipe = config.system[index];
  const auto build = [&](std::string_view key, const auto& builder, const auto& model) {
    return with_key(part_key(index, key),
                    [&] { return builder(model, gravity_setting(config, recipe, types, random)); });
  };
  if (recipe.plummer) return build("plummer", build_plummer, *recipe.plummer);
  if (recipe.king) return build("king", build_king, *recipe.king);
  if (recipe.hernquist) return build("hernquist", build_cusp, *recipe.hernquist);
  if (recipe.nfw) return build("nfw", build_cusp, *recipe.nfw);
  if (recipe.galaxy) return build("galaxy", build_galaxy, *recipe.galaxy);
  if (recipe.belt) return build("belt", build_belt, *recipe.belt);
  return build_bodies(recipe.bodies.value(), config.gravitational_constant(), random,
                      part_key(index, "bodies"));
}

/// A type's mass would override those for which the velocities were made.
void check_masses_undeclared(const Structure& part, const TypeTable& types, size_t index) {
  for (const TypeLabel& label : part.labels) {
    if (!types.declared(label).mass) continue;
    throw KeyError(fmt::format("system.{}", index),
                   fmt::format("the builder sets its bodies' masses, so their type {} must not have one",
                               label.name_or_number()));
  }
}

/// The types that the part will have, if the deck names them.
TypeMixture intended_types(const PartConfig& recipe) {
  if (recipe.polymers && recipe.polymers->pattern) return bead_shares(*recipe.polymers);
  if (recipe.lattice && recipe.lattice->has_types()) {
    TypeMixture mixture;
    for (const LatticeSiteConfig& site : *recipe.lattice->basis)
      entry_for(mixture.shares, site.type.value()) += 1;
    return mixture;
  }
  return recipe.type.value_or(TypeMixture{{{"1", 1}}});
}

Structure build_material(const PartConfig& recipe, size_t index, std::optional<double> mean_mass,
                         PartRandom random, Communicator* ranks) {
  if (recipe.polymers) {
    return with_key(part_key(index, "polymers"),
                    [&] { return build_polymers(*recipe.polymers, mean_mass, random, ranks); });
  }
  const LatticeConfig& lattice = recipe.lattice.value();
  if (lattice.orient) with_key(part_key(index, "lattice.orient"), [&] { check_orientation(lattice); });
  return with_key(part_key(index, "lattice"), [&] { return build_lattice(lattice, mean_mass, ranks); });
}

/// A file's masses may belong to types that are about to be replaced.
void keep_masses_by_atom(Structure& part) {
  for (const int32_t label : part.label) {
    if (part.labels[label].mass) part.mass.push_back(*part.labels[label].mass);
  }
  if (part.id_range.allreduce_or(part.mass.size() != part.size())) part.mass.clear();
}

void complete_molecules_of(Structure& part, const Config& config, size_t index, const TypeTable& types) {
  const PartConfig& recipe = config.system[index];
  if (recipe.topology && part.box) {
    apply_images(part, *part.box);
    part.image.clear();
    make_molecules_whole(part);
  }
  if (!recipe.topology && config.has_topology_file() && part.collective_has(part.topology.dihedrals.type))
    throw KeyError(
        fmt::format("system.{}", index),
        "beside a topology, a part with dihedrals must be one too, so that its 1-4 pairs are known");
  if (recipe.tip4p)
    with_key(part_key(index, "tip4p"), [&] { add_tip4p_sites(part, *recipe.tip4p, config, types); });
  if (recipe.separate_types && recipe.topology) rename_types(part, fmt::format(".{}", index));
}

const char* key_of_types(const PartConfig& recipe) {
  if (recipe.type) return "type";
  return recipe.lattice ? "lattice.basis" : "polymers.pattern";
}

Structure build_with_binaries(const Config& config, size_t index, const TypeTable& types,
                              const PartRandom& random) {
  const PartConfig& recipe = config.system[index];
  Structure part = build_gravitating(config, index, types, random);
  if (recipe.binaries)
    pair_into_binaries(part, *recipe.binaries, gravity_setting(config, recipe, types, random));
  return part;
}

void check_keys_for_orbits(const PartConfig& recipe, const Structure& part, size_t index) {
  if ((recipe.around || recipe.epoch) && !part.orbits)
    throw KeyError(part_key(index, recipe.around ? "around" : "epoch"),
                   "this is only for a table of orbital elements");
}

}  // namespace

std::string part_key(size_t index, std::string_view key) { return fmt::format("system.{}.{}", index, key); }

Structure make_part(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                    const StructureReader& read, Communicator* ranks, const DeviceMaker& make_device) {
  const size_t index = earlier.size();
  const PartConfig& recipe = config.system[index];
  const PartRandom random = PartRandom::of(config, index);
  const TypeMixture mixture = intended_types(recipe);
  const auto mean_mass =
      with_key(part_key(index, key_of_types(recipe)), [&] { return mean_declared_mass(mixture, types); });
  const bool is_material = recipe.lattice || recipe.random || recipe.polymers;
  Structure part;
  if (recipe.random) {
    part = with_key(part_key(index, "random"),
                    [&] { return build_packing(config, earlier, types, mean_mass, ranks); });
  } else if (is_material) {
    part = build_material(recipe, index, mean_mass, random, ranks);
  } else if (recipe.molecules) {
    part = with_key(part_key(index, "molecules"),
                    [&] { return build_molecules(config, earlier, types, read, ranks); });
  } else if (recipe.density_field) {
    part = with_key(part_key(index, "density_field"), [&] {
      return build_density_field(*recipe.density_field, config, random.seed, make_device);
    });
  } else if (recipe.file || recipe.topology) {
    part = with_key(part_key(index, recipe.file ? "file" : "topology"),
                    [&] { return read_part(config, recipe, read, ranks); });
  } else {
    part = build_with_binaries(config, index, types, random);

    keep_own_id_range(part, ranks);
  }
  check_keys_for_orbits(recipe, part, index);

  // Replicating and carving need to know which faces wrap.
  if (part.box && (config.box.periodic || !part.knows_boundaries))
    part.box->boundary = boundaries_of(config.box);
  complete_molecules_of(part, config, index, types);
  with_key(part_key(index, "replicate"), [&] { replicate(part, recipe.replicate); });
  carve(part, recipe, Carving::keep, part_key(index, "keep"));
  carve(part, recipe, Carving::remove, part_key(index, "remove"));
  if (recipe.type) part.pair_coefficients = {};
  // Where a file's atom names are its types, the new types must be written in their place.
  if (recipe.type || (recipe.separate_types && !recipe.topology)) part.names.atom = {};
  if (recipe.type && !part.collective_has(part.mass) && !part.labels.empty() && !mean_mass)
    keep_masses_by_atom(part);
  if (recipe.type || !part.collective_has(part.label)) {
    with_key(part_key(index, "type"), [&] { assign_types(part, mixture, random); });
  }
  if (!is_material && !recipe.molecules && !recipe.file && !recipe.topology)
    check_masses_undeclared(part, types, index);
  if (recipe.separate_types && !recipe.molecules && !recipe.topology) number_types_after(earlier, part);
  if (recipe.position != Vec3d{}) {
    for (Vec3d& position : part.position) position += recipe.position;
    if (part.box) part.box->origin += recipe.position;
  }
  return part;
}

}  // namespace mote
