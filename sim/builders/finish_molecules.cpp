#include "sim/builders/finish_molecules.hpp"
#include <map>
#include "sim/builders/make_part.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/forces/bonded/find_constraints.hpp"
#include "sim/molecules/site_table.hpp"

namespace mote {

/// Draws a part's velocities for its final masses. The motions that constraints allow get exactly the
/// temperature that was asked for.
static void draw_constrained_velocities(const Config& config, size_t index, std::span<const int32_t> part_of,
                                        const SiteTable& sites, System& system) {
  const PartConfig& recipe = config.system[index];
  const auto is_own = [&](int32_t tag) { return part_of[tag] == static_cast<int32_t>(index); };
  std::vector<int32_t> tags;
  std::vector<double> masses;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (!is_own(tag) || sites.is_site[tag]) continue;
    tags.push_back(tag);
    masses.push_back(system.mass[tag]);
  }
  const IdRange id_range = IdRange::of(system.id_range.ranks, tags.size());
  std::vector<Vec3d> drawn(tags.size());
  draw_velocities(drawn, masses, recipe.velocities->temperature, units_of(config.units),
                  PartRandom::of(config, index), id_range, system.dimensions);
  std::vector<Vec3d>& velocity = system.state.velocity;
  for (size_t k = 0; k < tags.size(); ++k) velocity[tags[k]] = drawn[k];
  project_velocities(system);

  const double before =
      id_range.allreduce_exact_sum(tags.size(), [&](size_t k) { return masses[k] * norm2(drawn[k]); });
  const double after = id_range.allreduce_exact_sum(
      tags.size(), [&](size_t k) { return masses[k] * norm2(velocity[tags[k]]); });
  int64_t constraints = 0;
  system.constraints.for_each(
      [&](const auto& shape) { constraints += is_own(shape.tags[0]) ? shape.constraints() : 0; });
  const double all_degrees = system.dimensions * static_cast<double>(std::ssize(tags) + id_range.others - 1);
  const double degrees = all_degrees - static_cast<double>(id_range.allreduce_sum(constraints));
  const double factor = after > 0 ? std::sqrt(before / after * degrees / all_degrees) : 0;
  for (const int32_t tag : tags) velocity[tag] = velocity[tag] * factor + recipe.velocity;
}

void take_position_restraints(System& system) {
  const BondedList list = system.topology.named(position_restraint_kind);
  if (std::erase_if(system.topology.others,
                    [](const auto& other) { return other.first == position_restraint_kind; }) == 0)
    return;
  std::map<std::string_view, std::span<const double>> rows;
  for (const Coefficients::Row& row : list.coefficients.rows) rows[row.types.front()] = row.values;
  for (size_t k = 0; k < list.size(); ++k) {
    const int32_t tag = list[k][0];
    const std::span<const double> v = rows[list.type_names[list.type[k]]];
    if (v.size() != 7) throw KeyError("system", "a position restraint has no parameters");
    system.restraints.push_back({static_cast<int32_t>(system.id_range.first) + tag,
                                 system.molecule[tag],
                                 system.state.position[tag] + Vec3d{v[4], v[5], v[6]},
                                 {v[0], v[1], v[2]},
                                 v[3]});
  }
  system.restraints = system.id_range.allgatherv(std::move(system.restraints));
}

void start_molecules(const Config& config, const std::optional<ConstraintsConfig>& constraints,
                     std::span<const int32_t> part_of, bool moves_atoms, System& system) {
  const SiteTable sites(system);
  constrain_system(config, constraints, system);
  if (moves_atoms) meet_constraints(system);
  sites.place(system.state);
  for (size_t index = 0; index < config.system.size(); ++index) {
    if (config.system[index].velocities)
      with_key(part_key(index, "velocities"),
               [&] { draw_constrained_velocities(config, index, part_of, sites, system); });
  }
}

}  // namespace mote
