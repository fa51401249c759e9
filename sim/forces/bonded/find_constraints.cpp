#include "sim/forces/bonded/find_constraints.hpp"

#include <fmt/format.h>

#include <set>
#include "kernels/core/errors.hpp"
#include "sim/base/rotation.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/molecules/networks.hpp"

namespace mote {
namespace {

constexpr const char* constraints_key = "constraints";

Vec3d arm(const System& system, int32_t from, int32_t to) {
  return system.state.box.shortest(system.state.position[to] - system.state.position[from]);
}

double degrees_between(Vec3d a, Vec3d b) { return std::atan2(norm(cross(a, b)), dot(a, b)) / radians_of(1); }

/// The parameters of each type of bond or angle, where the deck or the file gives them.
using KnownTypes = std::vector<std::optional<BondedType>>;

KnownTypes known_types(const ForcesConfig& forces, const BondedStyles& styles,
                       const BondedList& interactions) {
  return find_bonded_parameters(bonded_config(forces, styles.noun).value_or(BondedConfig{}), styles,
                                interactions);
}

/// Returns each bond or angle type's rest value from the deck or the file, or else its mean in the system.
std::vector<double> rest_values(const KnownTypes& parameters, const BondedList& interactions,
                                const System& system) {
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
  for (int32_t type = 0; type < std::ssize(values); ++type) {
    const std::optional<BondedType>& given = parameters[type];
    const bool has_rest =
        given && given->style != "fene" && given->style != "cosine" && given->style != "none";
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
  const std::vector<double> at_rest =
      rest_values(known_types(config.forces, angle_styles(), angles), angles, system);
  for (size_t angle = 0; angle < angles.size(); ++angle)
    degrees[angles[angle][1]] = at_rest[angles.type[angle]];
  return degrees;
}

/// Sorts the bonds that are to keep their lengths into waters, SHAKE clusters and networks.
class ConstraintFinder {
 public:
  ConstraintFinder(const Config& config, const ConstraintsConfig& wanted, const Hydrogens& hydrogens,
                   System& system)
      : config_(config),
        wanted_(wanted),
        hydrogens_(hydrogens),
        system_(system),
        water_of_(system.size(), -1),
        is_hydrogen_(system.size()) {}

  void find() {
    find_waters();
    const std::vector<FixedDistance> distances = held_distances();
    find_clusters_among(distances);
    const BondedList& angles = system_.topology.angles;
    for (size_t angle = 0; angle < angles.size(); ++angle)
      system_.constraints.holds_angle.push_back(is_in_one_water(angles[angle]));
  }

 private:
  bool has_style(size_t bond, std::string_view style) const {
    const std::optional<BondedType>& type = types_[bonds_.type[bond]];
    return type && type->style == style;
  }
  double length_of(size_t bond) const { return lengths_[bonds_.type[bond]]; }
  bool is_in_one_water(std::span<const int32_t> tags) const {
    return water_of_[tags[0]] >= 0 &&
           std::ranges::all_of(tags, [&](int32_t tag) { return water_of_[tag] == water_of_[tags[0]]; });
  }

  /// Returns the length of a topology's bond between a water's hydrogens, for each of them, or else zero.
  std::vector<double> bases_of_waters() const {
    std::vector<double> bases(system_.size());
    for (size_t bond = 0; bond < bonds_.size() && system_.has_force_field; ++bond) {
      if (is_hydrogen_[bonds_[bond][0]] && is_hydrogen_[bonds_[bond][1]])
        bases[bonds_[bond][0]] = bases[bonds_[bond][1]] = length_of(bond);
    }
    return bases;
  }

  void find_waters() {
    for (const HydrogenGroup& one : hydrogens_.hydrogen_groups()) {
      for (const Hydrogen& hydrogen : one.hydrogens) is_hydrogen_[hydrogen.tag] = true;
    }
    const std::vector<double> angles = water_angles(config_, hydrogens_, system_);
    const std::vector<double> bases = bases_of_waters();
    for (const HydrogenGroup& one : hydrogens_.hydrogen_groups()) {
      if (!one.is_water) continue;
      const auto [tag, parent, bond] = one.hydrogens.front();
      const bool is_fixed = has_style(bond, "constraint") && bases[tag] > 0;
      if (is_fixed && !wanted_.water && !std::ranges::all_of(config_.run, &StageConfig::is_empty))
        throw KeyError("constraints.water",
                       "the topology's water is rigid, and has no bonds or angle to make it flexible with; "
                       "GROMACS's files have those under define: [FLEXIBLE]");
      if (!wanted_.water && !is_fixed) continue;
      const double oh = wanted_.oh.value_or(length_of(bond));
      const double hh = bases[tag] > 0 && !wanted_.hoh
                            ? bases[tag] * (oh / length_of(bond))
                            : 2 * oh * std::sin(radians_of(wanted_.hoh.value_or(angles[parent])) / 2);
      const Water& water =
          system_.constraints.waters.emplace_back(Water{{parent, tag, one.hydrogens[1].tag}, oh, hh});
      for (const int32_t member : water.tags) water_of_[member] = parent;
    }
  }

  bool is_wanted(size_t bond) const {
    const std::span<const int32_t> ends = bonds_[bond];
    if (has_style(bond, "constraint")) return true;
    if (has_style(bond, "spring") || has_style(bond, "none") ||
        system_.mass[ends[0]] * system_.mass[ends[1]] == 0)
      return false;
    const auto hydrogens = std::ranges::count_if(ends, [&](int32_t tag) { return is_hydrogen_[tag]; });
    return (wanted_.bonds == HeldBonds::all && hydrogens < 2) ||
           (wanted_.bonds == HeldBonds::hydrogen && hydrogens == 1);
  }

  /// Marks the bonds that are held, and returns those outside rigid water, with any hydrogen second.
  std::vector<FixedDistance> held_distances() {
    std::vector<FixedDistance> distances;
    std::set<std::pair<int32_t, int32_t>> seen;
    for (size_t bond = 0; bond < bonds_.size(); ++bond) {
      const bool is_water = is_in_one_water(bonds_[bond]);
      system_.constraints.holds_bond.push_back(is_water || is_wanted(bond));
      if (is_water || !is_wanted(bond)) continue;
      auto [first, second] = std::ranges::minmax(bonds_[bond]);
      if (water_of_[first] >= 0 || water_of_[second] >= 0 || system_.mass[first] * system_.mass[second] == 0)
        throw KeyError(constraints_key,
                       name_particles(bonds_[bond], system_.id) +
                           " cannot be constrained, since one is a virtual site or in a rigid water");
      if (!seen.emplace(first, second).second) continue;
      if (is_hydrogen_[first]) std::swap(first, second);
      distances.push_back({{first, second}, length_of(bond)});
    }
    return distances;
  }

  /// A SHAKE cluster is an atom with a few distances, whose other ends have none besides.
  void find_clusters_among(std::vector<FixedDistance> distances) {
    std::vector<int32_t> degree(system_.size());
    for (const FixedDistance& distance : distances) {
      for (const int32_t tag : distance.tags) ++degree[tag];
    }
    std::vector<bool> is_in_network(system_.size());
    for (FixedDistance& distance : distances) {
      auto& [center, end] = distance.tags;
      if (degree[end] > degree[center]) std::swap(center, end);
      if (degree[end] > 1 || degree[center] > ShakeCluster::most_constraints)
        is_in_network[center] = is_in_network[end] = true;
    }
    std::ranges::stable_sort(distances, {}, [](const FixedDistance& distance) { return distance.tags[0]; });
    std::vector<ShakeCluster>& clusters = system_.constraints.shake_clusters;
    for (const FixedDistance& distance : distances) {
      if (is_in_network[distance.tags[0]]) {
        system_.constraints.links.push_back(distance);
        continue;
      }
      if (clusters.empty() || clusters.back().tags[0] != distance.tags[0])
        clusters.push_back({{distance.tags[0]}});
      clusters.back().lengths.at(clusters.back().arms) = distance.length;
      clusters.back().tags.at(++clusters.back().arms) = distance.tags[1];
    }
  }

  const Config& config_;
  const ConstraintsConfig& wanted_;
  const Hydrogens& hydrogens_;
  System& system_;
  const BondedList& bonds_ = system_.topology.bonds;
  KnownTypes types_ = known_types(config_.forces, bond_styles(), bonds_);
  std::vector<double> lengths_ = rest_values(types_, bonds_, system_);
  std::vector<int32_t> water_of_;  ///< The oxygen of each atom's rigid water, or else negative.
  std::vector<bool> is_hydrogen_;
};

void find_clusters(const Config& config, const ConstraintsConfig& wanted, const Hydrogens& hydrogens,
                   System& system) {
  ConstraintFinder(config, wanted, hydrogens, system).find();
  if (system.id_range.allreduce_or(!system.constraints.empty())) {
    if (wanted.holds_any()) system.note.constraints = wanted;
  } else if (config.constraints && wanted.holds_any() && !system.has_force_field) {
    throw KeyError(constraints_key,
                   wanted.bonds == HeldBonds::all ? "the system has no bonds"
                   : wanted.bonds == HeldBonds::hydrogen
                       ? "the system has no bonds to hydrogen"
                       : "the system has no bonded water; for other bonds to hydrogen, add bonds: hydrogen");
  }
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

[[noreturn]] void refuse_far_atoms(const std::string& atoms) {
  throw KeyError(
      constraints_key,
      atoms +
          " are too far from the distances that they should keep; check the bonds' lengths and their units");
}

constexpr double farthest_move = 0.3;

template <class Shape>
void restore_distances(const Shape& shape, System& system) {
  const Rigid<Shape> rigid = rigid_in(system, shape);
  auto restored = rigid.at;
  bool is_near = restore(rigid, restored);
  rigid.for_each_atom([&](int atom) {
    is_near &= norm(restored[atom] - rigid.at[atom]) < std::max(farthest_move, 0.2 * norm(rigid.at[1]));
    system.state.position[shape.tags[atom]] += restored[atom] - rigid.at[atom];
  });
  if (!is_near) refuse_far_atoms(name_particles(tags_of(shape), system.id));
}

}  // namespace

void project_velocities(System& system) {
  project_networks(system);
  system.constraints.for_each_cluster([&](const auto& shape) {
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
  if (wanted) find_clusters(config, *wanted, hydrogens, system);
}

void meet_constraints(System& system) {
  system.constraints.for_each_cluster([&](const auto& shape) { restore_distances(shape, system); });
  // Beads are large, and are often built with no regard to their constraints.
  if (const std::optional<int32_t> tag = restore_networks(system, 10 * farthest_move))
    refuse_far_atoms(fmt::format("particle {} and those constrained to it", system.id[*tag]));
  project_velocities(system);
}

}  // namespace mote
