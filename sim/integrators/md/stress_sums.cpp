#include "sim/integrators/md/stress_sums.hpp"

#include "kernels/constraints/clusters.hpp"
#include "kernels/ensembles/stage_operations.hpp"
#include "kernels/ensembles/step_sums.hpp"
#include "sim/base/precision.hpp"
#include "sim/engine/cluster_tables.hpp"

namespace mote {

StressGatherer::StressGatherer(Engine& engine, const UpperTriangular& strains, bool is_isotropic,
                               bool with_virial, double half_step)
    : engine_(engine),
      components_(strains.above != Vec3d{} ? 6
                  : is_isotropic           ? 1
                                           : 3),
      with_virial_(with_virial),
      half_step_(half_step),
      planes_(engine.particles(), static_cast<size_t>(components_) * (with_virial ? 2 : 1)),
      sums_(engine.device(), size_t{2} * engine.particles().replicas()) {}

void StressGatherer::queue_per_atom(ForceRequest request, double kick_duration, bool is_at_rest) const {
  const Particles& particles = engine_.particles();
  Device& device = engine_.device();
  with_real(engine_.precision(), [&]<class Real>(Real) {
    const PerAtomStress<Real> per_atom{planes<Real>(), static_cast<size_t>(particles.held()), components_,
                                       with_virial_,   engine_.clusters() == nullptr,         kick_duration,
                                       half_step_,     engine_.motion().rules().driven_groups};
    const AnyPerAtomStress any = per_atom;
    request.stress = &any;
    engine_.queue_forces(request);
    MotionRules rules = engine_.motion().rules();
    rules.half_step = half_step_;
    const double mv2_to_energy = engine_.units().mv2_to_energy;
    if (const ClusterTables* tables = engine_.clusters()) {
      tables->apply(request.abort_flag, [&]<class Shape>(const Clusters<Shape>& clusters) {
        return StoreConstrainedStress<Shape, Real>{clusters, per_atom, rules, mv2_to_energy, is_at_rest};
      });
    } else {
      if (!engine_.stores_stress())
        device.for_each(request.abort_flag, particles.count(),
                        StoreMotionStress<Real>{particles.view(), per_atom});
      if (rules.offsets != nullptr)
        device.for_each(request.abort_flag, particles.count(),
                        StoreDrivenStress<Real>{{particles.view(), rules, mv2_to_energy}, per_atom});
    }
  });
}

StressSums StressGatherer::queue(const ForceRequest& request, double kick_duration, bool is_at_rest) const {
  queue_per_atom(request, kick_duration, is_at_rest);
  const Particles& particles = engine_.particles();
  with_real(engine_.precision(), [&]<class Real>(Real) {
    const auto stride = static_cast<size_t>(particles.held());
    const int32_t count = components_ * (with_virial_ ? 2 : 1);
    for (int32_t first = 0; first < count; first += arrays_per_sum) {
      particles.reduce(
          request.abort_flag,
          SumArrays<Real>{planes<Real>() + first * stride, stride, std::min(count - first, arrays_per_sum)},
          sums_.span().subspan(first == 0 ? 0 : particles.replicas(), particles.replicas()));
    }
  });
  return {sums_.data(), particles.replicas(), components_};
}

ChangingBoxes changing_boxes(const Engine& engine, std::span<BoxStep> steps) {
  ChangingBoxes boxes{engine.particles().device_boxes(), steps};
  if (const NeighborLists* lists = engine.lists()) {
    boxes.built = lists->order().built_boxes();
    boxes.grids = lists->order().grids();
    boxes.cutoff = lists->order().range().cutoff;
    boxes.radius = lists->order().range().radius();
  }
  return boxes;
}

}  // namespace mote
