#include "sim/measure/stage_accuracy.hpp"

namespace mote {

void StageAccuracy::pool(const StageAccuracy& other) {
  if (other.energy_error && std::abs(*other.energy_error) >= std::abs(energy_error.value_or(0)))
    energy_error = other.energy_error;
  worst_energy_error = std::max(worst_energy_error, other.worst_energy_error);
  stuck_bodies = std::max(stuck_bodies, other.stuck_bodies);
  levels_wanted = std::max(levels_wanted, other.levels_wanted);
}

void StageAccuracy::persist(Archive& archive, const std::string& prefix) {
  if (archive.is_kept(prefix + "energy_errors", energy_error.has_value())) {
    std::vector errors{energy_error.value_or(0), worst_energy_error};
    archive.keep(prefix + "energy_errors", errors);
    if (errors.size() != 2) Archive::fail(prefix + "energy_errors");
    energy_error = errors[0];
    worst_energy_error = errors[1];
  }
  if (archive.is_kept(prefix + "stuck_bodies", stuck_bodies > 0)) {
    archive.keep(prefix + "stuck_bodies", stuck_bodies);
    archive.keep(prefix + "levels_wanted", levels_wanted);
  }
  if (archive.is_kept(prefix + "unresolved", unresolved.has_value())) {
    Unresolved& own = unresolved ? *unresolved : unresolved.emplace(Unresolved{});
    archive.keep(prefix + "unresolved", own.description);
    archive.keep(prefix + "unresolved_body", own.ids[0]);
    archive.keep(prefix + "unresolved_other", own.ids[1]);
  }
}

}  // namespace mote
