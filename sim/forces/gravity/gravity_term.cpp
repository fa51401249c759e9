#include "sim/forces/gravity/gravity_term.hpp"

#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/forces/gravity/paired_sum.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

Softening<double> common_softening(const Softenings& softenings) {
  const double eps = softenings.distinct.front();
  return softenings.is_spline ? Softening<double>{.spline_radius = Softenings::spline_radius_in_eps * eps}
                              : Softening<double>{.plummer = eps};
}

bool is_paired(const GravityConfig& config, std::span<const System> replicas) {
  // A pair taken once costs about a fifth of one taken from one side in double, but has more to set up.
  const System& system = replicas.front();
  const auto sources = std::ranges::count_if(system.mass, [](double mass) { return mass > 0; });
  const bool is_uniform = Softenings(config, system).distinct.size() == 1;
  if (replicas.size() > 1 && !is_uniform) throw std::invalid_argument("replicas must have one softening");
  return replicas.size() > 1 ||
         (is_uniform && !config.small_below && 5 * sources >= system.size() && system.size() >= chunk_bodies);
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
        per_mass_(mapped(replicas, per_mass_of)) {
    if (!is_few_ && is_paired(config, replicas))
      paired_.emplace(device(), system_.size(), common_softening(Softenings(config, system_)),
                      config.constant.value(), context.precision);
  }

  bool can_open_step() const override { return paired_ && context().particles.replicas() == 1; }

  void queue(const ForceRequest& request) override {
    const Particles& particles = context().particles;
    const GravityResult result = result_for(request);
    if (is_few_)
      return device().for_each(request.abort_flag, particles.count(),
                               SumFewBodies{config_.constant.value(), request.active, result});
    if (!paired_ || !request.active.is_all()) return queue_one_sided(request, result);
    for (int32_t replica = 0; replica < particles.replicas(); ++replica) {
      GravityResult own = result;
      own.particles = particles.view().only(replica);
      if (request.energy_virials)
        own.energy_virials =
            own.energy_virials.subspan(static_cast<size_t>(replica) * particles.per_replica());
      paired_->queue(request.abort_flag, own, per_mass_[replica], &sharing_, request.next_step);
    }
  }

 private:
  void queue_one_sided(const ForceRequest& request, const GravityResult& result) {
    if (!one_sided_) one_sided_.emplace(device(), OneSidedBodies(config_, system_));
    one_sided_->queue_for(request.abort_flag, result.particles, request.active, sharing_.share());
    one_sided_->queue_store(request.abort_flag, result);
    sharing_.pool(result);
    if (config_.small_below)
      device().for_each(request.abort_flag, count(),
                        AddPullOfSmall{config_.constant.value(), *config_.small_below, result});
  }

  GravityConfig config_;
  const System& system_;
  bool is_few_;
  std::vector<double> per_mass_;
  std::optional<PairedSum> paired_;
  std::optional<OneSidedSums> one_sided_;
  GravitySharing sharing_{context()};
};

}  // namespace

bool is_few_body_gravity(const GravityConfig& config, const System& system) {
  return system.size() <= max_few_bodies && !config.small_below &&
         Softenings(config, system).distinct.back() == 0;
}

TermPointer make_direct_gravity(const TermContext& context, const GravityConfig& config,
                                std::span<const System> replicas) {
  return std::make_unique<GravityTerm>(context, config, replicas);
}

}  // namespace mote
