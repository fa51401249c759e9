#pragma once

#include "kernels/ensembles/coupling.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

/// Gathers the motion and virial tensors at every step, with only the components that are needed.
class StressGatherer {
 public:
  /// `strains` is not zero for each component that may change.
  StressGatherer(Engine& engine, const UpperTriangular& strains, bool is_isotropic, bool with_virial,
                 double half_step);

  /// Queues the forces and the sums. The motion is that after a kick of this duration.
  StressSums queue(const ForceRequest& request, double kick_duration, bool is_at_rest = false) const;
  /// Leaves the sums to its caller, who finds each particle's part in planes().
  void queue_per_atom(ForceRequest request, double kick_duration, bool is_at_rest = false) const;
  template <class Real>
  Real* planes() const {
    return reinterpret_cast<Real*>(planes_.data());
  }

 private:
  Engine& engine_;
  int32_t components_;
  bool with_virial_;
  double half_step_;
  PerParticle<double> planes_;  ///< With room for either precision, which an error check may change.
  Buffer<Totals> sums_;
};

/// What the device needs to change the boxes, of which `steps` has one each.
ChangingBoxes changing_boxes(const Engine& engine, std::span<BoxStep> steps);

/// Saves or restores a buffer of structs that hold only doubles.
template <class T>
void keep_doubles(const ReplicaArchives& archives, Device& device, const std::string& name,
                  const Buffer<T>& values) {
  static_assert(sizeof(T) % sizeof(double) == 0);
  archives.keep_on<double>(device, name, values.span());
}

}  // namespace mote
