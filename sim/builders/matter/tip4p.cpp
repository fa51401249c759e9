// LAMMPS's files of four-site water have three atoms, and leave the fourth site to the pair style.
#include "sim/base/rotation.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/structure/reordering.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/structure/water_models.hpp"

namespace mote {

namespace {

/// Returns the value at rest that the deck or the file gives the type of this bond or angle.
std::optional<double> rest_value_for(const BondedList& list, size_t index, const BondedStyles& styles,
                                     const Config& config, const char* name) {
  const auto types = find_bonded_parameters(
      bonded_config(config.forces, styles.noun).value_or(BondedConfig{}), styles, list);
  const std::optional<BondedType>& type = types[list.type[index]];
  return type && (*type)[name].from > 0 ? std::optional((*type)[name].from) : std::nullopt;
}

/// As in LAMMPS, the site is a fixed mean of the atoms, which puts it at its distance in a water at rest.
double tip4p_weight(const Structure& part, const HydrogenGroup& water, double distance,
                    const Config& config) {
  const auto arm = [&](size_t k) {
    return part.box.value_or(Box{}).shortest(part.position[water.hydrogens[k].tag] -
                                             part.position[water.parent()]);
  };
  const ConstraintsConfig given = config.constraints.value_or(ConstraintsConfig{});
  std::optional<double> degrees = given.hoh;
  const BondedList& angles = part.topology.angles;
  for (size_t angle = 0; angle < angles.size() && !degrees; ++angle) {
    if (angles[angle][1] == water.parent())
      degrees = rest_value_for(angles, angle, angle_styles(), config, "theta0");
  }
  const double length = given.oh.value_or(
      rest_value_for(part.topology.bonds, water.hydrogens[0].bond, bond_styles(), config, "r0")
          .value_or(norm(arm(0))));
  return distance / (2 * length *
                     std::cos((degrees ? radians_of(*degrees)
                                       : std::atan2(norm(cross(arm(0), arm(1))), dot(arm(0), arm(1)))) /
                              2));
}

}  // namespace

void add_tip4p_sites(Structure& part, double distance, const Config& config, const TypeTable& types) {
  if (part.collective_has(part.topology.named(virtual_site_kind).type))
    throw InputError("the file already has virtual sites");
  const std::vector<TypeConfig> declared = types.declared_for_each(part.labels);
  System atoms{.id = std::vector<int64_t>(part.size()), .topology = {part.topology.bonds}};
  for (size_t i = 0; i < part.size(); ++i)
    atoms.mass.push_back(part.mass_of(i, declared[part.label.at(i)].mass).value_or(INFINITY));
  const Hydrogens hydrogens(atoms);
  std::vector<HydrogenGroup> waters = hydrogens.hydrogen_groups();
  std::erase_if(waters, [](const HydrogenGroup& group) { return !group.is_water; });
  const std::vector<double> weights = part.id_range.allgatherv(std::vector<double>(
      waters.empty() ? 0 : 1, waters.empty() ? 0 : tip4p_weight(part, waters[0], distance, config)));
  const auto bond_type = [&](const HydrogenGroup& water) {
    return part.topology.bonds.type[water.hydrogens[0].bond];
  };
  if (std::ranges::any_of(
          waters, [&](const HydrogenGroup& water) { return bond_type(water) != bond_type(waters[0]); }))
    throw InputError("the waters' bonds must all have one type");
  if (weights.empty()) throw InputError("the file has no bonded water");
  if (!part.collective_has(part.charge) || !part.collective_has(part.id))
    throw InputError("the file must give its atoms ids and charges");
  int64_t id = largest_id(part.id, part.id_range) + IdRange::of(part.id_range.ranks, waters.size()).first;
  add_water_site_types(part, weights[0]);
  for (const HydrogenGroup& water : waters) {
    const int32_t oxygen = water.parent();
    if (declared[part.label[oxygen]].charge)
      throw InputError(
          "the oxygens' charge moves to the sites, so it must come from the file and not from types");
    add_water_site(
        part, {static_cast<int32_t>(part.size()), oxygen, water.hydrogens[0].tag, water.hydrogens[1].tag});
    part.for_each_array([&]<class T>(std::vector<T>& values) {
      if (!values.empty()) values.push_back(T(values[oxygen]));
    });
    part.id.back() = ++id;
    part.label.back() = static_cast<int32_t>(part.labels.size()) - 1;
    part.charge[oxygen] = 0;
    if (!part.mass.empty()) part.mass.back() = 0;
    if (!part.names.atom.empty()) part.names.atom.back() = packed_name(part.labels.back().name);
    if (!part.names.element.empty()) part.names.element.back() = 0;
  }
  put_in_order(part, part.id_range.ranks);
}

}  // namespace mote
