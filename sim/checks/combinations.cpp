#include "sim/checks/combinations.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/flatten.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/forces/bonded_images.hpp"

namespace mote {
namespace {

void check_tempered_stage(const Config& config, size_t index) {
  const StageConfig& stage = config.run[index];
  const auto refuse_if = [&](bool is_wrong, const char* message) {
    if (is_wrong) throw KeyError(fmt::format("run.{}.tempering", index), message);
  };
  refuse_if(!stage.push.empty(), "this cannot go with push, whose work the exchanges do not count");
  refuse_if(stage.max_move.has_value(), "this cannot go with max_move, which cools the hotter copies");
  refuse_if(config.forces_of(stage).has_friction(),
            "this cannot go with dpd's temperature, which is the same in every copy");
  for (size_t item = 0; item < config.observe.size(); ++item) {
    const ObservableConfig& observable = config.observe[item];
    if (!observable.is_time_correlation() || !observable.watches(stage.called(index))) continue;
    throw KeyError(fmt::format("observe.{}", item),
                   fmt::format("in run.{}, tempering trades the particles for others, so they have no time "
                               "correlation; list the other `stages`",
                               index));
  }
}

/// The axis along which all the particles have one coordinate, if there is one.
std::optional<int> flat_axis(const System& system) {
  // A molecule of a few atoms is often flat by its nature.
  constexpr int32_t fewest_particles = 8;
  for (int axis = 2; axis >= 0 && system.total() >= fewest_particles; --axis) {
    double low = INFINITY;
    double high = -low;
    for (const Vec3d position : system.state.position) {
      low = std::min(low, position[axis]);
      high = std::max(high, position[axis]);
    }
    if (is_one_plane(system.id_range.allreduce_min(low), system.id_range.allreduce_max(high))) return axis;
  }
  return std::nullopt;
}

/// A sheet such as graphene has room above it and moves out of its plane. Anything else may be meant as a
/// system of two dimensions.
void check_flat_start(const Config& config, const StageConfig& stage, const System& system) {
  const std::optional<int> axis = config.is_flat() ? std::nullopt : flat_axis(system);
  if (!axis) return;
  const auto moves = [&](const auto& test) {
    return system.id_range.allreduce_or(std::ranges::any_of(system.state.velocity, test));
  };
  const bool leaves = moves([&](Vec3d velocity) { return leaves_plane(velocity, *axis); });
  const bool slides = !leaves && moves([](Vec3d velocity) { return velocity != Vec3d{}; });
  const std::string key = config.dimensions ? "dimensions" : "system";
  const std::string lies = fmt::format("all the particles have the same {}", "xyz"[*axis]);
  if (slides && stage.rescales()) {
    throw KeyError(key,
                   lies +
                       " and none moves that way, so the thermostat would count a third dimension that "
                       "never gets any heat; give dimensions: 2 for a system in the xy plane, or draw new "
                       "`velocities`");
  }
  const bool is_built =
      std::ranges::all_of(config.system, [](const PartConfig& part) { return part.lattice.has_value(); });
  const bool has_no_room = system.has_box && !is_built &&
                           system.state.box.perpendicular_width(*axis) <= (is_atomic(config.units) ? 2 : 1.5);
  if (config.dimensions || !(slides || has_no_room || (!leaves && stage.rescales()))) return;
  throw KeyError(key,
                 lies + "; give dimensions: 2 if they are to stay in the xy plane, or else dimensions: 3");
}

/// `max_move` is for overlaps. It would take away the energy of a recoil or a projectile.
void check_fast_particles(const StageConfig& stage, size_t index, const System& system) {
  // Thermal motion gives no particle this many times the median energy.
  constexpr double far_above = 30;
  const std::vector<Vec3d>& velocity = system.state.velocity;
  const double limit = stage.max_move.value() / stage.dt.value();
  const auto motion = [&](int32_t tag) { return system.mass[tag] * norm2(velocity[tag]); };
  std::pair<double, int64_t> fastest;
  double speed = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (norm(velocity[tag]) <= limit) continue;
    fastest = std::max(fastest, {motion(tag), system.id[tag]});
    speed = std::max(speed, norm(velocity[tag]));
  }
  const double most = system.id_range.allreduce_max(fastest.first);
  int64_t slow = 0;
  for (int32_t tag = 0; tag < system.size(); ++tag) slow += far_above * motion(tag) < most ? 1 : 0;
  if (2 * system.id_range.allreduce_sum(slow) < system.total()) return;
  const int64_t id = system.id_range.allreduce_max(fastest.first == most ? fastest.second : 0);
  speed = system.id_range.allreduce_max(speed);
  throw KeyError(
      fmt::format("run.{}.max_move", index),
      fmt::format("particle {} starts so fast that this would take away the energy that it was given; "
                  "remove max_move, and use a dt below {:.2g}",
                  id, *stage.max_move / speed));
}

void check_drift(size_t index, const System& system) {
  const std::vector<double> sums = system.id_range.allreduce_exact_sums(5, [&](const auto& add) {
    for (int32_t tag = 0; tag < system.size(); ++tag) {
      const Vec3d momentum = system.state.velocity[tag] * system.mass[tag];
      for (int axis = 0; axis < 3; ++axis) add(axis, momentum[axis]);
      add(3, system.mass[tag]);
      add(4, dot(momentum, system.state.velocity[tag]));
    }
  });
  if (const std::optional<std::string> drift =
          drift_taken_for_heat(norm2(Vec3d{sums[0], sums[1], sums[2]}) / sums[3] / sums[4], system.total())) {
    throw KeyError(fmt::format("run.{}.thermostat", index),
                   *drift + "; cancel it with a part's `velocity`, or draw new `velocities`");
  }
}

}  // namespace

std::optional<std::string> drift_taken_for_heat(double fraction, int64_t particles) {
  // By chance, the drift has one particle's fraction of the energy.
  if (!(fraction > std::max(0.01, 15.0 / static_cast<double>(particles)))) return std::nullopt;
  return fmt::format(
      "{:.0f}% of the kinetic energy is a drift of the whole system, which this thermostat would take for "
      "heat",
      100 * fraction);
}

void check_combinations(const Config& config) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    if (stage.tempering) check_tempered_stage(config, index);
    if (stage.deform && stage.deform->shears() && config.forces_of(stage).has_friction()) {
      throw KeyError(
          fmt::format("run.{}.deform", index),
          "dpd's drag would not feel this shear, so the stress would be too small; shear it between "
          "groups that `move`, or remove dpd's temperature and use a thermostat");
    }
  }
}

void check_first_motion(const Config& config, const System& system) {
  if (const auto fault = BondedImages(config.forces, system).find_too_wide(system.state))
    throw KeyError("system", *fault);
  if (config.forces.only_gravity()) return;
  const auto first = std::ranges::find_if(
      config.run, [](const StageConfig& stage) { return !stage.minimize && !stage.is_empty(); });
  if (first == config.run.end()) return;
  if (first->max_move) check_fast_particles(*first, first - config.run.begin(), system);
  if (units_of(config.units).thermal) check_flat_start(config, *first, system);
  // Stages at constant energy pass a drift, or a flat motion, on to the first thermostat.
  for (auto stage = first; stage != config.run.end(); ++stage) {
    if (stage->is_empty()) continue;
    if (!conserves_momentum(*stage, config.forces_of(*stage), system) ||
        config.forces_of(*stage).has_friction())
      return;
    if (stage->rescales()) {
      check_flat_start(config, *stage, system);
      return check_drift(stage - config.run.begin(), system);
    }
  }
}

}  // namespace mote
