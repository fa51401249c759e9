#include "sim/events/orbit_checks.hpp"

#include <fmt/format.h>

#include "sim/base/vectors.hpp"
#include "sim/events/trial_orbits.hpp"
#include "sim/events/unresolved_orbits.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/external/friction_term.hpp"
#include "sim/forces/gravity/central_terms.hpp"
#include "sim/model/group_members.hpp"

namespace mote {
namespace {

/// Says so if the friction is that of one satellite, which the tides have pulled apart by this time.
std::optional<std::string> satellite_lost_to_tides(const ForcesConfig& forces, const System& system,
                                                   const std::function<const State&()>& read_state,
                                                   const Units& units, double time) {
  const std::optional<Satellite> satellite = satellite_under_friction(forces);
  if (!satellite || !forces.gravity) return std::nullopt;
  std::vector<int32_t> stars = group_members(system, satellite->group);
  // A body that is massless, or has most of that mass, stands for a whole satellite by itself.
  std::erase_if(stars,
                [&](int32_t tag) { return system.mass[tag] == 0 || 2 * system.mass[tag] > satellite->mass; });
  if (stars.empty()) return std::nullopt;
  const State& state = read_state();
  Vec3d center;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> along = mapped(stars, [&](int32_t tag) { return state.position[tag][axis]; });
    std::ranges::nth_element(along, along.begin() + std::ssize(along) / 2);
    center[axis] = along[along.size() / 2];
  }
  const std::vector<ExternalPotential> potentials = external_potentials(forces, units);
  const auto pull = [&](Vec3d at) { return external_field(potentials, at, {}, time).acceleration; };
  const Vec3d at_center = pull(center);
  const auto lost = std::ranges::count_if(stars, [&](int32_t tag) {
    const Vec3d at = state.position[tag];
    return norm(pull(at) - at_center) * norm2(at - center) >
           forces.gravity->constant.value() * satellite->mass;
  });
  if (2 * lost <= std::ssize(stars)) return std::nullopt;
  return fmt::format(
      "the tides have taken over half of the group {}, but each of its bodies would go on feeling the "
      "friction of the whole mass. End this stage sooner, and give the next one forces: {{friction: null}}",
      satellite->group);
}

}  // namespace

OrbitChecks::OrbitChecks(const Config& config, size_t index, Replica replica, const StageClock& clock,
                         double limit)
    : config_(config),
      stage_(index),
      replica_(replica),
      forces_(config.forces_of(settings())),
      potentials_(external_potentials(forces_, replica.units())),
      dt_(clock.dt),
      limit_(limit),
      first_step_(clock.first_step),
      last_step_(clock.last_step),
      keeps_energy_(EnergyReference::is_kept_by(forces_, replica.units())) {
  const StageConfig& stage = settings();
  has_drag_ = forces_.dissipates() && !stage.limits_energy_error();
  if (stage.is_high_accuracy() || potentials_.empty() || is_driven(stage)) return;
  // Block steps are checked too often to read back a large system for a sample alone.
  has_trials_ = keeps_energy_ ? forces_.gravity && !stage.limits_energy_error() &&
                                    has_light_body_among_few(replica.system())
                              : !stage.blocks || !bodies_tried_singly(replica.system()).empty();
}

std::optional<std::string> OrbitChecks::failure(TimePoint now, int64_t until) const {
  const bool is_start = now.step == first_step_;
  if (!is_start && !are_repeated()) return std::nullopt;
  std::optional<State> copy;
  const StateReader state = [&]() -> const State& { return copy ? *copy : copy.emplace(replica_.state()); };
  std::optional<std::string> cause = is_start ? failure_at_cusp(now, state) : std::nullopt;
  if (!cause && has_drag_) cause = failure_under_drag(now, state);
  if (cause)
    return fmt::format("{}; with run.{}.max_energy_error, the run goes on regardless", *cause, stage_);
  const int64_t steps = (keeps_energy_ ? last_step_ : std::min(until, last_step_)) - now.step;
  return has_trials_ && steps > 0 ? failure_of_trials(now, steps, state()) : std::nullopt;
}

std::optional<std::string> OrbitChecks::failure_at_cusp(TimePoint now, const StateReader& state) const {
  const StageConfig& stage = settings();
  if (!stage.method().is_adaptive || stage.limits_energy_error() || now.step == last_step_)
    return std::nullopt;
  // The pull gives no sign of the centre ahead, and Hermite never takes a step back.
  const bool misses_centre = stage.method().takes("eta") && !keeps_energy_ && has_moving_potentials(forces_);
  const bool is_pulled = forces_.gravity && replica_.count() > 1;
  for (const ExternalPotential& potential : potentials_) {
    if (potential.kind != ExternalKind::hernquist && potential.kind != ExternalKind::nfw) continue;
    const ExternalPotential::Place place = potential.place_at(now.time);
    for (int32_t tag = 0; tag < replica_.count(); ++tag) {
      const Vec3d offset = state().position[tag] - place.center;
      const Vec3d velocity = state().velocity[tag] - place.velocity;
      const bool is_there = offset == Vec3d{};
      if (is_there ? is_pulled || velocity != Vec3d{}
                   : misses_centre && norm(cross(offset, velocity)) <= 1e-6 * norm(offset) * norm(velocity))
        return fmt::format(
            "body {} {} the very centre of an external potential's cusp, where {} cannot choose a step. Take "
            "integrator: leapfrog, or move it aside",
            replica_.system().id[tag], is_there ? "is at" : "is on a line through",
            stage.method().name.value);
    }
  }
  return std::nullopt;
}

std::optional<std::string> OrbitChecks::failure_under_drag(TimePoint now, const StateReader& state) const {
  const StageConfig& stage = settings();
  if (auto lost = satellite_lost_to_tides(forces_, replica_.system(), state, replica_.units(), now.time))
    return lost;
  // WHFast looks at every step by itself.
  if (stage.is_high_accuracy() && !stage.method().finds_events) return std::nullopt;
  // The hybrid method's last check is of the orbits as they are, so some time must be left.
  const double time_left = dt_ * static_cast<double>(std::max<int64_t>(last_step_ - now.step, 1));
  const StageOrbits orbits(config_, stage, time_left, replica_.system(), state);
  return stage.is_high_accuracy()
             ? orbits.too_quick_to_migrate(migration_rates(forces_, replica_.system()))
             : orbits.pericentre_missed_by_leapfrog([](int32_t, double) { return false; });
}

std::optional<std::string> OrbitChecks::failure_of_trials(TimePoint now, int64_t steps,
                                                          const State& state) const {
  constexpr int64_t most_steps = 1024;
  const StageConfig& stage = settings();
  const int levels = stage.blocks ? static_cast<int>(stage.blocks->levels.value()) : 1;
  TrialError error;
  // A body takes a shorter block step only where it needs one.
  for (int level = 0; level < levels; ++level, steps *= 2) {
    steps = std::min(steps, most_steps);
    error = error_of_trial_orbits(forces_, replica_.units(), replica_.system(), state,
                                  {now.time, std::ldexp(stage.direction() * dt_, -level), steps});
    if (error.value <= limit_) return std::nullopt;
  }
  return fmt::format(
      "the step is too long for the orbit of body {} in the external potentials, whose energy error would "
      "reach {:.3g}, where {:g} is allowed. Take a shorter dt or integrator: ias15, or raise "
      "run.{}.max_energy_error",
      replica_.system().id[error.body], error.value, limit_, stage_);
}

}  // namespace mote
