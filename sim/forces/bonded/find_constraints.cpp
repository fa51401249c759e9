#include "sim/forces/bonded/find_constraints.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/base/rotation.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/model/hydrogens.hpp"

namespace mote {
namespace {

constexpr const char* constraints_key = "constraints";

Vec3d arm(const System& system, int32_t from, int32_t to) {
  return system.state.box.shortest(system.state.position[to] - system.state.position[from]);
}

double degrees_between(Vec3d a, Vec3d b) { return std::atan2(norm(cross(a, b)), dot(a, b)) / radians_of(1); }

/// Returns each bond or angle type's rest value from the deck or the file, or else its mean in the system.
std::vector<double> rest_values(const ForcesConfig& forces, const BondedStyles& styles,
                                const BondedList& interactions, const System& system) {
  std::vector<double> values(interactions.type_names.size());
  const std::vector<double> sums =
      system.id_range.allreduce_exact_sums(2 * values.size(), [&](const auto& add) {
        for (size_t interaction = 0; interaction < interactions.size(); ++interaction) {
          const Vec3d first = arm(system, interactions[interaction][1], interactions[interaction][0]);
          add(interactions.type[interaction],
              interactions.arity == 2 ? norm(first)
                                      : degrees_between(first, arm(system, interactions[interaction][1],
                                                                   interactions[interaction][2])));
          add(values.size() + interactions.type[interaction], 1);
        }
      });
  const auto parameters = find_bonded_parameters(bonded_config(forces, styles.noun).value_or(BondedConfig{}),
                                                 styles, interactions);
  for (int32_t type = 0; type < std::ssize(values); ++type) {
    const std::optional<BondedType>& given = parameters[type];
    const bool has_rest = given && (given->style == "harmonic" || given->style == "charmm");
    values[type] = has_rest ? (*given)[interactions.arity == 2 ? "r0" : "theta0"].from
                            : sums[type] / sums[values.size() + type];
  }
  return values;
}

/// Returns, for each particle, the rest value of an angle centred on it, or else water's mean angle.
std::vector<double> water_angles(const Config& config, const Hydrogens& hydrogens, const System& system) {
  const std::vector<double> sums = system.id_range.allreduce_exact_sums(2, [&](const auto& add) {
    for (const HydrogenGroup& one : hydrogens.hydrogen_groups()) {
      if (!one.is_water) continue;
      add(0, degrees_between(arm(system, one.parent(), one.hydrogens[0].tag),
                             arm(system, one.parent(), one.hydrogens[1].tag)));
      add(1, 1);
    }
  });
  std::vector<double> degrees(system.size(), sums[0] / sums[1]);
  const BondedList& angles = system.topology.angles;
  const std::vector<double> at_rest = rest_values(config.forces, angle_styles(), angles, system);
  for (size_t angle = 0; angle < angles.size(); ++angle)
    degrees[angles[angle][1]] = at_rest[angles.type[angle]];
  return degrees;
}

void mark_held_interactions(System& system) {
  Constraints& held = system.constraints;
  // Each atom's entry is twice its cluster's first tag, plus one in water.
  std::vector<int64_t> cluster(system.size(), -1);
  held.for_each([&](const auto& shape) {
    for (const int32_t tag : tags_of(shape))
      cluster[tag] = int64_t{2} * shape.tags[0] + (shape.constraints() == shape.atoms() ? 1 : 0);
  });
  const BondedList& bonds = system.topology.bonds;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    const int64_t own = cluster[bonds[bond][0]];
    const bool is_arm = own / 2 == bonds[bond][0] || own / 2 == bonds[bond][1];
    held.holds_bond.push_back(own >= 0 && own == cluster[bonds[bond][1]] && (is_arm || own % 2 == 1));
  }
  const BondedList& angles = system.topology.angles;
  for (size_t angle = 0; angle < angles.size(); ++angle) {
    const int64_t own = cluster[angles[angle][1]];
    held.holds_angle.push_back(own % 2 == 1 && own == cluster[angles[angle][0]] &&
                               own == cluster[angles[angle][2]]);
  }
}

void find_clusters(const Config& config, const ConstraintsConfig& wanted, const Hydrogens& hydrogens,
                   System& system) {
  const BondedList& bonds = system.topology.bonds;
  const std::vector<double> lengths = rest_values(config.forces, bond_styles(), bonds, system);
  const std::vector<double> angles = water_angles(config, hydrogens, system);
  for (const HydrogenGroup& one : hydrogens.hydrogen_groups()) {
    const auto length = [&](size_t k) { return lengths[bonds.type[one.hydrogens[k].bond]]; };
    if (one.is_water && wanted.water) {
      const double oh = wanted.oh.value_or(length(0));
      system.constraints.waters.push_back(
          {{one.parent(), one.hydrogens[0].tag, one.hydrogens[1].tag},
           oh,
           2 * oh * std::sin(radians_of(wanted.hoh.value_or(angles[one.parent()])) / 2)});
    } else if (wanted.bonds == HeldBonds::hydrogen) {
      if (one.hydrogens.size() > ShakeCluster::most_constraints) {
        throw KeyError(
            constraints_key,
            fmt::format("particle {} has {} hydrogens, and at most {} can be constrained",
                        system.id[one.parent()], one.hydrogens.size(), ShakeCluster::most_constraints));
      }
      ShakeCluster& shake_cluster =
          system.constraints.shake_clusters.emplace_back(ShakeCluster{{one.parent()}});
      for (const Hydrogen& hydrogen : one.hydrogens) {
        shake_cluster.lengths.at(shake_cluster.arms) = length(shake_cluster.arms);
        shake_cluster.tags.at(++shake_cluster.arms) = hydrogen.tag;
      }
    }
  }
  if (system.id_range.allreduce_or(!system.constraints.empty())) {
    system.note.constraints = wanted;
  } else if (config.constraints && wanted.holds_any()) {
    throw KeyError(constraints_key,
                   wanted.bonds == HeldBonds::hydrogen
                       ? "the system has no bonds to hydrogen"
                       : "the system has no bonded water; for other bonds to hydrogen, add bonds: hydrogen");
  }
  mark_held_interactions(system);
}

void repartition(double wanted, bool spares_water, const Hydrogens& hydrogens, System& system) {
  for (const HydrogenGroup& one : hydrogens.hydrogen_groups()) {
    if (one.is_water && spares_water) continue;
    for (const Hydrogen& hydrogen : one.hydrogens)
      system.mass[one.parent()] += std::exchange(system.mass[hydrogen.tag], wanted) - wanted;
    if (system.mass[one.parent()] < wanted / 2) {
      throw KeyError("hydrogen_mass", fmt::format("this would leave particle {} a mass of {:.4g}",
                                                  system.id[one.parent()], system.mass[one.parent()]));
    }
  }
}

template <class Shape>
Rigid<Shape> rigid_in(const System& system, const Shape& shape) {
  Rigid<Shape> rigid{shape};
  rigid.for_each_atom([&](int atom) {
    rigid.at[atom] = arm(system, shape.tags[0], shape.tags[atom]);
    rigid.inverse_mass[atom] = 1 / system.mass[shape.tags[atom]];
  });
  return rigid;
}

template <class Shape>
void restore_distances(const Shape& shape, System& system) {
  constexpr double farthest_move = 0.3;
  const Rigid<Shape> rigid = rigid_in(system, shape);
  auto restored = rigid.at;
  bool is_near = restore(rigid, restored);
  rigid.for_each_atom([&](int atom) {
    is_near &= norm(restored[atom] - rigid.at[atom]) < farthest_move;
    system.state.position[shape.tags[atom]] += restored[atom] - rigid.at[atom];
  });
  if (is_near) return;
  throw KeyError(
      constraints_key,
      fmt::format(
          "{} are too far from the distances that they should keep; check the bonds' lengths and their units",
          name_particles(tags_of(shape), system.id)));
}

}  // namespace

void project_velocities(System& system) {
  system.constraints.for_each([&](const auto& shape) {
    const auto rigid = rigid_in(system, shape);
    auto velocities = rigid.at;
    rigid.for_each_atom([&](int atom) { velocities[atom] = system.state.velocity[shape.tags[atom]]; });
    rigid.project(velocities);
    rigid.for_each_atom([&](int atom) { system.state.velocity[shape.tags[atom]] = velocities[atom]; });
  });
}

void constrain_system(const Config& config, const std::optional<ConstraintsConfig>& wanted, System& system) {
  const Hydrogens hydrogens(system);
  if (config.hydrogen_mass) repartition(*config.hydrogen_mass, wanted && wanted->water, hydrogens, system);
  if (!wanted) return;
  find_clusters(config, *wanted, hydrogens, system);
  system.constraints.for_each([&](const auto& shape) { restore_distances(shape, system); });
  project_velocities(system);
}

}  // namespace mote
