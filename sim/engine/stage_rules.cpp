#include "sim/engine/stage_rules.hpp"

#include <fmt/format.h>

#include "sim/base/vectors.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/engine/heat_current.hpp"
#include "sim/model/group_members.hpp"
#include "sim/molecules/site_table.hpp"

namespace mote {
namespace {

/// The two axes of each component of an UpperTriangular.
constexpr std::array<std::array<int, 2>, 6> component_axes = {
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

bool repeats_along(const Box& box, int component) {
  return box.periodic(component_axes.at(component)[0]) && box.periodic(component_axes.at(component)[1]);
}

double strain_by(const Ramp& rate, double time, double duration) {
  return time * rate.at(duration > 0 ? time / duration / 2 : 0);
}

void check_deformation(const DeformConfig& deform, const Box& box, double duration) {
  for (int k = 0; k < 6; ++k) {
    if (!deform.rates.at(k)) continue;
    if (!repeats_along(box, k))
      throw InputError(fmt::format(
          "deform.{} needs a box that is periodic there; for an open one, move a group", strain_names.at(k)));
    const std::optional<Ramp>& rate = deform.rates[k]->engineering_rate;
    constexpr int samples = 16;
    for (int sample = 1; rate && k < 3 && sample <= samples; ++sample) {
      if (strain_by(*rate, duration * sample / samples, duration) <= -1)
        throw InputError(
            fmt::format("deform.{} would squeeze the box to nothing before the stage ends", strain_names[k]));
    }
  }
}

void check_strain(const StrainConfig& strain, const System& system) {
  for (int k = 0; k < 6; ++k) {
    if (strain.components.at(k) && !repeats_along(system.state.box, k))
      throw InputError(fmt::format("strain.{} needs a box that is periodic there", strain_names.at(k)));
  }
  if (system.has_rigid_parts())
    throw InputError("strain cannot go with constraints or virtual sites; use deform");
}

void check_recoil(const StageConfig& stage, const System& system) {
  if (system.has_rigid_parts()) throw InputError("recoil cannot go with constraints or virtual sites");
  const std::vector<std::uint8_t> recoils = recoiling_particles(stage.recoil.value(), system);
  for (const std::vector<std::uint8_t>& taken :
       {DrivenGroups(stage, system).by_tag, BathGroups(stage, system).by_tag}) {
    for (size_t entry = 0; entry < taken.size(); ++entry) {
      if (recoils[entry] != 0 && taken[entry] != 0)
        throw InputError("a particle that recoils cannot be held, moved or in a thermostat's group");
    }
  }
}

void check_sites_follow(const System& system, std::span<const std::uint8_t> by_tag) {
  // The templates of molecules have no ids, and each rank checks its own sites.
  if (system.mass.empty()) return;
  const BondedList& sites = system.topology.named(virtual_site_kind);
  for (size_t k = 0; k < sites.size(); ++k) {
    const int32_t site = sites[k][0];
    if (by_tag[site] != 0 &&
        std::ranges::any_of(sites[k], [&](int32_t tag) { return by_tag[tag] != by_tag[site]; }))
      throw InputError(
          fmt::format("particle {} is a virtual site, so it can be held or moved only with all its parents",
                      system.id[site]));
  }
}

}  // namespace

DrivenGroups::DrivenGroups(const StageConfig& stage, const System& system) {
  std::vector<MoveConfig> groups(stage.move.begin(), stage.move.end());
  for (const std::string& name : stage.hold) groups.push_back({name});
  if (groups.empty()) return;
  by_tag.resize(system.size());
  for (const MoveConfig& driven : groups) {
    velocities.push_back(driven.velocity);
    std::vector<double> own_masses;
    for (const int32_t tag : group_members(system, driven.group)) {
      if (by_tag[tag] > stage.move.size()) continue;
      if (by_tag[tag] != 0) {
        if (groups[by_tag[tag] - 1].group == driven.group)
          throw InputError(fmt::format("the group '{}' is held or moved more than once", driven.group));
        throw InputError(fmt::format("particle {} is in both '{}' and '{}', and can follow only one",
                                     system.id[tag], groups[by_tag[tag] - 1].group, driven.group));
      }
      by_tag[tag] = static_cast<std::uint8_t>(velocities.size());
      if (!system.mass.empty()) own_masses.push_back(system.mass[tag]);
      particles += system.mass.empty() || system.mass[tag] > 0 ? 1 : 0;
    }
    masses.push_back(system.id_range.allreduce_exact_sum(own_masses));
  }
  system.constraints.for_each([&](const auto& shape) {
    for (const int32_t tag : tags_of(shape)) {
      if (by_tag[tag] == by_tag[shape.tags[0]]) continue;
      throw InputError(fmt::format(
          "{} are constrained together, so they must all be held or moved by one group, or none of them",
          name_particles(tags_of(shape), system.id)));
    }
    if (by_tag[shape.tags[0]] != 0) constraints += shape.constraints();
  });
  check_sites_follow(system, by_tag);
  particles = system.id_range.allreduce_sum(particles);
  constraints = system.id_range.allreduce_sum(constraints);
  if (!system.id_range.is_whole()) by_tag = DrivenGroups(stage, system.molecule_templates()).by_tag;
}

std::vector<Vec3d> DrivenGroups::velocities_at(double fraction) const {
  return mapped(velocities, [&](const Vec3<Ramp>& velocity) { return vector_at(velocity, fraction); });
}

double DrivenGroups::motion_at(double fraction) const {
  double sum = 0;
  for (size_t k = 0; k < masses.size(); ++k) sum += masses[k] * norm2(vector_at(velocities[k], fraction));
  return sum;
}

BathGroups::BathGroups(const StageConfig& stage, const System& system) : by_tag(system.size()) {
  const DrivenGroups driven(stage, system);
  const std::vector<bool> is_site = SiteTable(system).is_site;
  for (const GroupThermostatConfig& bath : stage.group_thermostats) {
    const auto number = static_cast<std::uint8_t>(degrees.size() + 1);
    int64_t count = 0;
    for (const int32_t tag : group_members(system, bath.group)) {
      const int32_t entry = system.id_range.is_whole() ? tag : system.entry[tag];
      if (std::exchange(by_tag[tag], number) != 0 || (!driven.by_tag.empty() && driven.by_tag[entry] != 0))
        throw InputError(
            fmt::format("particle {} is in the thermostat's group '{}', and is also held, moved or in "
                        "another thermostat's",
                        system.id[tag], bath.group));
      count += is_site[tag] ? 0 : system.dimensions;
    }
    system.constraints.for_each([&](const auto& shape) {
      const auto members =
          std::ranges::count(tags_of(shape), number, [&](int32_t tag) { return by_tag[tag]; });
      if (members == 0) return;
      if (members < shape.atoms() || bath.kind != ThermostatKind::bussi)
        throw InputError(
            fmt::format("{} are constrained together, so their thermostat must be bussi, and have them all",
                        name_particles(tags_of(shape), system.id)));
      count -= shape.constraints();
    });
    degrees.push_back(static_cast<double>(system.id_range.allreduce_sum(count) - system.dimensions));
    if (bath.kind == ThermostatKind::bussi && degrees.back() < 1)
      throw InputError(fmt::format("the group '{}' has too few particles for bussi", bath.group));
  }
  if (system.id_range.is_whole()) return;
  by_tag.assign(system.molecule_templates().size(), 0);
  for (size_t group = 0; group < degrees.size(); ++group) {
    for (const int32_t entry :
         group_members(system.molecule_templates(), stage.group_thermostats[group].group))
      by_tag[entry] = static_cast<std::uint8_t>(group + 1);
  }
}

std::vector<std::uint8_t> recoiling_particles(const RecoilConfig& recoil, const System& system) {
  std::vector<std::uint8_t> is_member(system.molecule_templates().size());
  for (const int32_t entry : group_members(system.molecule_templates(), recoil.group)) is_member[entry] = 1;
  return is_member;
}

UpperTriangular strain_map(const StrainConfig& strain) {
  UpperTriangular map = UpperTriangular::identity();
  for (int k = 0; k < 6; ++k) map[k] += strain.components.at(k).value_or(0);
  return map;
}

static bool changes_momentum(const ForcesConfig& forces, const System& system, MomentumChange how) {
  return std::ranges::any_of(kinds_in(forces), [&](const TermKind* kind) {
    return kind->needs(forces).momentum == how && kind->acts_on(system);
  });
}

bool is_free_to_drift(const StageConfig& stage, const ForcesConfig& forces, const System& system) {
  return !stage.has_thermostat(ThermostatKind::langevin) &&
         !stage.has_group_thermostat(ThermostatKind::langevin) && stage.hold.empty() && stage.move.empty() &&
         !changes_momentum(forces, system, MomentumChange::confined);
}

bool conserves_momentum(const StageConfig& stage, const ForcesConfig& forces, const System& system) {
  return is_free_to_drift(stage, forces, system) && !changes_momentum(forces, system, MomentumChange::pushed);
}

double degrees_of_freedom(const StageConfig& stage, const ForcesConfig& forces, const System& system) {
  const DrivenGroups driven_groups(stage, system);
  const int64_t driven = driven_groups.particles;
  int64_t constraints = 0;
  system.constraints.for_each([&](const auto& shape) { constraints += shape.constraints(); });
  constraints = system.id_range.allreduce_sum(constraints) - driven_groups.constraints;
  const int64_t free = system.total() - driven - collective_count_sites(system) -
                       (conserves_momentum(stage, forces, system) ? 1 : 0);
  return static_cast<double>(system.dimensions * free - constraints);
}

// DPD's noise is in the accelerations, and there it is the whole steps' velocities that have no bias.
double half_step_of(const StageConfig& stage, const ForcesConfig& forces) {
  const bool is_verlet = !stage.minimize && !stage.substeps && !stage.is_high_accuracy() && !stage.blocks;
  return is_verlet && !forces.has_friction() ? stage.verlet_step(stage.dt.value()) / 2 : 0;
}

double half_step_before(const Config& config, size_t stage) {
  while (stage-- > 0) {
    const StageConfig& before = config.run[stage];
    if (!before.is_empty()) return half_step_of(before, config.forces_of(before));
  }
  return 0;
}

FreeStrains free_strains(const PressureConfig& config, const std::optional<DeformConfig>& deform,
                         const Box& box) {
  const Coupling coupling = config.coupling.value();
  const auto is_imposed = [&](int k) { return deform && deform->rates.at(k); };
  FreeStrains free{.together = coupling == Coupling::isotropic,
                   .xy_together = coupling == Coupling::semi_isotropic};
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_available = box.periodic(axis) && !is_imposed(axis);
    if (config.along.at(axis) && !is_available)
      throw InputError(
          fmt::format("a pressure along {} needs an axis that is periodic and not deformed", "xyz"[axis]));
    if (is_available && (config.along[axis] || config.pressure)) free.mask[axis] = 1;
  }
  for (int k = 3; k < 6 && coupling == Coupling::triclinic; ++k)
    free.mask[k] = repeats_along(box, k) && !is_imposed(k) ? 1 : 0;
  if (free.xy_together && free.mask[0] * free.mask[1] == 0)
    throw InputError(
        "semi_isotropic needs a pressure along both x and y, which must be periodic and not deformed");
  if (free.mask.trace() == 0) throw InputError("a pressure needs an axis that is periodic and not deformed");
  return free;
}

Vec3d pressure_at(const PressureConfig& config, double fraction, const Units& units) {
  Vec3d pressure;
  for (int axis = 0; axis < 3; ++axis)
    pressure[axis] = config.along.at(axis).value_or(config.pressure.value_or(0)).at(fraction) /
                     units.energy_density_to_pressure;
  return pressure;
}

UpperTriangular imposed_rate(const DeformConfig& deform, double begin, double end, double duration) {
  UpperTriangular rates;
  for (int k = 0; k < 6; ++k) {
    if (!deform.rates.at(k) || end <= begin) continue;
    const StrainRateConfig& given = *deform.rates[k];
    const Ramp rate = given.rate();
    rates[k] = rate.at((begin + end) / 2 / duration);
    if (given.engineering_rate && k < 3)
      rates[k] =
          std::log1p(rates[k] * (end - begin) / (1 + strain_by(rate, begin, duration))) / (end - begin);
  }
  return rates;
}

void check_stage_rules(const StageConfig& stage, const ForcesConfig& forces, const System& system,
                       double duration) {
  const Box& box = system.state.box;
  for (const PushConfig& push : stage.push) group_members(system, push.group);
  if (degrees_of_freedom(stage, forces, system) < 1 && (stage.rescales() || stage.changes_box()))
    throw InputError("no particle is free to move, so there is no temperature to work with");
  const auto is_tied_to_edges = [&](const TermKind* kind) {
    return !kind->needs(forces).follows_shear && kind->acts_on(system);
  };
  if ((stage.shears() || (stage.strain && stage.strain->shears())) &&
      std::ranges::any_of(kinds_in(forces), is_tied_to_edges))
    throw InputError("restraints cannot follow a box that is sheared, or whose tilts are free");
  if (stage.strain) check_strain(*stage.strain, system);
  if (!stage.group_thermostats.empty()) std::ignore = BathGroups(stage, system);
  if (stage.recoil) check_recoil(stage, system);
  if (const std::string obstacle = stage.heat_drive ? obstacle_to_heat_current(forces, system) : "";
      !obstacle.empty())
    throw InputError("heat_drive: " + obstacle);
  if (stage.deform) check_deformation(*stage.deform, box, duration);
  if (stage.barostat) free_strains(*stage.barostat, stage.deform, box);
  if (stage.minimize && stage.minimize->box) free_strains(*stage.minimize->box, {}, box);
}

}  // namespace mote
