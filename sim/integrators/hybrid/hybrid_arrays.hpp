#pragma once

#include "sim/integrators/common/integrator.hpp"
#include "sim/integrators/hybrid/hybrid_bodies.hpp"

namespace mote {

/// The slots of every replica on the device, one system after another.
class HybridArrays {
 public:
  HybridArrays(const StageContext& context, std::span<const HybridBodies> systems);

  /// These are the host's copies of what on_device() has.
  const HybridSystem& system(int32_t replica) const { return systems_[replica]; }
  const HybridSystem* on_device() const { return device_systems_.data(); }
  int32_t replica_of_slot(int64_t slot) const;

  void download(std::span<HybridBodies> systems) const;
  /// Writes the living bodies to the engine's particles.
  void present(const Engine& engine, std::span<const HybridBodies> systems);

  /// Sends the statuses, and keeps a copy of all that the next steps change.
  void begin_launch();
  /// Returns the launch's events. If it ran out of room, it makes more, puts everything back and returns
  /// nothing.
  std::optional<std::vector<BodyEvent>> end_launch();

  std::vector<HybridStatus> statuses;

 private:
  void copy_state(bool puts_back);
  void share_room();

  Device& device_;
  std::vector<HybridSystem> systems_;
  Buffer<HybridSystem> device_systems_{device_};
  Buffer<HybridStatus> device_statuses_{device_};
  Buffer<Sphere> bodies_{device_};
  Buffer<Vec3d> acceleration_{device_};
  Buffer<double> hill_{device_}, backup_{device_};
  Buffer<StepNotes> notes_{device_};
  Buffer<PoolBlock> pool_{device_};
  Buffer<BodyEvent> events_{device_, 1};
  Buffer<int32_t> event_count_{device_, 1};
  Buffer<MigrationRates> rates_{device_};
  Buffer<ExternalPotential> external_{device_};
  Buffer<int32_t> star_of_slot_{device_}, particle_of_slot_{device_};
  int32_t mapped_particles_ = 0;
};

}  // namespace mote
