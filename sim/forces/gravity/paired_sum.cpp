#include "sim/forces/gravity/paired_sum.hpp"

#include "kernels/gravity/gravity_ops.hpp"
#include "sim/base/precision.hpp"

namespace mote {

bool PairedSum::sorts(size_t count, bool is_spline, bool is_gpu) {
  return count >= (is_spline || !is_gpu ? 8192 : 65'536);
}

PairedSum::PairedSum(Device& device, size_t count, Softening<double> softening, double constant,
                     Precision precision)
    : device_(device),
      count_(static_cast<int32_t>(count)),
      softening_(softening),
      constant_(constant),
      precision_(precision),
      keys_(device, sorts(count, softening.spline_radius > 0, device.info().is_gpu) ? count : 0) {
  sums_.zero();
}

void PairedSum::queue(AbortFlag abort_flag, const GravityResult& result, double per_mass,
                      GravitySharing* sharing, const AnyOpenStep* next_step) {
  const ParticleView& own = result.particles;
  GravityScene scene{.count = count_,
                     .softening = softening_,
                     .per_mass = per_mass,
                     .bounds = bounds_.data(),
                     .position = own.position,
                     .mass = own.mass.data(),
                     .chunk_bounds = chunk_bounds_.span(),
                     .group_bounds = group_bounds_.span(),
                     .sums = {sums_.data(), slots_ * gravity_sums_per_body},
                     .share = sharing != nullptr ? sharing->share() : WorkShare{},
                     .processors = sharing != nullptr ? sharing->processors() : device_.info().processors};
  device_.reduce(abort_flag, count_, FindBounds{own}, bounds_.span());
  // Sorting afresh each time makes the forces a function of the positions alone.
  if (order_.size() > 0) {
    device_.for_each(abort_flag, count_, KeyBodies{scene, keys_.span(), indices_.span()});
    device_.sort(
        {keys_.span(), indices_.span(), sorted_keys_.span(), order_.span(), 3 * KeyBodies::bits_per_axis});
    const Vec3Array<double> position{sorted_bodies_.data(), order_.size()};
    double* const mass = sorted_bodies_.span().last(count_).data();
    device_.for_each(abort_flag, count_, GatherBodies{scene, order_.span(), position, mass});
    scene.position = position;
    scene.mass = mass;
    device_.for_each(abort_flag, static_cast<int32_t>(chunk_bounds_.size()), BoundChunks{scene});
    device_.for_each(abort_flag, static_cast<int32_t>(group_bounds_.size()), BoundGroups{scene});
  }
  with_real(precision_, [&]<class Real>(Real) {
    device_.direct_gravity(abort_flag, GravityPass<Real>{scene, !result.energy_virials.empty()});
  });
  if (sharing != nullptr) sharing->allreduce_words(sums_.span());
  const ScatterGravity scatter{scene, order_.span(), result, constant_};
  if (next_step == nullptr) return device_.for_each(abort_flag, count_, scatter);
  std::visit(
      [&]<class Real>(const OpenStep<Real>& step) {
        device_.for_each(abort_flag, count_, ScatterAndStep<Real>{scatter, step});
      },
      *next_step);
}

}  // namespace mote
