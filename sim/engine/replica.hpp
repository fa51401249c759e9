#pragma once

#include "sim/engine/engine.hpp"

namespace mote {

/// One of an engine's systems, seen as if it were the only one. It is all that output knows of the engine.
/// Where the particles are divided among ranks, it shows those of this rank's id range.
class Replica {
 public:
  /// Each particle's energy and virial, in the particles' present order.
  struct EnergyVirials {
    std::shared_ptr<const Buffer<EnergyVirial<double>>> storage;
    std::span<const EnergyVirial<double>> values;
  };

  Replica(const Engine& engine, int32_t index = 0)  // NOLINT(google-explicit-constructor)
      : engine_(&engine), index_(index) {}

  int32_t index() const { return index_; }
  Device& device() const { return engine_->device(); }
  const Units& units() const { return engine_->units(); }
  double time() const { return engine_->time(); }
  Precision precision() const { return engine_->precision(); }
  const System& system() const { return engine_->system(index_); }

  const IdRange& id_range() const { return system().id_range; }

  int32_t count() const { return system().size(); }
  ParticleView view() const { return engine_->in_output_copy().view().only(index_); }
  /// These three cover every replica of the engine.
  ParticleView whole_view() const { return engine_->in_output_copy().view(); }
  const ClusterTables* clusters() const { return engine_->clusters_for_output(); }
  const StageMotion& motion() const { return engine_->motion(); }
  const Box& box() const { return engine_->particles().box(index_); }
  Box unflipped_box() const { return engine_->particles().unflipped_box(index_); }
  State state(bool with_accelerations = false) const { return engine_->state(index_, with_accelerations); }
  void capture(Frame& frame) const { engine_->in_output_copy().capture(frame, index_); }

  /// These need forces that were evaluated with energies and virials.
  Measurement measure() const { return engine_->measure(index_); }
  Vec3d heat_current() const { return engine_->heat_current(index_); }
  std::vector<double> particle_energies() const { return engine_->particle_energies(index_); }
  EnergyVirials per_atom_energy_virials() const {
    const auto all = engine_->per_atom_energy_virials();
    return {all, all->span().subspan(static_cast<size_t>(index_) * count(), count())};
  }

 private:
  const Engine* engine_;
  int32_t index_;
};

}  // namespace mote
