// The one measure of how well a run under gravity keeps its energy. docs/gravity.md defines it.
#pragma once

#include "kernels/gravity/body_event.hpp"
#include "kernels/observe/orbit_energies.hpp"
#include "sim/engine/replica.hpp"

namespace mote {

/// Whether some bodies are held, moved or pushed from outside.
bool is_driven(const StageConfig& stage);

struct EnergyError {
  double value = 0;
  std::optional<int64_t> body;  ///< The id of the test body whose own error it is, if it is one's.
};

/// A system's energies at one time, against which later ones are compared. Taking and measuring need forces
/// that were evaluated with energies and virials.
class EnergyReference {
 public:
  /// Whether every stage is under gravity alone.
  static bool applies_to(const Config& config);
  /// Whether these forces keep the energy, at least in some turning frame.
  static bool is_kept_by(const ForcesConfig& forces, const Units& units);
  /// Whether these forces can lower the energy, but never raise it.
  static bool is_only_lowered_by(const ForcesConfig& forces);
  /// The config must outlive the reference.
  EnergyReference(const Config& config, Replica replica);

  /// Returns the leapfrog step of a stage whose steps are at most `dt`, or zero for another method.
  static double leapfrog_step(const StageConfig& stage, double dt) {
    return stage.is_high_accuracy() ? 0 : dt;
  }

  bool is_taken() const { return is_taken_; }
  void forget() { is_taken_ = false; }
  /// `gained` is the energy by which the system, as it is now, is to count as in error already.
  void take(double leapfrog_dt, double gained);
  EnergyError error(double leapfrog_dt, const Losses& lost);
  /// From now on, only a gain of energy is an error, or else any change is.
  void allow_losses(bool allows) { allows_losses_ = allows; }
  /// Whether the error would show the loss of a body that is bound by this energy.
  bool shows_loss_of(int32_t tag, double binding_energy) const;
  void persist(Archive& archive, const std::string& prefix);

  /// Catches up with mergers, or with a checkpoint.
  void follow_system();
  /// These three are for a device that measures an isolated system by itself. Call follow_system() first.
  double first_energy() const { return first_energy_; }
  const RestrictedProblem& problem() const { return field_.problem; }
  /// The invariants are by tag, and empty if no body has one of its own.
  const std::vector<double>& first_invariants() const { return first_invariants_; }

 private:
  struct Energies {
    double conserved, internal_kinetic, binding, bulk_kinetic;
    Vec3d bulk_velocity;
  };

  Energies energies(const Losses& lost) const;
  /// Returns the angular momentum about z, in units of energy times time.
  double spin(const Losses& lost) const;
  Vec3d center() const;
  Totals sum_external_orbits(Vec3d center = {}) const;
  double error_of_masses(double leapfrog_dt, const Losses& lost) const;

  /// Sets the sources as the system has them now. Returns false if there are more than two.
  bool find_sources();
  /// This also sets the spin of the field.
  bool is_field_steady();
  SteadyField field_on_host() const;
  SteadyField field_on_device();
  void take_invariants();
  EnergyError error_of_test_bodies();

  const Config& config_;
  Replica replica_;
  std::vector<ExternalPotential> potentials_;
  double rotation_ = 0;  ///< Of the frame in which they are steady.
  double mass_ = 0;      ///< At the start of the run.
  bool has_test_bodies_ = false;
  bool is_isolated_ = false;  ///< Nothing changes its momentum.

  bool allows_losses_ = false;
  bool is_taken_ = false;
  double first_energy_ = 0;
  double first_internal_ = 0;
  double first_excess_ = 0;  ///< Of what leapfrog conserves over the true energy.
  double first_spin_ = 0;
  bool keeps_spin_ = false;
  bool is_self_gravitating_ = true;  ///< Otherwise the tides rule it, and it has no internal energy to keep.

  SteadyField field_;
  bool has_stale_sources_ = false;
  std::vector<double> reach_of_type_;
  std::vector<int64_t> ids_;  ///< That go with the invariants.
  std::vector<double> first_invariants_;
  Buffer<ExternalPotential> device_potentials_{replica_.device()};
  Buffer<double> device_reaches_{replica_.device()}, device_invariants_{replica_.device()};
};

}  // namespace mote
