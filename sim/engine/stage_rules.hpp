// What follows from a stage's settings for one system. None of this needs a device.
#pragma once

#include "kernels/ensembles/coupling.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The particles that a stage holds or moves.
struct DrivenGroups {
  /// Throws InputError.
  DrivenGroups(const StageConfig& stage, const System& system);

  std::vector<Vec3d> velocities_at(double fraction) const;
  /// The sum of m v^2.
  double motion_at(double fraction) const;

  std::vector<std::uint8_t> by_tag;  ///< In the table of molecule templates. Empty if there are none.
  int64_t constraints = 0;           ///< Among the driven particles.
  std::vector<Vec3<Ramp>> velocities;
  std::vector<double> masses;
  int64_t particles = 0;
};

/// The particles that have a thermostat of their group's.
struct BathGroups {
  /// Throws InputError.
  BathGroups(const StageConfig& stage, const System& system);

  std::vector<std::uint8_t>
      by_tag;  ///< In the table of molecule templates: zero, or one more than the group's number.
  std::vector<double> degrees;  ///< Of freedom, about each group's centre of mass.
};

/// Marks the particles that recoil, in the table of molecule templates.
std::vector<std::uint8_t> recoiling_particles(const RecoilConfig& recoil, const System& system);

/// Returns the map from old positions to new.
UpperTriangular strain_map(const StrainConfig& strain);

/// Whether nothing but a push changes the whole momentum.
bool is_free_to_drift(const StageConfig& stage, const ForcesConfig& forces, const System& system);
bool conserves_momentum(const StageConfig& stage, const ForcesConfig& forces, const System& system);
/// Counts one for each axis of each free particle, less the constraints and any conserved momentum.
double degrees_of_freedom(const StageConfig& stage, const ForcesConfig& forces, const System& system);

/// Half of dt where temperatures and pressures use the velocities at half steps, and otherwise zero.
double half_step_of(const StageConfig& stage, const ForcesConfig& forces);
/// The half step of the step that led to a stage's start, or zero if none did.
double half_step_before(const Config& config, size_t stage);

/// Throws InputError.
FreeStrains free_strains(const PressureConfig& config, const std::optional<DeformConfig>& deform,
                         const Box& box);
/// Returns the pressure as an energy density.
Vec3d pressure_at(const PressureConfig& config, double fraction, const Units& units);

/// The strain rate over a step from `begin` to `end`, both timed from the start of a stage of this duration.
UpperTriangular imposed_rate(const DeformConfig& deform, double begin, double end, double duration);

/// Throws InputError.
void check_stage_rules(const StageConfig& stage, const ForcesConfig& forces, const System& system,
                       double duration);

}  // namespace mote
