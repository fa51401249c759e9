#include "sim/forces/gravity/gravity_term.hpp"

#include "kernels/gravity/gravity_ops.hpp"
#include "kernels/gravity/gravity_pass.hpp"
#include "kernels/gravity/gravity_result.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

/// With fewer bodies, sorting costs more than treating every chunk as near.
constexpr size_t fewest_sorted = 16385;

Softening<double> common_softening(const Softenings& softenings) {
  const double eps = softenings.distinct.front();
  return softenings.is_spline ? Softening<double>{.spline_radius = Softenings::spline_radius_in_eps * eps}
                              : Softening<double>{.plummer = eps};
}

size_t paired_count(const GravityConfig& config, std::span<const System> replicas) {
  // A pair taken once costs about a fifth of one taken from one side in double, but has more to set up.
  const System& system = replicas.front();
  const auto sources = std::ranges::count_if(system.mass, [](double mass) { return mass > 0; });
  const bool is_uniform = Softenings(config, system).distinct.size() == 1;
  if (replicas.size() > 1 && !is_uniform) throw std::invalid_argument("replicas must have one softening");
  return replicas.size() > 1 || (is_uniform && 5 * sources >= system.size() && system.size() >= chunk_bodies)
             ? system.size()
             : 0;
}

/// Newtonian gravity by direct summation: each pair once where that is quicker, which needs one softening,
/// and otherwise one-sided from the bodies that have mass.
class GravityTerm final : public FieldTerm {
 public:
  GravityTerm(const TermContext& context, const GravityConfig& config, std::span<const System> replicas)
      : FieldTerm(context, "gravity"),
        config_(config),
        system_(replicas.front()),
        is_few_(context.precision == Precision::full && is_few_body_gravity(config, system_)),
        paired_(is_few_ ? 0 : paired_count(config, replicas)),
        softening_(common_softening(Softenings(config, system_))),
        bounds_(context.device, replicas.size()),
        keys_(context.device, paired_ >= fewest_sorted ? paired_ : 0),
        sums_(context.device, bodies_.size() * gravity_sums_per_body * FixedPointSums::planes) {
    for (const System& system : replicas) per_mass_.push_back(per_mass_of(system));
  }

  void queue(const ForceRequest& request) override {
    const Particles& particles = context().particles;
    if (is_few_) {
      return device().for_each(request.abort_flag, particles.count(),
                               SumFewBodies{config_.constant.value(), request.active, result_for(request)});
    }
    if (paired_ == 0 || !request.active.is_all()) {
      if (!one_sided_) one_sided_.emplace(device(), OneSidedBodies(config_, system_));
      const GravityResult result = result_for(request);
      one_sided_->queue_for(request.abort_flag, particles.view(), request.active, false, sharing_.share());
      one_sided_->queue_store(request.abort_flag, result);
      return sharing_.pool(result);
    }
    device().reduce(request.abort_flag, particles.per_replica(), FindBounds{particles.view()},
                    bounds_.span());
    for (int32_t replica = 0; replica < particles.replicas(); ++replica) queue_replica(replica, request);
  }

 private:
  void queue_replica(int32_t replica, const ForceRequest& request) {
    const AbortFlag abort_flag = request.abort_flag;
    const int32_t count = context().particles.per_replica();
    const int32_t first = replica * count;
    const ParticleView own = context().particles.view().only(replica);
    GravityResult result = result_for(request);
    result.particles = own;
    if (request.energy_virials) result.energy_virials = result.energy_virials.subspan(first);
    const GravityScene scene{.count = count,
                             .softening = softening_,
                             .per_mass = per_mass_[replica],
                             .bounds = bounds_.data() + replica,
                             .bodies = bodies_.span(),
                             .chunk_bounds = chunk_bounds_.span(),
                             .group_bounds = group_bounds_.span(),
                             .sums = {sums_.data(), bodies_.size() * gravity_sums_per_body},
                             .share = sharing_.share()};

    // Sorting afresh each time makes the forces a function of the positions alone.
    if (order_.size() > 0) {
      device().for_each(abort_flag, count, KeyBodies{scene, own.position, keys_.span(), indices_.span()});
      device().sort(
          {keys_.span(), indices_.span(), sorted_keys_.span(), order_.span(), 3 * KeyBodies::bits_per_axis});
    }
    device().for_each(abort_flag, static_cast<int32_t>(bodies_.size()),
                      GatherBodies{scene, order_.span(), own.position, own.mass});
    device().for_each(abort_flag, static_cast<int32_t>(chunk_bounds_.size()), BoundChunks{scene});
    device().for_each(abort_flag, static_cast<int32_t>(group_bounds_.size()), BoundGroups{scene});
    sums_.zero();
    with_real(context().precision, [&]<class Real>(Real) {
      device().direct_gravity(abort_flag, GravityPass<Real>{scene, request.energy_virials});
    });
    sharing_.allreduce_words(sums_.span());
    device().for_each(abort_flag, count,
                      ScatterGravity{scene, order_.span(), result, config_.constant.value()});
  }

  GravityConfig config_;
  const System& system_;
  bool is_few_;
  size_t paired_;  ///< How many bodies are summed pair by pair: all of a replica, or none.
  Softening<double> softening_;
  std::vector<double> per_mass_;
  Buffer<Totals> bounds_;
  Buffer<uint64_t> keys_, sorted_keys_{device(), keys_.size()};
  Buffer<int32_t> indices_{device(), keys_.size()}, order_{device(), keys_.size()};
  Buffer<Body> bodies_{device(), divide_up<size_t>(paired_, group_bodies) * group_bodies};
  Buffer<Bounds> chunk_bounds_{device(), bodies_.size() / chunk_bodies};
  Buffer<Bounds> group_bounds_{device(), bodies_.size() / group_bodies};
  Buffer<uint64_t> sums_;
  std::optional<OneSidedSums> one_sided_;
  GravitySharing sharing_{context()};
};

}  // namespace

bool is_few_body_gravity(const GravityConfig& config, const System& system) {
  return system.size() <= max_few_bodies && Softenings(config, system).distinct.back() == 0;
}

TermPointer make_direct_gravity(const TermContext& context, const GravityConfig& config,
                                std::span<const System> replicas) {
  return std::make_unique<GravityTerm>(context, config, replicas);
}

}  // namespace mote
