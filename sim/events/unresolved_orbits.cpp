#include "sim/events/unresolved_orbits.hpp"

#include <fmt/format.h>

#include "sim/forces/external/external_term.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

StageOrbits::StageOrbits(const Config& config, const StageConfig& stage, double duration,
                         const System& system, const std::function<State()>& state)
    : stage_(stage),
      system_(system),
      duration_(duration),
      mv2_to_energy_(units_of(config.units).mv2_to_energy) {
  const ForcesConfig forces = config.forces_of(stage);
  if (!forces.only_gravity() || duration == 0) return;
  const std::vector<ExternalPotential> potentials = external_potentials(forces, units_of(config.units));
  const double constant = forces.gravity ? forces.gravity->constant.value() : 0;
  if (!has_dominant_masses(system, constant, potentials)) return;
  orbits_ = two_body_orbits(system, state(), constant, potentials);
  const Softenings softenings(forces.gravity, system);
  std::erase_if(orbits_, [&](const TwoBodyOrbit& orbit) {
    if (!orbit.primary) return false;
    const double softening =
        std::max(softenings.eps[system.type[orbit.body]], softenings.eps[system.type[*orbit.primary]]);
    return softening > 0.1 * orbit.pericentre ||
           (stage.merges() && orbit.pericentre < system.radius[orbit.body] + system.radius[*orbit.primary]);
  });
}

std::string StageOrbits::name_of_pair(const TwoBodyOrbit& orbit) const {
  const int64_t id = system_.id[orbit.body];
  return orbit.primary ? fmt::format("bodies {} and {}", system_.id[*orbit.primary], id)
                       : fmt::format("body {} about the point mass", id);
}

std::optional<std::string> StageOrbits::describe_turning(
    const std::function<bool(const TwoBodyOrbit&)>& counts) const {
  constexpr double most_radians = 0.05;
  const double dt = stage_.dt.value();
  const TwoBodyOrbit* worst = nullptr;
  double radians = most_radians;
  for (const TwoBodyOrbit& orbit : orbits_) {
    // Nearly all of the turn comes at the pericentre.
    if (!counts(orbit) || orbit.time_to_pericentre > duration_) continue;
    if (const double own = orbit.leapfrog_precession(dt) * duration_; own > radians) {
      radians = own;
      worst = &orbit;
    }
  }
  if (worst == nullptr) return std::nullopt;
  return fmt::format(
      "over this stage, the step would turn the orbit of {} by {:.2g} radians, and a dt below {:.2g} by less "
      "than {:g}",
      name_of_pair(*worst), radians, 0.95 * dt * std::sqrt(most_radians / radians), most_radians);
}

std::optional<std::string> StageOrbits::turned_by_leapfrog() const {
  return describe_turning([](const TwoBodyOrbit&) { return true; });
}

std::optional<std::string> StageOrbits::moon_turned_by_whfast() const {
  const int32_t heaviest = heaviest_body(system_);
  return describe_turning(
      [&](const TwoBodyOrbit& orbit) { return orbit.primary.value_or(heaviest) != heaviest; });
}

std::optional<std::string> StageOrbits::too_quick_to_migrate(std::span<const MigrationRates> rates) const {
  // This is about a tenth of the period, which is twice the step that the method is meant for.
  constexpr double most_radians = 0.6;
  const auto radians = [&](const TwoBodyOrbit& orbit) {
    return rates[orbit.body].are_zero() ? 0 : orbit.mean_motion() * stage_.dt.value();
  };
  const auto worst = std::ranges::max_element(orbits_, {}, radians);
  if (worst == orbits_.end() || radians(*worst) <= most_radians) return std::nullopt;
  return fmt::format(
      "the migrating orbit of {} has a size of {:.3g}, and goes round by {:.2g} radians in one step. "
      "Take a dt below {:.2g}",
      name_of_pair(*worst), worst->a, radians(*worst), most_radians / 2 / worst->mean_motion());
}

std::optional<std::string> StageOrbits::pericentre_missed_by_leapfrog(
    const std::function<bool(int32_t, double)>& is_measured) const {
  // The lasting change in energy falls as exp(-8.4 / turn), and is far below a percent at this turn.
  constexpr double most_radians = 0.5;
  const double shortest =
      std::ldexp(stage_.dt.value(), stage_.blocks ? 1 - static_cast<int>(stage_.blocks->levels.value()) : 0);
  const TwoBodyOrbit* worst = nullptr;
  double radians = most_radians;
  for (const TwoBodyOrbit& orbit : orbits_) {
    const double own = orbit.turning_rate_at_pericentre() * shortest;
    const double binding = mv2_to_energy_ * system_.mass[orbit.body] * orbit.gm / (2 * orbit.a);
    if (orbit.time_to_pericentre > duration_ || own <= radians || is_measured(orbit.body, binding)) continue;
    radians = own;
    worst = &orbit;
  }
  if (worst == nullptr) return std::nullopt;
  return fmt::format(
      "the orbit of {} has a pericentre of {:.3g}, where it would turn by {:.2g} radians in one step, and "
      "the energy error would not show the harm. Take integrator: ias15, or a dt below {:.2g}",
      name_of_pair(*worst), worst->pericentre, radians, 0.95 * stage_.dt.value() * most_radians / radians);
}

}  // namespace mote
