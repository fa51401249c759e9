// Straining held particles with the box would set their own stiffness against the pressure, and the box would
// hardly move. Each connected piece of them keeps its shape instead, and only its centre follows the box. A
// piece that joins its own periodic image, as a wall does, must still strain in those directions.
#pragma once

#include "sim/integrators/common/integrator.hpp"

namespace mote {

class RigidPieces {
 public:
  /// The class does nothing unless the stage drives a group and a pressure changes its box.
  explicit RigidPieces(const StageContext& context);

  /// Takes the shapes that the pieces have now.
  void measure() const;
  /// Queue this before the particles take a step with these boxes.
  void queue(AbortFlag abort_flag, const BoxStep* steps) const;
  void persist(const ReplicaArchives& archives) const;

 private:
  Engine& engine_;
  const StageConfig& stage_;
  std::shared_ptr<const MigratingData> offsets_;
};

}  // namespace mote
