#include "sim/checks/sanity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/config/pair_styles.hpp"
#include "sim/forces/unused_input.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct TimeScale {
  double value;
  const char* name;
  double shortest_step;  ///< These three are in units of the scale.
  double usual_step;
  double longest_step;
};

TimeScale collision_time(const PairConfig& vdw, const System& system, const Units& units) {
  const PairTable table = resolve_pairs(vdw, system);
  const std::vector<TypeCensus> types = system.type_census();
  double shortest = infinity;
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b < table.types; ++b) {
      const auto [epsilon, sigma] = table.first_vdw(a, b);
      if (epsilon * sigma == 0 || types[b].count == 0) continue;
      shortest = std::min(shortest, sigma * std::sqrt(types[a].lightest * units.mv2_to_energy / epsilon));
    }
  }
  return {shortest, "sigma sqrt(m / epsilon)", 2e-5, 0.005, 0.03};
}

/// The least radius about any of a sample of the bodies that holds a tenth of the others in it.
double clump_size(const System& system) {
  const int32_t stride = divide_up(system.size(), 256);
  double least = infinity;
  for (int32_t i = 0; i < system.size(); i += stride) {
    std::vector<double> distances;
    for (int32_t j = 0; j < system.size(); j += stride)
      distances.push_back(norm(system.state.position[j] - system.state.position[i]));
    const auto tenth = distances.begin() + 1 + std::ssize(distances) / 10;
    std::nth_element(distances.begin(), tenth, distances.end());
    least = std::min(least, *tenth);
  }
  return least;
}

TimeScale dynamical_time(const GravityConfig& gravity, const System& system) {
  const double mass = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
  if (mass == 0 || system.size() < 2) return {infinity};
  Vec3d center;
  for (int32_t i = 0; i < system.size(); ++i) center += system.state.position[i] * (system.mass[i] / mass);
  std::vector<double> radii(system.size());
  for (int32_t i = 0; i < system.size(); ++i) radii[i] = norm(system.state.position[i] - center);
  const auto median = radii.begin() + system.size() / 2;
  std::nth_element(radii.begin(), median, radii.end());
  const double radius = std::max(*median, gravity.softening);
  // The system may be far-flung clumps, whose own time scale is much shorter.
  const double clump = std::min(1.0, clump_size(system) / radius);
  return {std::sqrt(radius * radius * radius / (gravity.constant.value() * mass)), "sqrt(r^3 / G M)",
          1e-8 * std::pow(clump, 1.5), 0.01, 0.5};
}

/// A bond to hydrogen vibrates in about 10 fs, and Verlet's method needs ten steps to follow that.
void warn_of_flexible_hydrogens(const Config& config, const System& system, const Hydrogens& hydrogens,
                                std::vector<std::string>& warnings) {
  const std::vector<bool>& is_held = system.constraints.holds_bond;
  int64_t flexible = 0;
  double lightest = infinity;
  for (const HydrogenGroup& hydrogen_group : hydrogens.hydrogen_groups()) {
    for (const Hydrogen& hydrogen : hydrogen_group.hydrogens) {
      if (!is_held.empty() && is_held[hydrogen.bond]) continue;
      ++flexible;
      lightest = std::min(lightest, system.mass[hydrogen.tag]);
    }
  }
  flexible = system.id_range.allreduce_sum(flexible);
  lightest = system.id_range.allreduce_min(lightest);
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    const double femtoseconds = stage.dt.value_or(0) * units_of(config.units).si->time / 1e-15;
    if (stage.minimize) continue;
    const bool has_bond_forces = config.forces_of(stage).uses("bonds");
    const double longest = std::sqrt(lightest);
    if (femtoseconds <= 1.01 * longest) continue;
    const std::string key = fmt::format("run.{}.dt", index);
    const std::string message = fmt::format(
        "{} bonds to hydrogen are flexible, and vibrate too fast for a step of {:g} fs; add constraints: "
        "{{bonds: hydrogen}}{}",
        flexible, femtoseconds, has_bond_forces ? fmt::format(", or take {:.2g} fs at most", longest) : "");
    if (femtoseconds > 1.5 * longest && has_bond_forces && !stage.is_empty()) throw KeyError(key, message);
    warnings.push_back(fmt::format("{}: {}", key, message));
  }
}

void warn_of_short_cutoff(const PairConfig& vdw, const System& system, std::vector<std::string>& warnings) {
  const PairTable table = resolve_pairs(vdw, system);
  for (int32_t type = 0; type < table.types; ++type) {
    const auto [epsilon, sigma] = table.first_vdw(type, type);
    const double cutoff = table.pairs[table.index(type, type)].cutoff;
    if (epsilon == 0 || cutoff >= sigma) continue;
    const std::string key = key_of(vdw) + ".cutoff";
    const std::string message = fmt::format("{:g} is less than type {}'s sigma of {:g}. Check the units",
                                            cutoff, system.type_names[type], sigma);
    // Particles would pass through each other until they met a wall of hundreds of epsilon.
    if (cutoff > 0 && cutoff < 0.7 * sigma) throw KeyError(key, message);
    return warnings.push_back(fmt::format("{}: {}", key, message));
  }
}

void warn_of_fast_strain(const StageConfig& stage, size_t index, std::vector<std::string>& warnings) {
  constexpr double most_in_a_step = 0.01;
  for (size_t k = 0; k < strain_names.size() && stage.deform; ++k) {
    const std::optional<StrainRateConfig>& given = stage.deform->rates.at(k);
    if (!given) continue;
    const double strain = given->fastest() * stage.dt.value_or(0);
    if (strain <= most_in_a_step) continue;
    warnings.push_back(
        fmt::format("run.{}.deform.{}: this rate gives a strain of {:.3g} in one step. Check the units",
                    index, strain_names.at(k), strain));
  }
}

}  // namespace

std::vector<std::string> doubtful_time_steps(const Config& config, const System& system) {
  const Units& units = units_of(config.units);
  TimeScale scale{infinity};
  if (config.forces.gravity) scale = dynamical_time(*config.forces.gravity, system);
  // The fastest vibrations of solids take 50 to 200 fs.
  if (config.forces.has_many_body() && units.si)
    scale = {1e-13 / units.si->time, "of vibration", 1e-4, 0.02, 0.2};
  if (const PairConfig* vdw = vdw_term_of(config.forces)) {
    const TimeScale collisions = collision_time(*vdw, system, units);
    if (collisions.value < scale.value) scale = collisions;
  }
  std::vector<std::string> warnings;
  if (is_atomic(config.units)) {
    const Hydrogens hydrogens(system);
    if (system.id_range.allreduce_or(!hydrogens.hydrogen_groups().empty())) {
      scale = {1e-13 / units.si->time, "of a molecule's turning", 1e-4, 0.02, 0.06};
      warn_of_flexible_hydrogens(config, system, hydrogens, warnings);
    }
  }
  for (size_t index = 0; index < config.run.size() && std::isnormal(scale.value); ++index) {
    // An adaptive stage's dt, and that of block steps, is only the longest. Brownian dynamics has another
    // scale.
    if (config.run[index].is_brownian() || config.run[index].substeps || config.run[index].is_adaptive() ||
        config.run[index].blocks || config.run[index].minimize)
      continue;
    const double dt = config.run[index].dt.value();
    if (dt >= scale.shortest_step * scale.value && dt <= scale.longest_step * scale.value) continue;
    const std::string unit = units.time_name.empty() ? "" : fmt::format(" {}", units.time_name);
    warnings.push_back(
        fmt::format("run.{}.dt: a time step of {:g}{} is very {} for this system, whose time scale {} is "
                    "{:.3g}{}; a usual step is {:.2g}{}. Check the units",
                    index, dt, unit, dt > scale.usual_step * scale.value ? "long" : "short", scale.name,
                    scale.value, unit, scale.usual_step * scale.value, unit));
  }
  return warnings;
}

std::vector<std::string> doubtful_settings(const Config& config, const System& system) {
  std::vector<std::string> warnings;
  if (config.forces.only_gravity()) return warnings;
  check_input_is_used(config, system, warnings);
  for (size_t index = 0; index < config.run.size(); ++index)
    warn_of_fast_strain(config.run[index], index, warnings);
  if (const PairConfig* vdw = vdw_term_of(config.forces)) warn_of_short_cutoff(*vdw, system, warnings);
  const double density = system.total() / system.state.box.volume();
  if (is_atomic(config.units) && system.state.box.fully_periodic() && density > 2) {
    warnings.push_back(fmt::format(
        "system: it has {:.3g} atoms in a cubic angstrom, where diamond has 0.18. Check the units", density));
  }
  return warnings;
}

}  // namespace mote
