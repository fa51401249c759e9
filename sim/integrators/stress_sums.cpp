#include "sim/integrators/stress_sums.hpp"

#include "kernels/ops/registry.hpp"
#include "kernels/ops/step_registry.hpp"
#include "sim/constraints/cluster_tables.hpp"
#include "sim/precision.hpp"

namespace mote {

StressGatherer::StressGatherer(Engine& engine, const Triangle& strains, bool is_isotropic, bool with_virial,
                               std::span<const std::uint8_t> drivers)
    : engine_(engine),
      components_(strains.above != Vec3d{} ? 6
                  : is_isotropic           ? 1
                                           : 3),
      with_virial_(with_virial),
      drivers_(drivers),
      planes_(engine.particles(), with_real(engine.precision(), [](auto real) { return sizeof(real); }) *
                                      components_ * (with_virial ? 2 : 1)),
      sums_(engine.device(), size_t{2} * engine.particles().replicas()) {}

StressSums StressGatherer::queue(ForceRequest request, double kick_duration, bool is_at_rest) const {
  const Particles& particles = engine_.particles();
  Device& device = engine_.device();
  with_real(engine_.precision(), [&]<class Real>(Real) {
    const StressShares<Real> shares{reinterpret_cast<Real*>(planes_.data()),
                                    static_cast<size_t>(particles.held()),
                                    components_,
                                    with_virial_,
                                    engine_.clusters() == nullptr,
                                    kick_duration,
                                    drivers_};
    const AnyStressShares any = shares;
    request.stress = &any;
    engine_.queue_forces(request);
    if (const ClusterTables* tables = engine_.clusters()) {
      tables->apply(request.gate, [&]<class Shape>(const Clusters<Shape>& clusters) {
        return ShareConstrained<Shape, Real>{clusters, shares, engine_.units().mv2_to_energy, is_at_rest};
      });
    } else if (!engine_.shares_stress()) {
      device.apply_step(request.gate, particles.count(), ShareMotion<Real>{particles.view(), shares});
    }
    const int32_t planes = components_ * (with_virial_ ? 2 : 1);
    for (int32_t first = 0; first < planes; first += planes_per_sum) {
      particles.reduce(request.gate,
                       SumPlanes<Real>{shares.data + first * shares.stride, shares.stride,
                                       std::min(planes - first, planes_per_sum)},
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
