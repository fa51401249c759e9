// The part of the engine that measures the errors of approximate terms, and acts on them.
#include <fmt/format.h>

#include "sim/engine/engine.hpp"

namespace mote {

bool Engine::error_check(int64_t step, CheckPurpose purpose) {
  const Activity activity(device_, "measuring the force error");
  for (const int32_t replica : checked_replicas_) checked_boxes_[replica] = particles_->box(replica);
  for (const auto& term : terms_) {
    if (term->error_check(error_check_request(), purpose)) evaluate(step);
    const ForceError error = term->last_error().value_or(ForceError{});
    if (purpose == CheckPurpose::after_steps && error.before_check > error.wanted) {
      error_excess_ = fmt::format("by step {}, the error of {} had reached {:.3g}, and its accuracy is {:g}",
                                  step, term->key, error.before_check, error.wanted);
    }
    if (term->needs_double()) {
      change_to_double();
      evaluate(step);
      error_check(step);
      return true;
    }
    if (error.latest > error.wanted) {
      throw RunError(
          fmt::format("at step {}, the error of {} is {:.2g} at its tightest settings, and its accuracy is "
                      "{:g}; raise that",
                      step, term->key, error.latest, error.wanted));
    }
  }
  return false;
}

void Engine::change_to_double() {
  error_check_needs_double_ = true;
  set_forces(ForcesConfig(forces_), ramps_);
}

// A mesh's error grows as its spacing to the fourth power or more, and falls when the box shrinks.
bool Engine::has_strained_since_error_check() const {
  return std::ranges::any_of(checked_replicas_, [&](int32_t replica) {
    const UpperTriangular strain = UpperTriangular::edges_of(particles_->box(replica)) *
                                   UpperTriangular::edges_of(checked_boxes_[replica]).inverse();
    return strain.most_stretch() > 1.01 || strain.inverse().most_stretch() > 1.05;
  });
}

void Engine::measure_force_error() {
  const Activity activity(device_, "measuring the force error");
  for (const auto& term : terms_) term->error_check(error_check_request(), CheckPurpose::measure);
}

bool Engine::has_error_checks() const { return std::ranges::any_of(terms_, &ForceTerm::has_error_check); }

std::optional<ForceError> Engine::force_error() const {
  for (const auto& term : terms_) {
    if (std::optional<ForceError> error = term->last_error()) {
      if (error->wanted == earlier_error_.wanted) error->worst = std::max(error->worst, earlier_error_.worst);
      return error;
    }
  }
  return std::nullopt;
}

void Engine::persist_error_checks(const ReplicaArchives& archives) {
  if (archives.restoring()) earlier_error_ = {};
  for (const auto& [replica, archive] : archives) {
    if (archive.restoring() && archive.has("audits/in_double") && !error_check_needs_double_)
      change_to_double();
    if (!archive.restoring() && error_check_needs_double_) archive.put("audits/in_double", true);
    if (archive.is_kept("audits/box/xy", true)) archive.keep("audits/box", checked_boxes_[replica]);
    if (archive.is_kept("audits/earlier/worst", earlier_error_.worst > 0)) {
      archive.keep("audits/earlier/wanted", earlier_error_.wanted);
      archive.keep("audits/earlier/worst", earlier_error_.worst);
    }
  }
}

}  // namespace mote
