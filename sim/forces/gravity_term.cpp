#include "sim/forces/gravity_term.hpp"

#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

/// With fewer bodies, sorting costs more than treating every chunk as near.
constexpr int32_t fewest_sorted = 16385;

Softening<double> softening_of(const GravityConfig& config) {
  if (config.kernel == SofteningKernel::spline) return {.spline_radius = 2.8 * config.softening};
  return {.plummer = config.softening};
}

size_t sorted_count(const TermContext& context) {
  return context.particles.per_replica() >= fewest_sorted ? context.particles.per_replica() : 0;
}

}  // namespace

void check_gravity(const System& system) {
  if (system.size() > max_direct_bodies) {
    throw KeyError("forces.gravity",
                   "direct summation takes at most " + std::to_string(max_direct_bodies) + " bodies");
  }
  if (system.state.box.any_periodic()) {
    throw KeyError("forces.gravity", "gravity needs open boundaries: set box: {periodic: []}");
  }
}

GravityTerm::GravityTerm(const TermContext& context, const GravityConfig& config,
                         std::span<const System> replicas)
    : context_(context),
      constant_(config.constant.value()),
      softening_(softening_of(config)),
      bounds_(context.device, replicas.size()),
      keys_(context.device, sorted_count(context)),
      sorted_keys_(context.device, keys_.size()),
      indices_(context.device, keys_.size()),
      order_(context.device, keys_.size()),
      bodies_(context.device,
              divide_up<size_t>(context.particles.per_replica(), group_bodies) * group_bodies),
      chunk_bounds_(context.device, bodies_.size() / chunk_bodies),
      group_bounds_(context.device, bodies_.size() / group_bodies),
      sums_(context.device, bodies_.size() * gravity_sums_per_body * FixedPointSums::planes),
      tallies_(context) {
  for (const System& system : replicas) {
    check_gravity(system);
    const double total = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
    per_mass_.push_back(total > 0 ? std::ldexp(1.0, -std::ilogb(total)) : 1);
  }
}

void GravityTerm::queue_pass(int /*pass*/, const ForceRequest& request) {
  const Particles& particles = context_.particles;
  context_.device.reduce(request.gate, particles.per_replica(), FindBounds{particles.view()}, bounds_.span());
  for (int32_t replica = 0; replica < particles.replicas(); ++replica) queue_replica(replica, request);
}

void GravityTerm::queue_replica(int32_t replica, const ForceRequest& request) {
  Device& device = context_.device;
  const Gate gate = request.gate;
  const int32_t count = context_.particles.per_replica();
  const int32_t first = replica * count;
  ParticleView own = context_.particles.view();
  own.position = own.position.from(first);
  own.acceleration = own.acceleration.from(first);
  own.mass = own.mass.subspan(first, count);
  const std::span<Tally<double>> tallies = tallies_.wanted_by(request).subspan(request.tallies ? first : 0);
  const GravityScene scene{.count = count,
                           .softening = softening_,
                           .per_mass = per_mass_[replica],
                           .bounds = bounds_.data() + replica,
                           .bodies = bodies_.span(),
                           .chunk_bounds = chunk_bounds_.span(),
                           .group_bounds = group_bounds_.span(),
                           .sums = {sums_.data(), bodies_.size() * gravity_sums_per_body}};

  // Sorting afresh each time makes the forces a function of the positions alone.
  if (order_.size() > 0) {
    device.for_each(gate, count, KeyBodies{scene, own.position, keys_.span(), indices_.span()});
    device.sort(
        {keys_.span(), indices_.span(), sorted_keys_.span(), order_.span(), 3 * KeyBodies::bits_per_axis});
  }
  device.for_each(gate, static_cast<int32_t>(bodies_.size()),
                  GatherBodies{scene, order_.span(), own.position, own.mass});
  device.for_each(gate, static_cast<int32_t>(chunk_bounds_.size()), BoundChunks{scene});
  device.for_each(gate, static_cast<int32_t>(group_bounds_.size()), BoundGroups{scene});
  sums_.zero();
  with_real(context_.precision, [&]<class Real>(Real) {
    device.direct_gravity(gate, GravityPass<Real>{scene, request.tallies});
  });
  device.for_each(gate, count,
                  ScatterGravity{scene, order_.span(), own, constant_, context_.units.mv2_to_energy,
                                 request.adds, tallies});
}

void GravityTerm::queue_query(Gate gate, const GravityQuery& query) const {
  context_.device.for_each(gate, static_cast<int32_t>(query.active.size()),
                           AnswerGravityQuery{query, softening_, constant_});
}

}  // namespace mote
