#include "sim/events/range_guard.hpp"

#include <fmt/format.h>

#include "sim/events/unresolved_orbits.hpp"

namespace mote {
namespace {

bool ends_on_energy_error(const StageConfig& stage) { return stage.until && stage.until->energy_error; }

std::string cure_for(const StageConfig& stage) {
  return stage.blocks && !stage.expansion ? "more blocks.levels, a smaller blocks.eta or a longer softening"
                                          : stage.method().cure.value;
}

}  // namespace

void RangeGuard::initialize(std::span<const StageReport> earlier, const StageClock& clock,
                            bool conserves_energy) {
  stage_ = earlier.size();
  duration_ = clock.duration;
  earlier_error_ = 0;
  for (size_t stage = 0; stage < stage_; ++stage)
    earlier_error_ +=
        config_.run[stage].limits_energy_error() ? 0 : earlier[stage].accuracy.energy_error.value_or(0);
  leapfrog_dt_ = EnergyReference::leapfrog_step(settings(), clock.dt);
  follows_orbits_ = !settings().thermostat && !settings().minimize;
  is_on_ = conserves_energy && follows_orbits_;
  checks_gains_ = follows_orbits_ && !is_driven(settings()) && settings().direction() > 0 &&
                  EnergyReference::is_only_lowered_by(config_.forces_of(settings()));
  reference_.allow_losses(checks_gains_);
  has_checked_orbits_ = false;
  orbit_checks_.reset();
  if (follows_orbits_) orbit_checks_.emplace(config_, stage_, replica_, clock, limit());
  const CheckIntervals intervals = settings().method().energy_checks.value(settings(), replica_.count());
  checks_ = {clock.first_step, intervals.first, intervals.longest};
}

bool RangeGuard::is_due(TimePoint time_point, const StageReport& report) const {
  return !reference_.is_taken() || report.accuracy.unresolved ||
         (has_checks() && !time_point.between_steps && checks_.is_due(time_point.step));
}

void RangeGuard::excuse_unresolved(StageReport& report) const {
  std::optional<StageAccuracy::Unresolved>& unresolved = report.accuracy.unresolved;
  const auto is_left = [&](int64_t id) { return std::ranges::binary_search(replica_.system().id, id); };
  if (unresolved &&
      (report.ended_by.starts_with("encounter") || !std::ranges::all_of(unresolved->ids, is_left)))
    unresolved.reset();
}

double RangeGuard::limit() const {
  const double given = settings().max_energy_error.value_or(default_max_energy_error);
  return ends_on_energy_error(settings()) ? std::max(given, *settings().until->energy_error) : given;
}

// A stage with until.energy_error must be able to reach that error, so it has no limit before its end.
double RangeGuard::limit_before_end() const { return ends_on_energy_error(settings()) ? INFINITY : limit(); }

EnergyError RangeGuard::energy_error(const StageReport& report) {
  // The integrator follows Layzer and Irvine's equation, which needs every step.
  if (settings().expansion) return {report.accuracy.energy_error.value_or(0)};
  if (!reference_.is_taken()) {
    // A checkpoint may have no reference, but has the energy with which its stage began.
    const Measurement totals = replica_.measure();
    reference_.take(leapfrog_dt_,
                    report.averages.empty() ? 0 : totals.kinetic + totals.potential() - report.first_energy);
  }
  return reference_.error(leapfrog_dt_, report.lost);
}

std::optional<std::string> RangeGuard::foreseen_failure() const {
  const StageConfig& stage = settings();
  if (config_.forces.has_periodic_gravity(replica_.box())) return std::nullopt;
  if (const auto foresee = stage.method().foresee_harm; foresee != nullptr && duration_ > 0)
    return foresee(replica_.system(), replica_.state(), config_.gravitational_constant().value(),
                   stage.dt.value(), duration_);
  const bool is_whfast = stage.method().takes("allow_unresolved");
  if (is_whfast ? stage.allow_unresolved.value_or(false)
                : stage.is_high_accuracy() || stage.limits_energy_error())
    return std::nullopt;
  const StageOrbits orbits(config_, stage, duration_, replica_.system(), [&] { return replica_.state(); });
  if (is_whfast) {
    const std::optional<std::string> moon = orbits.moon_turned_by_whfast();
    if (!moon) return std::nullopt;
    return fmt::format(
        "whfast is no better than leapfrog for a moon and its primary, which orbit each other: {}. Take "
        "integrator: ias15 or that dt; run.{}.allow_unresolved: true goes on regardless",
        *moon, stage_);
  }
  const std::optional<std::string> missed = orbits.pericentre_missed_by_leapfrog(
      [&](int32_t body, double binding) { return is_on_ && reference_.shows_loss_of(body, binding); });
  if (!missed) return std::nullopt;
  return fmt::format("{}; with run.{}.max_energy_error, the run goes on regardless", *missed, stage_);
}

std::string RangeGuard::check(TimePoint now, bool ends_stage, StageReport& report) {
  StageAccuracy& accuracy = report.accuracy;
  if (settings().allow_unresolved.value_or(false)) accuracy.unresolved.reset();
  const auto stop_for = [&](const std::string& cause) {
    return fmt::format("{} at step {}, time {:.6g}: {}", out_of_range_prefix, now.step, now.time, cause);
  };
  if (report.averages.empty()) {
    reference_.take(leapfrog_dt_, 0);
    if (is_on_) accuracy.energy_error = 0;
    if (const std::optional<std::string> cause = follows_orbits_ ? foreseen_failure() : std::nullopt)
      return stop_for(*cause);
  }
  if (orbit_checks_ && !now.between_steps && !accuracy.unresolved &&
      (!std::exchange(has_checked_orbits_, true) || ends_stage || checks_.is_due(now.step))) {
    if (const auto cause = orbit_checks_->failure(now, ends_stage ? now.step : checks_.next_after(now.step)))
      return stop_for(*cause);
  }
  if (report.averages.empty() || (!ends_stage && !is_due(now, report))) return "";
  const EnergyError error = energy_error(report);
  if (is_on_) {
    accuracy.energy_error = error.value;
    accuracy.worst_energy_error = std::max(accuracy.worst_energy_error, std::abs(error.value));
  }
  if (accuracy.unresolved) {
    return stop_for(
        fmt::format("{}. Take integrator: hybrid or ias15, or a shorter dt; run.{}.allow_unresolved: true "
                    "goes on regardless",
                    accuracy.unresolved->description, stage_));
  }
  if (checks_gains_ && error.value > limit())
    return stop_for("friction cannot raise the energy, but " + describe_excess(error, accuracy));
  if (!is_on_ || report.ended_by.starts_with("energy_error")) return "";
  if (std::abs(error.value) > (ends_stage ? limit() : limit_before_end()))
    return stop_for(describe_excess(error, accuracy));
  if (ends_stage && !settings().limits_energy_error() && std::abs(earlier_error_ + error.value) > limit())
    return stop_for("with the earlier stages', " + describe_excess({earlier_error_ + error.value}, accuracy));
  return "";
}

std::string RangeGuard::describe_excess(const EnergyError& error, const StageAccuracy& accuracy) const {
  const bool is_jacobi = reference_.problem().sources == 2;
  const std::string subject = error.body ? fmt::format("the energy error of body {}{}", *error.body,
                                                       is_jacobi ? ", by its Jacobi constant," : "")
                                         : "the energy error";
  const std::string floor =
      accuracy.stuck_bodies > 0
          ? fmt::format(", and {} bodies were stuck at the shortest block step, wanting up to {} levels",
                        accuracy.stuck_bodies, accuracy.levels_wanted)
          : "";
  return fmt::format("{} is {:.3g}, where {:g} is allowed{}. Take {}, or raise run.{}.max_energy_error",
                     subject, error.value, limit(), floor, cure_for(settings()), stage_);
}

// The figures come at the run's end. Without them, copies give one warning and not one each.
std::vector<std::string> RangeGuard::new_warnings(const StageAccuracy& accuracy) {
  std::vector<std::string> warnings;
  if (accuracy.worst_energy_error >= energy_error_to_warn_of) {
    warnings.push_back(fmt::format("run.{}: the energy error has passed {:g}; for less, take {}", stage_,
                                   energy_error_to_warn_of, cure_for(settings())));
  }
  if (accuracy.stuck_bodies > 0) {
    warnings.push_back(fmt::format(
        "run.{}.blocks.levels: some bodies are stuck at the shortest block step, and want a shorter one",
        stage_));
  }
  std::erase_if(warnings, [&](const std::string& text) { return std::ranges::count(warned_, text) > 0; });
  warned_.insert(warned_.end(), warnings.begin(), warnings.end());
  return warnings;
}

}  // namespace mote
