#include "io/deck/sections/batching.hpp"

#include "io/deck/sections/declarations.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/neighbors/triad_layout.hpp"

namespace mote {
namespace {

void clear_own_numbers(StageConfig& stage, bool minimizes_in_double) {
  stage.name.reset();
  stage.output.reset();
  stage.until.reset();
  if (stage.is_high_accuracy()) {
    stage = {.integrator = stage.integrator, .megno = stage.megno, .backward = stage.backward};
    return;
  }
  // Brownian dynamics takes its step from the damping, and a slow chain has a step of its own.
  if (stage.thermostat) {
    const double kind_of_step = stage.has_slow_chain() ? 1 : 0;
    stage.thermostat = {stage.thermostat->kind, 0,
                        stage.is_brownian() ? stage.thermostat->damping : kind_of_step};
  }
  const auto clear_pressures = [](PressureConfig& target) {
    if (target.pressure) target.pressure = 0;
    for (std::optional<Ramp>& along : target.along) along = along ? std::optional<Ramp>(0) : std::nullopt;
  };
  if (stage.barostat) {
    clear_pressures(*stage.barostat);
    stage.barostat->damping = 0;
  }
  if (stage.minimize) stage.minimize->force = minimizes_in_double ? 0 : 1;
  if (stage.minimize && stage.minimize->box) clear_pressures(*stage.minimize->box);
  for (size_t k = 0; stage.deform && k < stage.deform->rates.size(); ++k) {
    if (stage.deform->rates.at(k)) stage.deform->rates.at(k).emplace();
  }
}

bool have_same_lists(const ForcesConfig& forces, const System& one, const System& other) {
  if (!forces.needs_lists() ||
      UpperTriangular::edges_of(one.state.box) == UpperTriangular::edges_of(other.state.box))
    return true;
  const ListRange range = list_range_of(forces, one);
  return cell_reach(one.state.box, range) == cell_reach(other.state.box, range);
}

/// Charged replicas share their tables by tag, their triads and the shape of the mesh.
bool have_same_charges(const ForcesConfig& forces, const System& one, const System& other) {
  return !forces.uses("charges") ||
         (one.charge == other.charge && one.type == other.type &&
          UpperTriangular::edges_of(one.state.box) == UpperTriangular::edges_of(other.state.box) &&
          (!forces.needs_lists() || have_same_triads(one, other, list_range_of(forces, one).cutoff)));
}

bool have_same_molecules(const System& one, const System& other) {
  return one.topology == other.topology && one.restraints.empty() == other.restraints.empty() &&
         one.constraints.waters == other.constraints.waters &&
         one.constraints.shake_clusters == other.constraints.shake_clusters &&
         one.constraints.links == other.constraints.links && (one.topology.empty() || one.type == other.type);
}

}  // namespace

std::string obstacle_to_sharing(const Config& config) {
  std::string obstacle = obstacle_in(config.forces, &TermNeeds::obstacle_to_batching);
  for (const StageConfig& stage : config.run) {
    if (obstacle.empty() && stage.forces)
      obstacle = obstacle_in(stage.forces->given, &TermNeeds::obstacle_to_batching);
  }
  if (!obstacle.empty()) return obstacle;
  if (std::ranges::any_of(config.run, [](const StageConfig& stage) { return stage.substeps.has_value(); }))
    return "adaptive steps";
  for (const StageConfig& stage : config.run) {
    if (stage.mass_loss) return "mass_loss";
    if (stage.method().finds_events) continue;
    if (stage.merges()) return "merging by a method other than hybrid";
    if (stage.remove || stage.log_encounters)
      return "remove or log_encounters, by a method other than hybrid";
  }
  if (config.forces.gravity && config.forces.gravity->small_below) return "small_below";
  if (movie_of(config)) return "output.render";
  const auto is_for_planets = [](const StageConfig& stage) {
    return stage.method().make_ensemble.value != nullptr;
  };
  const bool suits = !config.forces.gravity || std::ranges::all_of(config.run, is_for_planets);
  return suits ? "" : "gravity by a method other than ias15, whfast or hybrid";
}

std::string obstacle_to_sharing(const Config& config, const System& system) {
  if (std::string obstacle = obstacle_to_sharing(config); !obstacle.empty() || !config.forces.gravity)
    return obstacle;
  if (is_few_body_gravity(*config.forces.gravity, system)) return "";
  return system.size() > max_few_bodies
             ? "gravity among more than " + std::to_string(max_few_bodies) + " bodies"
             : "softened gravity";
}

bool shares_only_among_copies(const Config& config) {
  const auto has_charges = [&](const StageConfig& stage) { return config.forces_of(stage).uses("charges"); };
  return config.tempers() || std::ranges::any_of(config.run, has_charges);
}

int64_t most_in_a_batch(const Config& config, const System& system) {
  // A GPU gains nothing from more, and this many fit a small one.
  constexpr int64_t most_particles = 1 << 22;
  if (!obstacle_to_sharing(config, system).empty()) return 1;
  return config.tempers() ? config.copies.value() : std::max<int64_t>(1, most_particles / system.size());
}

std::string shared_settings(Config config) {
  for (StageConfig& stage : config.run) clear_own_numbers(stage, config.minimizes_in_double(stage));
  return to_json(write_config(
      {.units = config.units, .dimensions = config.dimensions, .forces = config.forces, .run = config.run}));
}

bool can_share_launches(const Config& config, const System& one, const System& other) {
  if (one.size() != other.size() || one.state.box.boundary != other.state.box.boundary) return false;
  if (config.forces.gravity) return true;
  if (one.type_names != other.type_names || one.type_counts() != other.type_counts() ||
      one.pair_coefficients != other.pair_coefficients || !have_same_molecules(one, other))
    return false;
  const auto suits = [&](const ForcesConfig& forces) {
    const Box& box = one.state.box;
    const bool has_same_faces = box.origin == other.state.box.origin && box.size == other.state.box.size;
    return have_same_lists(forces, one, other) && have_same_charges(forces, one, other) &&
           (has_same_faces || !any_term(forces, &TermNeeds::reads_first_box));
  };
  return suits(config.forces) && std::ranges::none_of(config.run, [&](const StageConfig& stage) {
           const bool drives = !stage.groups().empty();
           return (stage.forces && !suits(config.forces_of(stage))) ||
                  (drives && one.groups != other.groups) || (!stage.move.empty() && one.mass != other.mass);
         });
}

}  // namespace mote
