#include "sim/forces/gravity/one_sided_sums.hpp"

#include "sim/parameters/softenings.hpp"

namespace mote {

OneSidedBodies::OneSidedBodies(const std::optional<GravityConfig>& gravity, const System& system,
                               std::span<const int32_t> order)
    : body_of_tag(system.size()) {
  const Softenings softenings(gravity, system);
  is_spline = softenings.is_spline;
  bodies.reserve(system.size());
  for (const bool with_mass : {true, false}) {
    for (int32_t place = 0; place < system.size(); ++place) {
      const int32_t tag = order.empty() ? place : order[place];
      if ((gravity && gravity->is_source(system.mass[tag])) != with_mass) continue;
      const double reach = softenings.reach(system.type[tag]);
      body_of_tag[place] = static_cast<int32_t>(bodies.size());
      bodies.push_back({.mass = with_mass ? gravity->constant.value() * system.mass[tag] : 0,
                        .softening = is_spline ? reach : reach * reach});
    }
    if (with_mass) sources = static_cast<int32_t>(bodies.size());
  }
}

OneSidedSums::OneSidedSums(Device& device, const OneSidedBodies& bodies)
    : device_(device),
      sources_(bodies.sources),
      is_spline_(bodies.is_spline),
      // There are threads for eight full waves of the GPU, so that the last wave wastes little.
      threads_wanted_(device.info().is_gpu ? device.info().processors * 768 * 8 : 0),
      bodies_(device, bodies.bodies),
      body_of_tag_(device, bodies.body_of_tag),
      partial_sums_(device, std::clamp<size_t>(threads_wanted_, bodies_.size(),
                                               bodies_.size() * OneSidedSum::max_slices)) {}

OneSidedSum OneSidedSums::query() const {
  return {bodies_.span(),       sources_,       is_spline_, targets_.span(), target_count_.data(),
          partial_sums_.span(), threads_wanted_};
}

void OneSidedSums::queue_for(AbortFlag abort_flag, const ParticleView& particles, ActiveSet active,
                             WorkShare share) {
  target_count_.zero();
  device_.for_each(
      abort_flag, particles.count(),
      PrepareOneSidedSum{query(), particles, body_of_tag(), active, particle_of_body_.span(), share});
  device_.one_sided_sum(abort_flag, query());
}

void OneSidedSums::queue_store(AbortFlag abort_flag, const GravityResult& result) const {
  device_.for_each(abort_flag, result.particles.count(),
                   StoreOneSidedSum{query(), particle_of_body_.span(), result});
}

}  // namespace mote
